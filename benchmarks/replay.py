"""The moments at which hooks would have asked the memory, read from real transcripts."""

import json
import re

_PATCHED = re.compile(r"\*\*\* Update File: (.+)")


def moments(home, checkout):
    """Yields a session, then `prompt`, `output` or `file`, and its text or relative path."""
    for folder, read in ((".claude/projects", _of_claude), (".codex/sessions", _of_codex)):
        for file in sorted((home / folder).rglob("*.jsonl")):
            records = [json.loads(line) for line in file.read_text().split("\n") if line]
            for moment, text in read(records):
                relative = text.removeprefix(f"{checkout}/") if moment == "file" else text
                yield file.stem, moment, relative


def _of_claude(records):
    tools = {}
    for record in records:
        if any(map(record.get, ("isSidechain", "isMeta", "isCompactSummary"))):
            continue
        for block in _blocks(record.get("message", {}).get("content")):
            if block["type"] == "tool_use":
                tools[block["id"]] = block["name"]
                if path := block["input"].get("file_path"):
                    yield "file", path
            elif block["type"] == "tool_result" and tools.get(block["tool_use_id"]) == "Bash":
                yield "output", _text(block.get("content"))
            elif record["type"] == "user" and _is_typed(block):
                yield "prompt", block["text"]


def _is_typed(block):
    return block["type"] == "text" and not block["text"].startswith(("<", "[Request interrupted"))


def _of_codex(records):
    for payload in (record.get("payload", {}) for record in records):
        if payload.get("type") == "user_message":
            yield "prompt", payload["message"]
        elif payload.get("type") == "function_call_output":
            yield "output", _text(payload["output"])
        elif payload.get("name") == "apply_patch":
            yield from (("file", path) for path in _PATCHED.findall(payload.get("input", "")))


def _blocks(content):
    return [{"type": "text", "text": content}] if isinstance(content, str) else content or []


def _text(content):
    return "\n".join(block.get("text", "") for block in _blocks(content))
