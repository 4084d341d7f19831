"""Building a session from its events, in order. It settles what is final and what still waits."""

import re
from collections import Counter
from dataclasses import dataclass, field

from metadocs.base.errors import Problem
from metadocs.base.text import digest
from metadocs.sources.fields import is_random
from metadocs.sources.harness_text import Kind, Said, classify_text, without_directives
from metadocs.sources.limits import SessionSize
from metadocs.sources.model import Exchange, Message, Reading, Role
from metadocs.sources.work import WorkRecorder

# A turn with no end is taken as it stands once its store has been still for this long.
GIVE_UP_SECONDS = 6 * 3600
# Text that is not marked as final counts as final if no tool call follows this soon.
CONFIRM_SECONDS = 120
_LONG_ID = re.compile(r"[\w-]{20,}(?::\w+)?")


@dataclass
class _OpenExchange:
    exchange: Exchange
    work: WorkRecorder
    # The last text, which is the answer unless a tool call follows.
    candidate: Message | None = None
    finished: bool = False
    muted: bool = False
    # More is on its way, so the last text is not taken as final after a mere pause.
    working: bool = False
    prompts: int = 0
    is_command: bool = False
    # Where it starts in the store, in the reader's terms.
    place: int = 0
    uids: list[str] = field(default_factory=list)


class Conversation:
    """A reader sets the public attributes as it learns them, and reports events by the methods."""

    def __init__(self, session_id: str, modified: float, layout: str = "file") -> None:
        self.session_id = session_id
        self.folder = ""
        self.remote = ""
        self.attended = True
        # Since a timer spoke, the person has not.
        self.on_schedule = False
        self.copied = False
        self.place = 0
        self.agent = ""
        self.drifted = False
        # Of the exchange in progress. The next one starts on the branch that this one ends on.
        self.work = WorkRecorder()
        # How soon a tool call would have to follow the last text, for that to be narration.
        self.confirm_seconds = CONFIRM_SECONDS
        self._modified = modified
        self._layout = layout
        self._clock: float | None = None
        self._turns: list[_OpenExchange] = []
        self._size = SessionSize()
        self._withdrawn: list[str] = []
        self._repeats: Counter[str] = Counter()

    @property
    def is_empty(self) -> bool:
        return not any(turn.uids for turn in self._turns)

    def user(self, uid: str, text: str, time: float | None, mid_turn: bool = False) -> None:
        """Any message in the user's role. Of its text, only the person's own words are kept.

        A prompt with no text, such as a picture, still starts a turn.
        """
        said = classify_text(text) if text.strip() else Said("prompt")
        self._prompt(uid, text, time, mid_turn, said)

    def machine(self, kind: Kind, uid: str = "", text: str = "", time: float | None = None) -> None:
        """A prompt that the store marks as a program's. The answer to it is kept."""
        self._prompt(uid, text, time, kind != "scheduled", Said(kind))

    def interject(self, uid: str, text: str, time: float | None) -> None:
        """The person's words in a tool's result: an answer, a refusal or an accepted plan."""
        if text.strip():
            self.tool()
            turn = self._open_for_person() if self.on_schedule else self._current()
            turn.exchange.messages.append(self._message(turn, uid, "user", text, time))

    def assistant(self, uid: str, text: str, time: float | None, final: bool = False) -> None:
        """Replaces any earlier text of this turn that was not final."""
        if spoken := without_directives(text):
            turn = self._current()
            self._drop_candidate(turn)
            turn.candidate = self._message(turn, uid, "assistant", text, time)
            turn.candidate.text = spoken
            turn.finished = turn.working = False
        if final:
            self.end()

    def more(self, uid: str, text: str, time: float | None, separator: str = "\n\n") -> None:
        """Like `assistant`, but adds to text that no tool call has followed."""
        if self._turns and (candidate := self._turns[-1].candidate):
            self._size.add_text(text)
            candidate.text += separator + text if text.strip() else ""
            self._turns[-1].working = False
        else:
            self.assistant(uid, text, time)

    def tool(self) -> None:
        """The turn goes on, so any text so far was narration."""
        self._drop_candidate(turn := self._current())
        turn.finished = False

    def goes_on(self) -> None:
        """The turn is not over, but its last text stands unless other text follows."""
        turn = self._current()
        turn.finished, turn.working = False, True

    def end(self) -> None:
        if self._turns:
            turn = self._turns[-1]
            if turn.candidate:
                turn.candidate.text = without_directives(turn.candidate.text)
            turn.exchange.messages += filter(None, [turn.candidate])
            turn.candidate, turn.finished = None, True

    def abort(self) -> None:
        """The turn is over, with no answer."""
        if self._turns:
            self._drop_candidate(self._turns[-1])
        self.end()

    def harness(self) -> None:
        """The harness spoke in the person's place, so the reply is no dialogue either."""
        self._open().muted = True

    def unknown(self, is_prompt: bool = False) -> None:
        """Something was said in an unknown shape. Its turn stays unread."""
        self.drifted = True
        over = not self._turns or self._turns[-1].finished
        (self._open() if is_prompt or over else self._turns[-1]).muted = True

    def retract(self, uid: str) -> None:
        """A message that is no dialogue, though an earlier reader may have stored it."""
        self._withdrawn.append(uid)

    def withdraw_last(self, prompts: int) -> None:
        while prompts > 0 and self._turns:
            prompts -= bool(self._withdraw_one().prompts)

    def withdraw_from(self, place: int) -> None:
        while self._turns and self._turns[-1].place >= place:
            self._withdraw_one()

    def reading(self, now: float) -> Reading:
        settles_at = None
        if self._turns and not (last := self._turns[-1]).finished:
            still_since = min(self._modified, now)
            settles_at = still_since + GIVE_UP_SECONDS
            if last.candidate and not last.working:
                settles_at = min(still_since, last.candidate.time) + self.confirm_seconds
            if settles_at <= now:
                settles_at = None
                self.end()
        for turn in self._turns:
            turn.exchange.work = turn.work.work()
        said = (turn.exchange for turn in self._turns if turn.finished and not turn.muted)
        exchanges = [exchange for exchange in said if exchange.messages]
        kept = {message.uid for exchange in exchanges for message in exchange.messages}
        for exchange in exchanges:
            exchange.folder = exchange.folder or self.folder
        withdrawn = [uid for uid in self._withdrawn if uid not in kept]
        return Reading(
            self.session_id,
            exchanges,
            self.agent,
            self._layout,
            withdrawn=withdrawn,
            settles_at=settles_at,
        )

    def _prompt(self, uid: str, raw: str, time: float | None, mid_turn: bool, said: Said) -> None:
        last = self._turns[-1] if self._turns else None
        if said.kind == "interrupt":
            self.abort()
        elif said.kind == "local-output" and last and last.is_command and not last.uids[1:]:
            # The command never reached the model.
            self._withdrawn += last.uids
            last.muted = True
        was_on_schedule = self.on_schedule
        if said.kind in ("prompt", "command", "stock", "scheduled"):
            self.on_schedule = said.kind == "scheduled"
        goes_on = mid_turn and self.on_schedule == was_on_schedule
        turn = last if last and goes_on and not (last.finished or last.candidate) else self._open()
        turn.prompts += 1
        turn.is_command = said.kind == "command"
        turn.exchange.ordered |= said.kind in ("stock", "scheduled")
        if raw.strip():
            # Its id comes from the text as it was recorded, so that no rule changes an id.
            message = self._message(turn, uid, "user", raw, time)
            message.text = said.text
            if said.text:
                turn.exchange.messages.append(message)
            else:
                self._withdrawn.append(message.uid)

    def _open_for_person(self) -> _OpenExchange:
        self.on_schedule = False
        return self._open()

    def _open(self) -> _OpenExchange:
        self.end()
        self._size.add_exchange()
        attended = self.attended and not self.on_schedule
        exchange = Exchange([], self.folder, attended, self.remote, copied=self.copied)
        self.work = WorkRecorder(self.work.branch)
        self._turns.append(_OpenExchange(exchange, self.work, place=self.place))
        return self._turns[-1]

    def _current(self) -> _OpenExchange:
        return self._turns[-1] if self._turns else self._open()

    def _message(
        self, turn: _OpenExchange, uid: str, role: Role, text: str, time: float | None
    ) -> Message:
        self._size.add_text(text)
        if not uid:
            # By what was said and not by position, which changes when a store is rewritten.
            prompt = turn.uids[0] if turn.uids else self.session_id
            uid = digest(prompt, role, text.strip(), str(time))[:32]
        elif not (_LONG_ID.fullmatch(uid) and is_random(uid)):
            if _LONG_ID.fullmatch(uid):
                # An index of the first release has another session's turn under this id.
                self._withdrawn.append(uid)
            uid = f"{self.session_id}/{uid}"
        self._repeats[uid] += 1
        uid += f"#{self._repeats[uid]}" if self._repeats[uid] > 1 else ""
        turn.uids.append(uid)
        self._clock = time or self._clock
        return Message(uid, role, text.strip(), self._clock or self._modified)

    def _drop_candidate(self, turn: _OpenExchange) -> None:
        if turn.candidate:
            self._withdrawn.append(turn.candidate.uid)
            self._repeats[turn.candidate.uid.partition("#")[0]] -= 1
        turn.candidate = None

    def _withdraw_one(self) -> _OpenExchange:
        turn = self._turns.pop()
        self._withdrawn += turn.uids
        return turn


def drift(path: str, where: str) -> Problem:
    return Problem(
        "transcript_unknown_format",
        f"{path}: {where} in a format that metadocs does not know.",
        "Those turns stay unread. Upgrade metadocs, or report the agent's version.",
    )
