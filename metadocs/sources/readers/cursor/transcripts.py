"""The agent's transcripts, as JSON Lines or older plain text. They have no ids and no folder."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta, timezone
from functools import lru_cache, partial
from os.path import getmtime
from pathlib import Path

from metadocs.base.loose_json import at, objects_at, text_at
from metadocs.sources import places
from metadocs.sources.conversation import Conversation, drift
from metadocs.sources.fields import joined_text
from metadocs.sources.harness_text import classify_text
from metadocs.sources.limits import require_small
from metadocs.sources.logfile import Record, feed
from metadocs.sources.model import OnError, Reading

FOLDER = "agent-transcripts"
_TIMESTAMP = re.compile(
    r"<timestamp>(?:\w+, )?(\w{3})\w* (\d+), (\d{4}),? (\d+:\d\d [AP]M)"
    r"(?: \(UTC([+-]\d+)(?::(\d\d))?\))?"
)
_NOTIFICATION = re.compile(r"(?:^|</timestamp>)<system_notification>", re.MULTILINE)
_SPEAKER = re.compile(r"^(user|assistant):[ \t]*$", re.MULTILINE)
_TOOL_IN_TEXT = re.compile(r"^\[Tool (?:call|result)\].*(?:\n[ \t]+.*)*", re.MULTILINE)
_THINKING_LINES = re.compile(r"^\[Thinking\].*(?:\n[ \t]+.*)*", re.MULTILINE)
# A tag that is never closed takes the rest as group 1, so that no later one searches it again.
_THINKING_IN_TEXT = re.compile(
    rf"{_THINKING_LINES.pattern}|<think>(?s:.*?)</think>|(<think>(?s:.*))", re.MULTILINE
)


def read(path: str, now: float) -> list[Reading]:
    file = Path(path)
    conversation = Conversation(file.stem, getmtime(path), layout=file.suffix)
    # A reply is written whole, with its tool calls, so a last one without any is the answer.
    conversation.confirm_seconds = 0
    project = next(folder.parent.name for folder in file.parents if folder.name == FOLDER)
    conversation.folder = _folder_named(project, now)
    if file.suffix == ".jsonl":
        report = feed(path, conversation, partial(_take, conversation))
    else:
        report = _feed_text(file, conversation)
    return [conversation.reading(now), report]


def _take(conversation: Conversation, record: Record) -> bool:
    role, content = record.get("role"), at(record, "message", "content")
    if record.get("type") == "turn_ended":
        conversation.end()
        return True
    if role not in ("user", "assistant"):
        return False
    blocks = objects_at(content)
    if isinstance(content, str):
        blocks = [{"type": "text", "text": content}]
    kinds = {text_at(block, "type") for block in blocks}
    text = joined_text([block for block in blocks if block.get("type") == "text"])
    if any(kind.startswith("tool") for kind in kinds):
        conversation.tool()
    elif content != [] and not any(
        "text" in one or one.get("type") in ("thinking", "image") for one in blocks
    ):
        conversation.unknown(is_prompt=role == "user")
    elif role == "user":
        _prompt(conversation, text)
    else:
        _answer(conversation, text)
    return True


def _feed_text(file: Path, conversation: Conversation) -> Reading:
    require_small(file)
    before, *parts = _SPEAKER.split(file.read_text(encoding="utf-8-sig", errors="replace"))
    for role, text in zip(parts[::2], parts[1::2], strict=True):
        if role == "user":
            _prompt(conversation, text)
            continue
        *narration, last = _TOOL_IN_TEXT.split(text)
        if narration:
            conversation.tool()
        said = _THINKING_IN_TEXT.sub(lambda found: _THINKING_LINES.sub("", found[1] or ""), last)
        _answer(conversation, said)
    if conversation.drifted or (before.strip() and not parts):
        return Reading(problems=[drift(str(file), "the text is")])
    return Reading()


def _prompt(conversation: Conversation, text: str) -> None:
    around, opened, rest = text.partition("<user_query>")
    if opened:
        query = rest.rpartition("</user_query>")[0] or rest
        # When a background task ends, Cursor writes the query itself.
        if _NOTIFICATION.search(around):
            conversation.machine("notice", "", query, _time_in(around))
        else:
            conversation.user("", query, _time_in(around))
    elif _NOTIFICATION.search(text) and text.lstrip().startswith("<timestamp>"):
        conversation.machine("notice")
    elif classify_text(text).kind in ("notice", "scheduled"):
        conversation.user("", text, None)
    elif re.search(r"<user_(?!info|rules)\w+>", text):
        conversation.unknown(is_prompt=True)
    elif not re.fullmatch(r"\s*<(\w+)>(?s:.*)</\w+>\s*", text):
        conversation.user("", text, None)


def _answer(conversation: Conversation, text: str) -> None:
    conversation.assistant("", text.strip().removesuffix("[REDACTED]"), None)


def _time_in(text: str) -> float | None:
    if not (found := _TIMESTAMP.search(text)):
        return None
    try:
        hours = int(found[5] or 0)
        zone = timezone(
            timedelta(hours=hours, minutes=int(found[6] or 0) * (-1 if hours < 0 else 1))
        )
        local = datetime.strptime(" ".join(found.groups()[:4]), "%b %d %Y %I:%M %p")
    except ValueError:
        return None
    return local.replace(tzinfo=zone).timestamp()


@lru_cache(maxsize=256)
def _folder_named(name: str, _run: float) -> str:
    """The name is a path with its punctuation lost. It counts only if exactly one folder fits."""
    errors: list[OSError] = []
    fitting = list(_folders_fitting("/", _lossy(name), errors.append))
    if errors and not fitting:
        raise errors[0]
    return fitting[0] if len(fitting) == 1 else name


def _folders_fitting(folder: str, rest: str, on_error: OnError) -> Iterator[str]:
    for entry in places.listing(folder, on_error):
        name = _lossy(entry.name)
        if name and (rest + "-").startswith(name + "-"):
            remainder = rest[len(name) + 1 :]
            if remainder:
                yield from _folders_fitting(entry.path, remainder, on_error)
            elif entry.is_dir():
                yield entry.path


def _lossy(name: str) -> str:
    return re.sub("[^A-Za-z0-9]+", "-", name).strip("-")
