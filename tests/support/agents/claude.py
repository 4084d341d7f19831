from tests.support.agents import NOISE, SESSION, Edit, write_lines


def calls_of(turn):
    for key, act in turn.calls():
        if isinstance(act, Edit):
            name, given = "Write", {"file_path": act.path, "content": NOISE}
            result = {"content": NOISE, "is_error": not act.made}
        else:
            name, given = "Bash", {"command": act.command}
            status = f"Exit code {act.exit_code}\n" if act.exit_code else ""
            result = {"content": status + act.output, "is_error": bool(status)}
        yield "assistant", [{"type": "tool_use", "id": key, "name": name, "input": given}], None
        yield "user", [{"type": "tool_result", "tool_use_id": key, **result}], None


def write(home, folder, turns, drifted=False):
    records = []
    for turn in turns:
        call = [{"type": "text", "text": NOISE}, {"type": "tool_use", "id": "t", "name": "Bash"}]
        said = [("user", turn.prompt, None), ("assistant", call, "tool_use"), *calls_of(turn)]
        said += [("assistant", turn.answer, "end_turn")] * bool(turn.answer)
        for place, (role, content, stop) in enumerate(said):
            records.append(
                {
                    "type": role,
                    "uuid": turn.id(place),
                    "parentUuid": records[-1]["uuid"] if records else None,
                    "timestamp": turn.iso,
                    "cwd": folder,
                    "message": {"body" if drifted else "content": content, "stop_reason": stop},
                }
            )
    return write_lines(home / f".claude/projects/any/{SESSION}.jsonl", records)


WRITERS = {"transcript": write}
