"""Our own format for any other tool: one JSON message to a line. See docs/reference/agents.md."""

from collections.abc import Iterator
from os.path import getmtime
from pathlib import Path

from metadocs.base.loose_json import text_at
from metadocs.base.paths import Paths
from metadocs.base.text import digest
from metadocs.sources import places
from metadocs.sources.conversation import Conversation
from metadocs.sources.fields import moment
from metadocs.sources.jsonl import OBJECTS, Lines
from metadocs.sources.logfile import Record
from metadocs.sources.model import OnError, Reading, Source, Store

FORMAT = 1


def _find(roots: list[str], on_error: OnError) -> Iterator[Store]:
    for root in roots:
        yield from map(Store, places.files_under(root, 3, r"[^.].*\.jsonl", on_error))


def _read(store: Store, cursor: str, now: float) -> list[Reading]:
    sessions: dict[tuple[str, str], Conversation] = {}
    with open(store.path, "rb") as file:
        lines = Lines(file, OBJECTS)
        for record in lines:
            if record and record.get("version", FORMAT) not in (FORMAT, str(FORMAT)):
                lines.report("transcript_unknown_format")
            elif record and _is_message(record):
                agent = text_at(record, "agent").strip() or "inbox"
                name = str(record.get("session") or Path(store.path).stem).strip()
                if (agent, name) not in sessions:
                    sessions[agent, name] = Conversation(name, getmtime(store.path), layout="inbox")
                    sessions[agent, name].agent = agent
                _take(sessions[agent, name], record)
            else:
                lines.report("transcript_bad_record")
    # Only finished messages are dropped here, so a last prompt waits only for a cut-off line.
    if lines.raw.endswith((b"\n", b"}")):
        for conversation in sessions.values():
            conversation.end()
    report = Reading(problems=lines.problems(store.path), notices=lines.notices(store.path))
    return [*(conversation.reading(now) for conversation in sessions.values()), report]


def _is_message(record: Record) -> bool:
    timed = record.get("time") in (None, "") or moment(record["time"]) is not None
    return timed and _role(record) in ("user", "assistant") and isinstance(record.get("text"), str)


def _take(conversation: Conversation, message: Record) -> None:
    conversation.folder = text_at(message, "cwd").strip() or conversation.folder
    if "attended" in message:
        conversation.attended = str(message["attended"]).lower() not in ("false", "no", "0")
    # With the text, since a tool may number each conversation that it drops here from 1.
    uid = ""
    if message.get("id") is not None:
        uid = f"{message['id']} {digest(message['text'].strip())[:16]}"
    if _role(message) == "user":
        conversation.user(uid, message["text"], moment(message.get("time")))
    else:
        conversation.assistant(uid, message["text"], moment(message.get("time")), final=True)


def _role(record: Record) -> str:
    return text_at(record, "role").strip().lower()


SOURCE = Source("inbox", 1, lambda: [Paths.locate().data_dir / "inbox"], (), _find, _read)
