from tests.support.agents import NOISE, SESSION, Edit, database, insert


def part_of(act):
    if isinstance(act, Edit):
        state = {"status": "completed" if act.made else "error", "input": {"filePath": act.path}}
        return {"type": "tool", "tool": "edit", "state": state}
    state = {"status": "completed", "input": {"command": act.command}, "output": act.output}
    return {"type": "tool", "tool": "bash", "state": state | {"metadata": {"exit": act.exit_code}}}


def write(home, folder, turns, drifted=False):
    path = home / ".local/share/opencode/opencode.db"
    tables = {
        "session": "id, parent_id, directory, revert, permission, time_created, time_updated",
        "message": "id, session_id, time_created, time_updated, data",
        "part": "id, message_id, session_id, time_updated, data",
    }
    with database(path, **tables) as db:
        insert(db, "session", SESSION, None, folder, None, None, 1, 1)
        for turn in turns:
            reply = {"role": "assistant", "time": {"completed": 1}}
            said = [
                ({"role": "user"}, [{"text": turn.prompt}, {"text": NOISE, "synthetic": True}]),
                (reply | {"finish": "tool-calls"}, [{"text": NOISE}, {"type": "tool"}]),
                *[(reply | {"finish": "tool-calls"}, [part_of(act)]) for act in turn.did],
                *[(reply | {"finish": "stop"}, [{"text": turn.answer}])] * bool(turn.answer),
            ]
            for place, (message, parts) in enumerate(said):
                key, time = turn.id(place), turn.seconds * 1000 + place
                insert(db, "message", key, SESSION, time, time, {} if drifted else message)
                for number, part in enumerate(parts):
                    insert(
                        db, "part", f"{key}{number}", key, SESSION, time, {"type": "text", **part}
                    )
    return path


WRITERS = {"database": write}
