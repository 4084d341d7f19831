import json

from tests.support.agents import NOISE, SESSION, Edit, write_lines


def call_of(act):
    if isinstance(act, Edit):
        status = "success" if act.made else "cancelled"
        return {"name": "write_file", "args": {"file_path": act.path}, "status": status}
    status = f"Exit Code: {act.exit_code}\n" if act.exit_code else ""
    output = f"Output: {act.output}\n{status}Process Group PGID: 7"
    result = [{"functionResponse": {"response": {"output": output}}}]
    call = {"name": "run_shell_command", "args": {"command": act.command}}
    return call | {"status": "success", "result": result}


def messages_of(turns, drifted=False):
    for turn in turns:
        said = [
            {"type": "user", "content": [{"text": turn.prompt}]},
            {
                "type": "gemini",
                "content": NOISE,
                "toolCalls": [{"name": "ls"}, *map(call_of, turn.did)],
            },
            {"type": "user", "content": [{"functionResponse": {"output": NOISE}}]},
            *[{"type": "gemini", "content": turn.answer}] * bool(turn.answer),
        ]
        for place, message in enumerate(said):
            message |= {"type": "utterance"} if drifted else {}
            yield {"id": turn.id(place), "timestamp": turn.iso, **message}


def chat_file(home, folder, suffix):
    project = home / ".gemini/tmp/shop"
    (project / "chats").mkdir(parents=True, exist_ok=True)
    (project / ".project_root").write_text(folder)
    return project / f"chats/session-2026-05-28T10-00-0199aaaa{suffix}"


def write_log(home, folder, turns, drifted=False):
    header = {"sessionId": SESSION, "kind": "main"}
    return write_lines(chat_file(home, folder, ".jsonl"), [header, *messages_of(turns, drifted)])


def write_json(home, folder, turns, drifted=False):
    path = chat_file(home, folder, ".json")
    whole = {"sessionId": SESSION, "messages": list(messages_of(turns, drifted))}
    path.write_text(json.dumps(whole, indent=2))
    return path


WRITERS = {"log": write_log, "json": write_json}
