"""Following a thread's records: which are the person's prompts, and which is each answer."""

import re
from dataclasses import replace
from typing import NamedTuple, Self

from metadocs.base.loose_json import at, list_at, loaded, object_at, objects_at, text_at
from metadocs.base.text import digest
from metadocs.sources.conversation import Conversation
from metadocs.sources.fields import is_random, joined_text, moment
from metadocs.sources.harness_text import Kind, answers_text, classify_text
from metadocs.sources.jsonl import NeedsWholeFile
from metadocs.sources.logfile import LinePlace, Record
from metadocs.sources.readers.codex.tools import ENDINGS, ThreadTools

INJECTED = (
    *("# AGENTS.md", "<environment_context>", "<INSTRUCTIONS>", "<user_instructions>", "<skill>"),
    *("<turn_aborted>", "<subagent_notification>", "<recommended_plugins>", "<goal_context>"),
    *("<codex_internal_context", "<user_shell_command>"),
)
_REQUEST_HEADING = re.compile(r"^#+ My request for Codex:?[ \t]*\n", re.MULTILINE)
_UNKNOWN_PROMPT = re.compile(r"(?i)(?:user|human)_?(?:message|prompt|input|text|turn)_?(?:v\d)?")
_NOTICES = ("thread_settings_applied", "warning", "error", "stream_error", "background_event")
_BOOKKEEPING = ("compacted", "world_state")
_IMPORTED_TURN = "external-import-"
_IMPORTED_TOOL = ("[external_agent_tool_call", "[external_agent_tool_result")
_IMPORTED_BLOCK = re.compile(r"^\[external unsupported block[^\]\n]*\]$", re.MULTILINE)
_TIMERS = ("automation", "heartbeat", "schedule")


class IsSubagent(Exception):
    pass


class TurnStart(NamedTuple):
    """A place to go on from, and what the records before it have settled."""

    place: LinePlace
    session_id: str
    folder: str
    remote: str
    branch: str
    attended: bool
    on_schedule: bool
    after_prompts: bool


class Thread:
    """Prompts come from events, which hold what the person saw, unless the thread has none."""

    def __init__(self, thread_id: str, last_change: float, events: bool = True) -> None:
        self.conversation = Conversation(thread_id, last_change)
        self.place = LinePlace()
        self.last_start: TurnStart | None = None
        self.has_prompt_events = False
        self._events = events
        self._tools = ThreadTools(self.conversation)
        self._metas = self._metas_before_file = 0
        # A fork's copies have new times but their old turn ids, or at least their old order.
        self._lineage = thread_id
        self._turn_id = ""
        self._prompts_in_turn = 0
        self._prompts: list[str] = []
        self._model_was_prompted = self._aborted = self._partial = False
        # Whose the next prompt is, if the records before it say that it is not the person's.
        self._next_prompt: Kind | None = None
        self._in_review = self._reviewed = False
        self._review_is_custom = self._reviewer_prompted = False
        self._questions: dict[str, object] = {}
        self._answer_text = self._plan = ""
        self._imported_at: float | None = None

    @classmethod
    def resumed(cls, start: TurnStart, last_change: float) -> Self:
        thread = cls(start.session_id, last_change)
        conversation = thread.conversation
        conversation.folder, conversation.remote = start.folder, start.remote
        conversation.attended, conversation.on_schedule = start.attended, start.on_schedule
        conversation.work.branch = start.branch
        thread.has_prompt_events = thread._partial = True
        thread._metas, thread._prompts = 1, [""] * start.after_prompts
        return thread

    def next_file(self, place: LinePlace | None) -> None:
        self._metas_before_file = 0 if place else self._metas
        self.place, self.last_start = place or LinePlace(), None

    def take(self, record: Record) -> bool:
        kind, payload = record.get("type"), record.get("payload")
        time = self._imported_at or moment(record.get("timestamp"))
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
            if source == "subagent" or at(source, "subagent") or at(source, "internal"):
                raise IsSubagent
            if at(meta, "thread_source") == "automation" and not at(meta, "forked_from_id"):
                self._next_prompt = "scheduled"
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
            self._start_turn(event)
        elif kind == "item_completed":
            self._enter_turn(text_at(event, "turn_id"))
            item = at(event, "item")
            text = joined_text(objects_at(item, "content"))
            self._take_said(text_at(item, "type"), item, text, time)
        elif kind in ("task_complete", "turn_complete"):
            self._finish(text_at(event, "last_agent_message"), time)
        elif kind == "turn_aborted":
            self.conversation.abort()
            self._aborted, self._in_review, self._next_prompt = True, False, None
        elif kind == "thread_rolled_back" and isinstance(count := at(event, "num_turns"), int):
            if self._partial:
                raise NeedsWholeFile
            self.conversation.withdraw_last(count)
        else:
            return self._take_said(kind, event, text_at(event, "message"), time)
        return True

    def _start_turn(self, event: object) -> None:
        conversation, turn_id = self.conversation, text_at(event, "turn_id")
        # The reviewer's turn is part of the review, unless the review was killed and never ended.
        if self._in_review and not (
            self._reviewer_prompted or at(event, "root_turn_id") == turn_id
        ):
            self._enter_turn(turn_id)
            return
        conversation.end()
        if self._turn_id not in ("", turn_id):
            self._next_prompt = None
        # After an abort the first prompt can come again, and is known only by the one before.
        if is_random(turn_id) and not (self._aborted or self._next_prompt):
            self.last_start = TurnStart(
                *(replace(self.place), conversation.session_id, conversation.folder),
                *(conversation.remote, conversation.work.branch, conversation.attended),
                *(conversation.on_schedule, bool(self._prompts)),
            )
        self._enter_turn(turn_id)
        self._in_review = self._reviewed = False
        self._answer_text = self._plan = ""
        # An import stamps its records with its own time, but notes when each turn began.
        conversation.copied = turn_id.startswith(_IMPORTED_TURN)
        self._imported_at = moment(at(event, "started_at")) if conversation.copied else None
        trigger = text_at(event, "turn_attribution", "turn_trigger")
        if trigger.startswith(_TIMERS):
            self._next_prompt = "scheduled"
        elif trigger in ("exec", "user"):
            conversation.attended, self._next_prompt = trigger == "user", None

    def _take_said(self, kind: str, item: object, text: str, time: float | None) -> bool:
        if kind in ("user_message", "UserMessage"):
            self.has_prompt_events = True
            self._prompt(item, text, time)
        elif kind in ("agent_message", "AgentMessage"):
            self._answer(item, text, time)
        elif kind == "Plan":
            self._plan = text_at(item, "text")
            self._offer(self._answer_text, time)
        elif kind in ("entered_review_mode", "EnteredReviewMode"):
            self._enter_review(item, time)
        elif kind in ("exited_review_mode", "ExitedReviewMode"):
            self._in_review, self._reviewed = False, True
            self._enter_turn(text_at(item, "turn_id"))
        elif kind in ENDINGS:
            self._tools.take_ending(item)
        elif _UNKNOWN_PROMPT.fullmatch(kind):
            self.conversation.unknown(is_prompt=True)
        else:
            return kind in _NOTICES
        return True

    def _enter_review(self, review: object, time: float | None) -> None:
        self.has_prompt_events = self._in_review = True
        self._reviewed = self._reviewer_prompted = False
        self._answer_text = self._plan = ""
        self._enter_turn(text_at(review, "turn_id"))
        self.conversation.end()
        # Only a review with instructions of the person's own has any words of theirs.
        self._review_is_custom = at(review, "target", "type") == "custom"
        self.conversation.machine("stock")

    def _take_model_item(self, item: object, time: float | None) -> None:
        if text_at(item, "type").endswith("_call"):
            self.conversation.tool()
            self._tools.take_call(item)
            if at(item, "name") == "request_user_input":
                self._questions[text_at(item, "call_id")] = loaded(at(item, "arguments"))
        elif text_at(item, "type").endswith("_call_output"):
            self._take_output(item, time)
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

    def _take_output(self, item: object, time: float | None) -> None:
        call_id, output = text_at(item, "call_id"), text_at(item, "output")
        if call_id in self._questions:
            text = _answers(self._questions.pop(call_id), loaded(output))
            self.conversation.interject(self._uid(f"q{digest(call_id)[:8]}", text), text, time)
        elif call_id or self._prompts_in_turn:
            self._tools.take_output(item)
        elif self._next_prompt or classify_text(output).kind == "scheduled":
            # The app's timers speak as the output of a call that was never made.
            self.has_prompt_events, self._next_prompt = True, "scheduled"
            self._prompt({"message": ""}, "", time)

    def _prompt(self, item: object, text: str, time: float | None) -> None:
        if not isinstance(at(item, "message") if at(item, "content") is None else text, str):
            self.conversation.unknown(is_prompt=True)
        # Where turns have no ids, a prompt is known by the text below this heading.
        request = _REQUEST_HEADING.split(text, maxsplit=1)[-1].strip()
        if not (self._aborted and self._prompts == [request]):
            uid = self._uid(f"u{self._prompts_in_turn}", request)
            mid_turn = bool(self._turn_id and self._prompts_in_turn)
            if self.conversation.copied:
                text = _IMPORTED_BLOCK.sub("", text)
            if self._in_review:
                self._review_prompt(uid, text, time)
            elif self._next_prompt:
                self.conversation.machine(self._next_prompt, uid, text, time)
            else:
                self.conversation.user(uid, text, time, mid_turn)
            self._prompts.append(request)
        self._prompts_in_turn += 1
        self._aborted, self._next_prompt, self._answer_text = False, None, ""

    def _review_prompt(self, uid: str, text: str, time: float | None) -> None:
        # It can be recorded twice.
        if self._review_is_custom and not self._reviewer_prompted:
            self.conversation.interject(uid, text, time)
        else:
            self.conversation.retract(uid)
        self._reviewer_prompted = True

    def _answer(self, item: object, text: str, time: float | None) -> None:
        if at(item, "phase") == "commentary":
            self.conversation.tool()
        elif self.conversation.copied:
            self._imported_answer(text, time)
        elif self._prompts_in_turn or self._reviewed or not self._turn_id:
            self._offer(text, time)

    def _imported_answer(self, text: str, time: float | None) -> None:
        if any(mark in text for mark in _IMPORTED_TOOL):
            self.conversation.tool()
        else:
            self.conversation.more(self._uid("a", text), _IMPORTED_BLOCK.sub("", text), time)
            self.conversation.goes_on()

    def _finish(self, answer: str, time: float | None) -> None:
        if self._next_prompt and not self._model_was_prompted:
            self._prompt({"message": ""}, "", time)
        # The model was given a prompt, or answered, yet no prompt was found in a known shape.
        unheard = answer and (self._model_was_prompted if self._events else not self._prompts)
        if unheard and not self._prompts_in_turn and not self._reviewed:
            self.conversation.unknown()
        if not self.conversation.copied and (answer or self._plan):
            self._offer(answer or self._answer_text, time)
        self.conversation.end()
        self._in_review, self._plan = False, ""

    def _offer(self, text: str, time: float | None) -> None:
        """A plan is cut out of its answer, and recorded apart."""
        self._answer_text = text
        whole = f"{text.strip()}\n\n{self._plan}" if self._plan else text
        if whole.strip():
            self.conversation.assistant(self._uid("a", text), whole, time)

    def _enter_turn(self, turn_id: str) -> None:
        if turn_id and turn_id != self._turn_id:
            self._turn_id, self._prompts_in_turn, self._model_was_prompted = turn_id, 0, False

    def _uid(self, part: str, text: str) -> str:
        if len(self._turn_id) >= 20:
            return f"{self._turn_id}:{part}"
        if self._partial:
            raise NeedsWholeFile
        return digest(self._lineage, self._turn_id, *self._prompts, text.strip(), part)[:32]


def _answers(asked: object, given: object) -> str:
    questions = {text_at(one, "id"): one for one in objects_at(asked, "questions")}
    answers = []
    for key, answer in object_at(given, "answers").items():
        lines = (str(one).removeprefix("user_note: ") for one in list_at(answer, "answers"))
        # What the agent asked for as a secret was hidden on the screen too.
        if not at(questions.get(key), "isSecret"):
            answers.append((text_at(questions.get(key), "question"), "\n".join(lines)))
    return answers_text(answers)
