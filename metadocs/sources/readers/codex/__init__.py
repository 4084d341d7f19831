"""Codex: rollout files of JSON Lines, which may be archived, compressed, or several to a thread."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from os.path import getmtime
from pathlib import Path

from metadocs.base.loose_json import at, objects_at, text_at
from metadocs.base.text import digest
from metadocs.sources import places
from metadocs.sources.conversation import Conversation
from metadocs.sources.fields import joined_text, moment
from metadocs.sources.logfile import Record, feed
from metadocs.sources.model import OnError, Reading, Source, Store
from metadocs.sources.readers.codex.tools import ENDINGS, ThreadTools

_FILE = re.compile(r"rollout-(?:[0-9T-]{19}-)?(?P<thread>[^_]+?)(?:_[^.]+)?\.jsonl(?:\.zst)?")
INJECTED = (
    *("# AGENTS.md", "<environment_context>", "<INSTRUCTIONS>", "<user_instructions>", "<skill>"),
    *("<turn_aborted>", "<subagent_notification>", "<recommended_plugins>", "<goal_context>"),
    *("<codex_internal_context", "<user_shell_command>"),
)
_REQUEST_HEADING = re.compile(r"^#+ My request for Codex:?[ \t]*\n", re.MULTILINE)
_UNKNOWN_PROMPT = re.compile(r"(?i)(?:user|human)_?(?:message|prompt|input|text|turn)_?(?:v\d)?")
_NOTICES = ("thread_settings_applied", "warning", "error", "stream_error", "background_event")
_BOOKKEEPING = ("compacted", "world_state")


def _find(roots: list[str], on_error: OnError) -> Iterator[Store]:
    threads: dict[str, dict[str, str]] = defaultdict(dict)
    for root in roots:
        for folder in places.narrowed(root, "sessions", "archived_sessions"):
            for path in sorted(places.files_under(folder, 3, _FILE.pattern, on_error)):
                name = os.path.basename(path)
                # Sorted, so that a plain file wins over its compressed copy.
                threads[_thread_of(name)].setdefault(name.removesuffix(".zst"), path)
    for files in threads.values():
        first, *later = (files[name] for name in sorted(files))
        yield Store(first, tuple(later))


def _read(store: Store, cursor: str, now: float) -> list[Reading]:
    paths = (store.path, *store.others)

    def follow(thread: _Thread) -> list[Reading]:
        reports = [feed(path, thread.conversation, thread.next_file().take) for path in paths]
        return [] if thread.is_subagent else [thread.conversation.reading(now), *reports]

    last_change = max(map(getmtime, paths))
    readings = follow(thread := _Thread(_thread_of(os.path.basename(store.path)), last_change))
    if not thread.has_prompt_events and not thread.is_subagent:
        readings = follow(_Thread(thread.conversation.session_id, last_change, events=False))
    return readings


class _Thread:
    """Prompts come from events, which hold what the person saw, unless the thread has none."""

    def __init__(self, thread_id: str, last_change: float, events: bool = True) -> None:
        self.conversation = Conversation(thread_id, last_change)
        self.is_subagent = False
        self.has_prompt_events = False
        self._events = events
        self._tools = ThreadTools(self.conversation)
        self._metas = self._metas_before_file = 0
        # A fork's copies have new times but their old turn ids, or at least their old order.
        self._lineage = thread_id
        self._turn_id = ""
        self._prompts_in_turn = 0
        self._prompts: list[str] = []
        self._model_was_prompted = self._aborted = False

    def next_file(self) -> "_Thread":
        self._metas_before_file = self._metas
        return self

    def take(self, record: Record) -> bool:
        kind, payload = record.get("type"), record.get("payload")
        time = moment(record.get("timestamp"))
        if isinstance(record.get("ordinal"), int):
            self.conversation.place = record["ordinal"]
        if kind == "session_meta":
            self._take_meta(payload)
        elif kind == "turn_context":
            self.conversation.folder = text_at(payload, "cwd") or self.conversation.folder
            self._enter_turn(text_at(payload, "turn_id"))
        elif kind == "event_msg":
            return self._take_event(payload, time)
        elif kind in ("response_item", "message"):
            self._take_model_item(payload or record, time)
        else:
            return kind in _BOOKKEEPING
        return True

    def _take_meta(self, meta: object) -> None:
        conversation = self.conversation
        conversation.folder = text_at(meta, "cwd") or conversation.folder
        conversation.remote = text_at(meta, "git", "repository_url")
        if self._metas == 0 or self._prompts:
            conversation.work.branch = text_at(meta, "git", "branch")
        if self._metas == 0:
            conversation.session_id = text_at(meta, "id") or conversation.session_id
            source = at(meta, "source")
            self.is_subagent = at(source, "subagent") is not None or source == "subagent"
            conversation.attended = source not in ("exec", "mcp")
        elif self._metas == self._metas_before_file:
            # A revert goes on in a new file, which says how much of the old one still stands.
            end = at(meta, "history_base", "end_ordinal_exclusive")
            if isinstance(end, int):
                conversation.withdraw_from(end)
        if not self._prompts:
            self._lineage = text_at(meta, "forked_from_id") or text_at(meta, "id")
        self._metas += 1

    def _take_event(self, event: object, time: float | None) -> bool:
        kind = text_at(event, "type")
        if kind in ("task_started", "turn_started"):
            self.conversation.end()
            self._enter_turn(text_at(event, "turn_id"))
            if trigger := text_at(event, "turn_attribution", "turn_trigger"):
                self.conversation.attended = trigger != "exec" and (
                    trigger == "user" or self.conversation.attended
                )
        elif kind == "item_completed":
            self._enter_turn(text_at(event, "turn_id"))
            item = at(event, "item")
            text = joined_text(objects_at(item, "content"))
            self._take_said(text_at(item, "type"), item, text, time)
        elif kind in ("task_complete", "turn_complete"):
            self._finish(text_at(event, "last_agent_message"), time)
        elif kind == "turn_aborted":
            self.conversation.abort()
            self._aborted = True
        elif kind == "thread_rolled_back" and isinstance(count := at(event, "num_turns"), int):
            self.conversation.withdraw_last(count)
        else:
            return self._take_said(kind, event, text_at(event, "message"), time)
        return True

    def _take_said(self, kind: str, item: object, text: str, time: float | None) -> bool:
        if kind in ("user_message", "UserMessage"):
            self.has_prompt_events = True
            self._prompt(item, text, time)
        elif kind in ("agent_message", "AgentMessage"):
            self._answer(item, text, time)
        elif kind in ENDINGS:
            self._tools.take_ending(item)
        elif _UNKNOWN_PROMPT.fullmatch(kind):
            self.conversation.unknown(is_prompt=True)
        else:
            return kind in _NOTICES
        return True

    def _take_model_item(self, item: object, time: float | None) -> None:
        if text_at(item, "type").endswith("_call"):
            self.conversation.tool()
            self._tools.take_call(item)
        elif text_at(item, "type").endswith("_call_output"):
            self._tools.take_output(item)
        elif at(item, "type") == "message" and at(item, "role") == "user":
            blocks = objects_at(item, "content")
            text = joined_text(
                [one for one in blocks if not text_at(one, "text").lstrip().startswith(INJECTED)]
            )
            # Any other text in a tag is likely to be the harness's too.
            self._model_was_prompted |= bool(text) and not text.startswith("<")
            if text and not self._events:
                self._prompt(item, text, time)
        elif at(item, "type") == "message" and at(item, "role") == "assistant" and not self._events:
            self._answer(item, joined_text(objects_at(item, "content")), time)

    def _prompt(self, item: object, text: str, time: float | None) -> None:
        if not isinstance(at(item, "message") if at(item, "content") is None else text, str):
            self.conversation.unknown(is_prompt=True)
        text = _REQUEST_HEADING.split(text, maxsplit=1)[-1].strip()
        if not (self._aborted and self._prompts == [text]):
            uid = self._uid(f"u{self._prompts_in_turn}", text)
            mid_turn = bool(self._turn_id and self._prompts_in_turn)
            self.conversation.user(uid, text, time, mid_turn)
            self._prompts.append(text)
        self._prompts_in_turn += 1
        self._aborted = False

    def _answer(self, item: object, text: str, time: float | None) -> None:
        if at(item, "phase") == "commentary":
            self.conversation.tool()
        elif self._prompts_in_turn or not self._turn_id:
            self.conversation.assistant(self._uid("a", text), text, time)

    def _finish(self, answer: str, time: float | None) -> None:
        # The model was given a prompt, or answered, yet no prompt was found in a known shape.
        unheard = answer and (self._model_was_prompted if self._events else not self._prompts)
        if unheard and not self._prompts_in_turn:
            self.conversation.unknown()
        self.conversation.assistant(self._uid("a", answer), answer, time, final=True)

    def _enter_turn(self, turn_id: str) -> None:
        if turn_id and turn_id != self._turn_id:
            self._turn_id, self._prompts_in_turn, self._model_was_prompted = turn_id, 0, False

    def _uid(self, part: str, text: str) -> str:
        if len(self._turn_id) >= 20:
            return f"{self._turn_id}:{part}"
        return digest(self._lineage, self._turn_id, *self._prompts, text.strip(), part)[:32]


def _thread_of(name: str) -> str:
    found = _FILE.fullmatch(name)
    return found["thread"] if found else name


def _roots() -> list[Path]:
    home = places.from_environment("CODEX_HOME", Path.home() / ".codex")
    return [home / "sessions", home / "archived_sessions"]


SOURCE = Source("codex", 1, _roots, ("CODEX_HOME",), _find, _read)
