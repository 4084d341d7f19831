import json
import re

from tests.support.agents import NOISE, SESSION, Edit, database, insert, write_lines


def user_folder(home):
    from metadocs.sources.places import desktop_data

    return home / desktop_data().relative_to(desktop_data().home()) / "Cursor/User"


def call_of(act):
    if isinstance(act, Edit):
        call = {"name": "search_replace", "rawArgs": json.dumps({"file_path": act.path})}
        return call | {"status": "completed", "userDecision": "" if act.made else "rejected"}
    call = {"name": "run_terminal_cmd", "rawArgs": json.dumps({"command": act.command})}
    result = json.dumps({"output": act.output, "exitCodeV2": act.exit_code})
    return call | {"status": "completed", "result": result}


def bubbles_of(turns, drifted=False):
    for turn in turns:
        said = [(1, turn.prompt, {}), (2, NOISE, {}), (2, "", {"name": "read_file"})]
        said += [(2, "", call_of(act)) for act in turn.did]
        said += [(2, turn.answer, {}), (2, "", {})] * bool(turn.answer)
        for place, (kind, text, tool) in enumerate(said):
            bubble = {"bubbleId": turn.id(place), "type": kind, "createdAt": turn.iso}
            yield bubble | {"words" if drifted else "text": text, "toolFormerData": tool}


def write_ide(home, folder, turns, drifted=False):
    path = user_folder(home) / "globalStorage/state.vscdb"
    with database(path, cursorDiskKV="key TEXT UNIQUE, value BLOB", ItemTable="key, value") as db:
        headers = []
        for bubble in bubbles_of(turns, drifted):
            insert(db, "cursorDiskKV", f"bubbleId:{SESSION}:{bubble['bubbleId']}", bubble)
            headers.append({"bubbleId": bubble["bubbleId"], "type": bubble["type"]})
        data = {
            "fullConversationHeadersOnly": headers,
            "workspaceIdentifier": {"uri": {"fsPath": folder}},
        }
        insert(db, "cursorDiskKV", f"composerData:{SESSION}", data)
    return path


def write_old_ide(home, folder, turns, drifted=False):
    workspace = user_folder(home) / "workspaceStorage/w1"
    with database(workspace / "state.vscdb", ItemTable="key, value") as db:
        insert(
            db, "ItemTable", "composer.composerData", {"allComposers": [{"composerId": SESSION}]}
        )
    write_lines(workspace / "workspace.json", [{"folder": "file://" + folder.replace(" ", "%20")}])
    path = user_folder(home) / "globalStorage/state.vscdb"
    with database(path, cursorDiskKV="key TEXT UNIQUE, value BLOB") as db:
        data = {"conversation": list(bubbles_of(turns, drifted))}
        insert(db, "cursorDiskKV", f"composerData:{SESSION}", data)
    return path


def transcripts_folder(home, folder):
    return home / ".cursor/projects" / re.sub(r"[\W_]", "-", folder[1:]) / "agent-transcripts"


def write_transcript(home, folder, turns, drifted=False):
    def line(role, text, *blocks):
        content = [{"type": "text", "text": text}, *blocks]
        return {"role": role, "message": {"parts" if drifted else "content": content}}

    lines = []
    for turn in turns:
        stamp = "<timestamp>Thursday, May 28, 2026, 2:15 PM (UTC-7)</timestamp>"
        lines.append(line("user", f"{stamp}\n<user_query>\n{turn.prompt}\n</user_query>"))
        lines.append(line("assistant", NOISE, {"type": "tool_use", "name": "Read"}))
        lines += [line("assistant", f"{turn.answer}\n\n[REDACTED]"), {"type": "turn_ended"}] * bool(
            turn.answer
        )
    return write_lines(transcripts_folder(home, folder) / SESSION / f"{SESSION}.jsonl", lines)


def write_text(home, folder, turns, drifted=False):
    path = transcripts_folder(home, folder) / f"{SESSION}.txt"
    path.parent.mkdir(parents=True, exist_ok=True)
    text = "".join(
        f"user:\n<user_query>\n{turn.prompt}\n</user_query>\n\nassistant:\n{NOISE}\n"
        f"[Tool call] Read\n  path: {NOISE}\n\n"
        + f"assistant:\n[Thinking] {NOISE}\n{turn.answer}\n\n"
        * bool(turn.answer)
        for turn in turns
    )
    path.write_text(text.replace(":\n", " says\n") if drifted else text)
    return path


WRITERS = {
    "ide": write_ide,
    "old ide": write_old_ide,
    "transcript": write_transcript,
    "text": write_text,
}
