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


def call_of(act):
    if isinstance(act, Edit):
        state = {"status": "completed" if act.made else "error", "input": {"path": act.path}}
        return {"type": "tool", "name": "edit", "state": state}
    state = {"status": "completed", "input": {"command": act.command}}
    state |= {
        "content": [{"type": "text", "text": act.output}],
        "metadata": {"exit": act.exit_code},
    }
    return {"type": "tool", "name": "shell", "state": state}


def reply(finish, *content):
    parts = [{"type": "text", "text": one} if isinstance(one, str) else one for one in content]
    return "assistant", {"time": {"completed": 1}, "content": parts, "finish": finish}


def rows_of(turn):
    return [
        ("user", {"text": turn.prompt}),
        ("synthetic", {"text": NOISE}),
        reply("tool-calls", NOISE, {"type": "tool", "name": "read"}, *map(call_of, turn.did)),
        *[reply("stop", turn.answer), ("idle", {"outcome": "succeeded"})] * bool(turn.answer),
    ]


def write_second(home, folder, turns, drifted=False, rows_of=rows_of):
    path = home / ".local/share/opencode/opencode.db"
    tables = {
        "session_v2": "id, parent_id, directory, revert, time_created, time_updated",
        "session_message": "id, session_id, type, seq, time_created, time_updated, data",
    }
    with database(path, **tables) as db:
        insert(db, "session_v2", SESSION, None, folder, None, 1, 1)
        for turn in turns:
            for place, (kind, data) in enumerate(rows_of(turn)):
                time, kind = turn.seconds * 1000 + place, "utterance" if drifted else kind
                insert(db, "session_message", turn.id(place), SESSION, kind, time, time, time, data)
    return path


WRITERS = {"database": write, "version 2": write_second}
