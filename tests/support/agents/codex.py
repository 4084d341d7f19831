import json
from functools import partial

from tests.support.agents import NOISE, SESSION, Edit, write_lines


def meta(folder, thread=SESSION, **fields):
    return {
        "type": "session_meta",
        "payload": {"id": thread, "cwd": folder, "source": "cli", **fields},
    }


def event(kind, **fields):
    return {"type": "event_msg", "payload": {"type": kind, **fields}}


def said(mode, role, text, phase=None):
    blocks = [{"type": "text", "text": text}]
    if mode == "legacy":
        return event(f"{role}_message", message=text, phase=phase)
    if mode == "paginated":
        item = {"type": f"{role.title()}Message", "content": blocks, "phase": phase}
        return event("item_completed", item=item)
    if mode == "drifted":
        return event("spoke", by=role, words=text)
    item = {"type": "message", "role": role.replace("agent", "assistant"), "content": blocks}
    return {"type": "response_item", "payload": item}


def called(key, name, output, **arguments):
    call = {"type": "function_call", "name": name, "arguments": json.dumps(arguments)}
    answer = {"type": "function_call_output", "output": output}
    return [{"type": "response_item", "payload": one | {"call_id": key}} for one in (call, answer)]


def did(mode, key, act):
    """Each mode has the shape of another version's calls."""
    if isinstance(act, Edit):
        if mode == "paginated":
            status = "completed" if act.made else "declined"
            item = {"type": "FileChange", "changes": {act.path: {"content": NOISE}}}
            return [event("item_completed", item=item | {"status": status})]
        output = "Success. Updated the following files:" if act.made else "patch rejected by user"
        patch = f"*** Begin Patch\n*** Add File: {act.path}\n+{NOISE}\n*** End Patch"
        return called(key, "apply_patch", output, input=patch)
    words = ["bash", "-lc", act.command]
    if mode == "paginated":
        item = {"type": "CommandExecution", "id": key, "command": words}
        item |= {"aggregated_output": act.output, "exit_code": act.exit_code}
        return [event("item_completed", item=item)]
    if mode == "model items":
        output = json.dumps({"output": act.output, "metadata": {"exit_code": act.exit_code}})
        return called(key, "shell", output, command=words)
    running = f"Wall time: 1\nProcess running with session ID 7\nOutput:\n{act.output[:9]}"
    ended = f"Wall time: 1\nProcess exited with code {act.exit_code}\nOutput:\n{act.output[9:]}"
    return [
        *called(key, "exec_command", running, cmd=act.command),
        *called(f"{key} later", "write_stdin", ended, session_id=7, chars=""),
    ]


def records_of(turns, mode="legacy"):
    for turn in turns:
        injected = said("model items", "user", f"<environment_context>{NOISE}")
        records = [
            injected,
            said(mode, "user", turn.prompt),
            said(mode, "agent", NOISE, "commentary"),
        ]
        records.append({"type": "response_item", "payload": {"type": "function_call"}})
        records += [record for call in turn.calls() for record in did(mode, *call)]
        records += [said(mode, "agent", turn.answer, "final_answer")] * bool(turn.answer)
        if mode != "model items":
            records.insert(0, event("task_started", turn_id=turn.id("turn")))
            records += [event("task_complete", last_agent_message=turn.answer)] * bool(turn.answer)
        yield from ({"timestamp": turn.iso, **record} for record in records)


def rollout(home, name=SESSION, hour=10):
    return home / f".codex/sessions/2026/05/28/rollout-2026-05-28T{hour}-00-00-{name}.jsonl"


def write(mode, home, folder, turns, drifted=False):
    return write_lines(
        rollout(home, SESSION),
        [meta(folder, SESSION), *records_of(turns, "drifted" if drifted else mode)],
    )


def write_import(home, folder, thread, turns):
    """As Codex writes a session that it takes from another agent."""
    records = [meta(folder, thread)]
    for number, turn in enumerate(turns, 1):
        key = f"external-import-turn-{number}"
        marker = ["<EXTERNAL SESSION IMPORTED>"] * (number == len(turns))
        tool = f"[external_agent_tool_call: Bash]\n{NOISE}\n[/external_agent_tool_call]"
        records += [
            event("task_started", turn_id=key, started_at=turn.seconds),
            said("legacy", "user", turn.prompt),
            *(said("legacy", "agent", text) for text in (NOISE, tool, turn.answer, *marker)),
            event("task_complete", turn_id=key, last_agent_message=None),
        ]
    stamped = [{"timestamp": "2026-06-01T10:00:00Z", **record} for record in records]
    return write_lines(rollout(home, thread), stamped)


WRITERS = {mode: partial(write, mode) for mode in ("legacy", "paginated", "model items")}
