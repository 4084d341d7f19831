from tests.support.agents import NOISE, SESSION, Edit, write_lines


def calls_of(turn):
    for key, act in turn.calls():
        if isinstance(act, Edit):
            call = {"name": "create", "arguments": {"path": act.path, "file_text": NOISE}}
            result = {"success": act.made}
        else:
            call = {"name": "bash", "arguments": {"command": act.command}}
            output = f"{act.output}\n<exited with exit code {act.exit_code}>"
            result = {"success": True, "result": {"content": output}}
        yield "assistant.message", {"toolRequests": [{"toolCallId": key, **call}]}
        yield "tool.execution_complete", {"toolCallId": key, **result}


def write(home, folder, turns, drifted=False):
    events = [{"type": "session.start", "data": {"sessionId": SESSION, "context": {"cwd": folder}}}]
    key = "body" if drifted else "content"
    for turn in turns:
        said = [
            ("user.message", {key: turn.prompt, "transformedContent": NOISE}),
            ("assistant.message", {key: NOISE, "toolRequests": [{"name": "bash"}]}),
            ("assistant.message", {key: NOISE, "parentToolCallId": "subagent"}),
            *calls_of(turn),
            ("assistant.turn_end", {}),
            *[("assistant.message", {key: turn.answer, "toolRequests": []})] * bool(turn.answer),
        ]
        for place, (kind, data) in enumerate(said):
            events.append({"id": turn.id(place), "timestamp": turn.iso, "type": kind, "data": data})
    return write_lines(home / f".copilot/session-state/{SESSION}/events.jsonl", events)


WRITERS = {"events": write}
