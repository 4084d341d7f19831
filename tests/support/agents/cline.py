import json

from tests.support.agents import NOISE, SESSION, Edit, write_lines
from tests.support.agents.copilot_chat import user_folder


def said(role, uid, turn, *blocks, **more):
    content = [{"type": "text", "text": one} if isinstance(one, str) else one for one in blocks]
    return {
        "id": turn.id(uid)[:12],
        "role": role,
        "content": content,
        "ts": turn.seconds * 1000,
    } | more


def called(turn, uid, name, arguments, content, **more):
    call = {"type": "tool_use", "id": uid, "name": name, "input": arguments}
    result = {"type": "tool_result", "tool_use_id": uid, "name": name, "content": content, **more}
    return [said("assistant", uid, turn, NOISE, call), said("user", f"{uid} done", turn, result)]


def call_of(act):
    if isinstance(act, Edit):
        return "editor", {"path": act.path}, json.dumps({"success": act.made})
    result = {"query": act.command, "result": act.output, "success": not act.exit_code}
    result |= {"error": f"Command exited with code {act.exit_code}"} if act.exit_code else {}
    return "run_commands", {"commands": [act.command]}, [result]


def messages_of(turns):
    for turn in turns:
        yield said("user", "prompt", turn, f'<user_input mode="act">{turn.prompt}</user_input>')
        yield from called(turn, "read", "read_files", {}, NOISE)
        yield said("user", "reminder", turn, NOISE, metadata={"userRunSpan": 0})
        for uid, act in turn.calls():
            yield from called(turn, uid, *call_of(act))
        if turn.answer:
            yield said("assistant", "answer", turn, turn.answer, metrics={"cost": 0})


def write_messages(home, folder, messages, **manifest):
    stem = home / ".cline/data/sessions" / SESSION / SESSION
    write_lines(stem.with_suffix(".json"), [{"cwd": folder, "interactive": True, **manifest}])
    whole = {"version": 1, "agent": "lead", "sessionId": SESSION, "messages": list(messages)}
    return write_lines(stem.with_suffix(".messages.json"), [whole])


def write_session(home, folder, turns, drifted=False):
    change = {"role": "speaker"} if drifted else {}
    return write_messages(home, folder, (one | change for one in messages_of(turns)))


def request(*blocks):
    return "say", "api_req_started", json.dumps({"request": "\n\n".join(blocks)})


def steps_of(act):
    if isinstance(act, Edit):
        result = f"The content was successfully saved to {act.path}." if act.made else "Denied."
        yield "ask", "tool", json.dumps({"tool": "editedExistingFile", "path": act.path})
        yield request(f"[replace_in_file for '{act.path}'] Result:\n{result}")
    else:
        status = f"failed with exit code {act.exit_code}" if act.exit_code else "executed"
        result = f"Command {status}.\nOutput:\n{act.output}"
        yield "ask", "command", f"{act.command}REQ_APP"
        yield request(
            f"[execute_command for '{act.command}'] Result:\n{result}",
            "<environment_details>\nerror: not output",
        )


def entries(turn, *steps):
    return [
        {"ts": turn.seconds * 1000 + place, "type": mode, mode: kind, "text": text}
        for place, (mode, kind, text) in enumerate(steps)
    ]


def entries_of(folder, turns):
    for number, turn in enumerate(turns):
        done = [("say", "completion_result", f"{turn.answer}HAS_CHANGES")]
        yield from entries(
            turn,
            ("say", "user_feedback" if number else "task", turn.prompt),
            request(NOISE, f"# Current Working Directory ({folder}) Files\n"),
            ("say", "text", NOISE),
            ("say", "tool", json.dumps({"tool": "readFile", "path": NOISE})),
            *(step for act in turn.did for step in steps_of(act)),
            *[*done, ("ask", "completion_result", "")] * bool(turn.answer),
        )


def write_entries(home, listed):
    tasks = user_folder(home) / "globalStorage/saoudrizwan.claude-dev/tasks"
    return write_lines(tasks / SESSION / "ui_messages.json", [list(listed)])


def write_task(home, folder, turns, drifted=False):
    change = {"type": "tell"} if drifted else {}
    return write_entries(home, (one | change for one in entries_of(folder, turns)))


WRITERS = {"session": write_session, "task": write_task}
