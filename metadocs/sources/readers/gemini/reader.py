"""Reading a chat from where the last read stopped.

The cursor is the start of its last turn. An edit that reaches further back, or a file that was
rewritten, is read from the start.
"""

import hashlib
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec

from metadocs.base.loose_json import object_at, text_at
from metadocs.sources.conversation import Conversation, drift
from metadocs.sources.jsonl import NeedsWholeFile, is_damaged, signature
from metadocs.sources.logfile import drop_unknown_lines, feed
from metadocs.sources.model import Reading, Store
from metadocs.sources.readers.gemini.chat_log import ChatLog, PromptStart
from metadocs.sources.whole_json import feed_whole, side_file


class _Cursor(NamedTuple):
    start: PromptStart
    signature: str
    header: dict[str, str]


def read(store: Store, cursor: str, now: float) -> list[Reading]:
    path = Path(store.path)
    with suppress(NeedsWholeFile, msgspec.DecodeError):
        resume = msgspec.json.decode(cursor, type=_Cursor)
        if resume.signature == _signature(path, resume.start):
            return _read_from(path, resume, now)
    return _read_from(path, None, now)


def _read_from(path: Path, resume: _Cursor | None, now: float) -> list[Reading]:
    conversation = Conversation(path.stem, path.stat().st_mtime, layout=path.suffix)
    log = ChatLog(conversation, resume and resume.start)
    log.header |= resume.header if resume else {}
    if path.suffix == ".jsonl":
        report = feed(str(path), conversation, log.take, log.place)
    else:
        report = feed_whole(path, log.take_whole)
    if log.header.get("kind") == "subagent":
        return []
    header = {name: text_at(log.header, name) for name in ("sessionId", "projectHash")}
    conversation.session_id = header["sessionId"] or path.stem
    conversation.folder = folder_of(path.parent.parent, header["projectHash"])
    held_until = log.hold_back_burst(now)
    log.replay()
    # The log was fed before anything was replayed, so only now is it clear what was unknown.
    if not conversation.is_empty:
        drop_unknown_lines(report)
    if conversation.drifted:
        report.problems.append(drift(str(path), "some messages are"))
    reading = conversation.reading(now)
    reading.partial = resume is not None
    reading.settles_at = held_until or reading.settles_at
    if (last := log.last_start) and not is_damaged(report.problems):
        reading.cursor = msgspec.json.encode(_Cursor(last, _signature(path, last), header)).decode()
    return [reading, report]


def _signature(path: Path, start: PromptStart) -> str:
    with path.open("rb") as file:
        return signature(file, start.place.offset)


def folder_of(project: Path, project_hash: str) -> str:
    """Messages carry no folder. Where the side files do not name one, it stays unresolved."""
    marker = project / ".project_root"
    if marker.is_file() and (root := marker.read_text(errors="replace").strip()):
        return root
    known = side_file(project.parent.parent / "projects.json")
    for folder, name in object_at(known, "projects").items():
        hashed = hashlib.sha256(folder.encode(errors="replace")).hexdigest()
        if name == project.name or hashed in (project_hash, project.name):
            return folder
    return f"gemini-{project.name[:16]}"
