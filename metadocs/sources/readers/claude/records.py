"""The fields of a transcript line that matter. The rest is skipped without being built."""

import re
from typing import Any

import msgspec
from msgspec import Raw, Struct

from metadocs.sources.jsonl import looks_spoken

_NULL = Raw(b"null")


class Block(Struct, gc=False):
    type: str = ""
    text: str | None = None
    id: str | None = None
    name: str | None = None
    tool_use_id: str | None = None
    is_error: bool | None = None
    input: Raw = _NULL
    content: Raw = _NULL


class Body(Struct, gc=False):
    id: str | None = None
    model: str | None = None
    stop_reason: str | None = None
    content: str | list[Block] | None = None


class Record(Struct, rename="camel", gc=False):
    type: str = ""
    subtype: str | None = None
    uuid: str | None = None
    parent_uuid: str | None = None
    session_id: str | None = None
    timestamp: str | float | None = None
    cwd: str | None = None
    git_branch: str | None = None
    entrypoint: str | None = None
    prompt_source: str | None = None
    origin: Any = None
    is_sidechain: bool | None = None
    is_meta: bool | None = None
    is_compact_summary: bool | None = None
    is_api_error_message: bool | None = None
    message: Body | None = None
    attachment: Raw = _NULL
    tool_use_result: Raw = _NULL
    data: Raw = _NULL
    worktree_session: Any = None
    forked_from: Any = None
    # Of a row of the queue.
    operation: Any = None
    reason: Any = None
    content: Raw = _NULL


DECODER = msgspec.json.Decoder(Record)

BLOCK_TYPES = frozenset(
    {"text", "thinking", "redacted_thinking", "tool_use", "tool_result", "image", "document"}
    | {"server_tool_use", "fallback"}
)
_BOOKKEEPING = re.compile(
    r"system|attachment|progress|summary|queue-operation|last-prompt|pr-link|bridge-session"
    r"|agent-name|(?:permission-)?mode|.*-title|file-history-.*|api-request.*"
)


def parse(raw: Raw) -> Any:
    """A field that was left unparsed. It may hold bad bytes, since nothing has looked inside."""
    try:
        try:
            return msgspec.json.decode(raw)
        except UnicodeDecodeError:
            return msgspec.json.decode(str(raw, errors="replace"))
    except (ValueError, RecursionError):
        return None


def origin_kind(origin: object) -> object:
    return origin.get("kind") if isinstance(origin, dict) else origin


def is_attended(record: Record) -> bool:
    entrypoint = record.entrypoint or "cli"
    if entrypoint in ("sdk-cli", "mcp", "claude-code-github-action", "remote_trigger"):
        return False
    if entrypoint.startswith("sdk"):
        # Editors are built on the SDK too. Those mark the prompts that a person typed.
        return origin_kind(record.origin) == "human" or record.prompt_source == "typed"
    # The editor extension and the desktop app send a person's prompts through the SDK.
    return entrypoint != "cli" or record.prompt_source != "sdk"


def may_be_dialogue(line: bytes) -> bool:
    """For a line of unknown shape: whether skipping it might lose something that was said."""
    try:
        kind = str(msgspec.json.decode(line, type=_Typed).type)
    except (ValueError, RecursionError):
        kind = ""
    return not _BOOKKEEPING.fullmatch(kind) and looks_spoken(line)


class _Typed(Struct):
    type: Any = ""
