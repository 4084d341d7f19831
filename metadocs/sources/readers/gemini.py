"""Gemini CLI: a JSON Lines log of edits to a list of messages, or earlier that list as JSON."""

import hashlib
import re
from collections.abc import Iterator
from itertools import pairwise
from os.path import getmtime
from pathlib import Path

from metadocs.base.errors import Problem
from metadocs.base.loose_json import at, loaded, object_at, objects_at, text_at
from metadocs.sources import places
from metadocs.sources.conversation import Conversation, drift
from metadocs.sources.fields import joined_text, moment
from metadocs.sources.jsonl import MAX_LINE_BYTES
from metadocs.sources.logfile import Record, feed
from metadocs.sources.model import OnError, Reading, Source, Store
from metadocs.sources.work import take_finished_call

# A tag that is never closed takes the rest as group 1, so that no later one searches it again.
_HOOK_CONTEXT = re.compile(r"<hook_context>.*?</hook_context>|(<hook_context>.*)", re.DOTALL)
_HARNESS = ("<session_context>", "<state_snapshot>", "This is the Gemini CLI. We are setting up")
_PART_KEYS = {"text", "thought", "functionCall", "functionResponse", "inlineData", "fileData"}
# What the shell tool puts after a command's output.
_SHELL_TRAILER = re.compile(
    r"(?:Error: \(none\)|Exit Code: (\d{1,4}|\(none\))|Signal: .*|Background PIDs: .*"
    r"|Process Group PGID: .*|</untrusted_context>|)"
)
_NOTICES = ("info", "error", "warning")


def _find(roots: list[str], on_error: OnError) -> Iterator[Store]:
    for root in roots:
        [projects] = places.narrowed(root, "tmp")
        # Subagents are a folder further down, under their parent's name.
        folders = (f"{entry.path}/chats" for entry in places.listing(projects, on_error))
        for folder in (*folders, *places.narrowed(root, "chats")):
            yield from map(Store, places.files_under(folder, 0, r"session-.*\.jsonl?", on_error))


def _read(store: Store, cursor: str, now: float) -> list[Reading]:
    path = Path(store.path)
    conversation = Conversation(path.stem, getmtime(store.path), layout=path.suffix)
    log = _ChatLog(conversation)
    if path.suffix == ".jsonl":
        report = feed(store.path, conversation, log.take)
    else:
        report = _feed_whole(path, log)
    if log.header.get("kind") == "subagent":
        return []
    conversation.session_id = text_at(log.header, "sessionId") or path.stem
    conversation.folder = _folder(path.parent.parent, text_at(log.header, "projectHash"))
    log.replay()
    # The log was fed before anything was replayed, so only now is it clear what was unknown.
    report.problems = [
        one for one in report.problems if conversation.is_empty or "unknown" not in one.code
    ]
    if conversation.drifted:
        report.problems.append(drift(store.path, "some messages are"))
    return [conversation.reading(now), report]


def _feed_whole(path: Path, log: "_ChatLog") -> Reading:
    if path.stat().st_size > MAX_LINE_BYTES:
        raise OSError(None, f"it is over {MAX_LINE_BYTES >> 20} MiB", str(path))
    whole = loaded(path.read_bytes())
    if whole is None:
        remedy = "It is read again when it changes."
        return Reading(
            problems=[Problem("transcript_broken_line", f"{path} is not valid JSON.", remedy)]
        )
    known = isinstance(at(whole, "messages"), list) and log.take({"$set": whole})
    return Reading(problems=[] if known else [drift(str(path), "the session is")])


class _ChatLog:
    """Keeps every message that was ever written, since compression drops real dialogue.

    For the same reason `$patch` is not applied: on a resume it removes prompts.
    """

    def __init__(self, conversation: Conversation) -> None:
        self.conversation = conversation
        self.header: Record = {}
        self._messages: dict[object, Record] = {}
        self._renamed: dict[object, object] = {}

    def take(self, record: Record) -> bool:
        if isinstance(changes := record.get("$set"), dict):
            self._take_header(changes)
        elif "$rewindTo" in record:
            self._messages[object()] = record
        elif "type" in record and isinstance(record.get("id"), str):
            self._messages[record["id"]] = record
        elif "sessionId" in record:
            self._take_header(record)
        else:
            return "$patch" in record
        return True

    def replay(self) -> None:
        places_by_id: dict[object, int] = {}
        for place, (key, message) in enumerate(self._messages.items()):
            places_by_id[key] = self.conversation.place = place
            if "$rewindTo" in message:
                target = text_at(message, "$rewindTo")
                self.conversation.withdraw_from(
                    places_by_id.get(self._renamed.get(target, target), place)
                )
            elif message.get("type") == "user":
                self._replay_user(message)
            elif message.get("type") in ("gemini", "model"):
                self._replay_reply(message)
            elif message.get("type") not in _NOTICES and (_parts(message) or "role" in message):
                self.conversation.unknown()

    def _take_header(self, fields: Record) -> None:
        self.header = {**fields, **self.header}
        if not (listed := objects_at(fields, "messages")):
            return
        # A new list repeats what it keeps, perhaps under new ids.
        said = {_gist(old): key for key, old in self._messages.items()}
        for before, message in pairwise([{}, *listed]):
            key = text_at(message, "id") or object()
            # A summary and its acknowledgement can be put in the middle of a turn.
            if _is_summary(message) or (_is_summary(before) and message.get("type") != "user"):
                continue
            if key in self._messages:
                continue
            if _gist(message) in said:
                self._renamed[key] = said[_gist(message)]
            else:
                self._messages[key] = message

    def _replay_user(self, message: Record) -> None:
        parts = _parts(message, "displayContent") or _parts(message)
        text = _HOOK_CONTEXT.sub(r"\1", joined_text(parts)).strip()
        if any("functionResponse" in part for part in _parts(message)):
            self.conversation.tool()
        elif _is_unknown(message):
            self.conversation.unknown(is_prompt=True)
        elif text.startswith(_HARNESS):
            self.conversation.harness()
        elif text not in ("Please continue.", "System: Please continue."):
            self.conversation.user(text_at(message, "id"), text, moment(message.get("timestamp")))

    def _replay_reply(self, message: Record) -> None:
        text = _spoken(message)
        if _is_unknown(message):
            self.conversation.unknown()
        self.conversation.assistant(text_at(message, "id"), text, moment(message.get("timestamp")))
        if message.get("toolCalls") or any("functionCall" in part for part in _parts(message)):
            self.conversation.tool()
        for call in objects_at(message, "toolCalls"):
            if call.get("status") == "success":
                self._replay_call(call)

    def _replay_call(self, call: Record) -> None:
        response = at(call, "result", 0, "functionResponse", "response")
        name, text = text_at(call, "name"), text_at(response, "output")
        if name != "run_shell_command":
            if not at(response, "error"):
                take_finished_call(self.conversation.work, name, call.get("args"), "", None)
        elif "Output: " in text and not text.startswith("Command was"):
            take_finished_call(self.conversation.work, name, call.get("args"), *_shell_result(text))


def _shell_result(text: str) -> tuple[str, int]:
    """The output and the exit code, which is left out when it is 0."""
    lines, exit_code = text.partition("Output: ")[2].split("\n"), 0
    while lines and (trailer := _SHELL_TRAILER.fullmatch(lines[-1])):
        if trailer[1]:
            exit_code = int(trailer[1]) if trailer[1].isdigit() else -1
        lines.pop()
    return "\n".join(lines).removeprefix("(empty)"), exit_code


def _parts(message: Record, key: str = "content") -> list[Record]:
    content = message.get(key, message.get("parts") if key == "content" else None)
    items = content if isinstance(content, list) else [content]
    parts = ({"text": item} if isinstance(item, str) else item for item in items if item)
    return [part for part in parts if isinstance(part, dict)]


def _spoken(message: Record) -> str:
    return joined_text([part for part in _parts(message) if not part.get("thought")])


def _is_summary(message: Record) -> bool:
    return _spoken(message).startswith("<state_snapshot>")


def _is_unknown(message: Record) -> bool:
    if parts := _parts(message):
        return not any(_PART_KEYS & part.keys() for part in parts)
    return not isinstance(message.get("content"), str | list)


def _gist(message: Record) -> tuple[str, str]:
    return text_at(message, "type"), _spoken(message)


def _folder(project: Path, project_hash: str) -> str:
    """Messages carry no folder. Where the side files do not name one, it stays unresolved."""
    marker, registry = project / ".project_root", project.parent.parent / "projects.json"
    if marker.is_file() and (root := marker.read_text(errors="replace").strip()):
        return root
    known = loaded(registry.read_bytes()) if registry.is_file() else None
    for folder, name in object_at(known, "projects").items():
        hashed = hashlib.sha256(folder.encode(errors="replace")).hexdigest()
        if name == project.name or hashed in (project_hash, project.name):
            return folder
    return f"gemini-{project.name[:16]}"


def _roots() -> list[Path]:
    return [places.from_environment("GEMINI_CLI_HOME", Path.home()) / ".gemini/tmp"]


SOURCE = Source("gemini", 1, _roots, ("GEMINI_CLI_HOME",), _find, _read)
