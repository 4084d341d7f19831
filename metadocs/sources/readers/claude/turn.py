"""One turn as it unfolds: which of the assistant's texts is the final answer, and is it over?"""

from dataclasses import dataclass, field

from metadocs.sources.harness_text import without_directives
from metadocs.sources.model import Message
from metadocs.sources.readers.claude.records import Block, Body
from metadocs.sources.readers.claude.tools import ToolCalls

_FINAL_STOPS = ("end_turn", "stop_sequence", "refusal")


@dataclass(slots=True)
class _PossibleAnswer:
    """Assistant text that is the answer unless a tool call follows."""

    uid: str
    time: float
    reply_id: str | None
    parts: list[str] = field(default_factory=list)
    final: bool = False


@dataclass(eq=False, slots=True)
class OpenTurn:
    offset: int
    line: int
    folder: str
    attended: bool
    # A slash command, a shell escape, a prompt, a timer, or nothing that the person did.
    opened_by: str
    tools: ToolCalls
    previous: "OpenTurn | None" = None
    # The id of the last thing said before it on its branch.
    above: str = ""
    messages: list[Message] = field(default_factory=list)
    narration: list[str] = field(default_factory=list)
    calls: dict[str | None, Block] = field(default_factory=dict)
    finished: bool = False
    abandoned: bool = False
    unknown_shape: bool = False
    answered: bool = False
    ran_locally: bool = False
    copied: bool = False
    # A prompt was queued before it began, so a read that starts here would miss that.
    follows_queue: bool = False
    _candidate: _PossibleAnswer | None = None

    @property
    def unconfirmed_since(self) -> float | None:
        """When the turn's last text came, if it has no stop reason to say that it is final."""
        return self._candidate.time if self._candidate and not self._candidate.final else None

    def hear(self, uid: str, text: str, time: float) -> None:
        self.break_off()
        self.messages.append(Message(uid, "user", text, time))
        self.finished = False

    def add_text(self, uid: str, body: Body, text: str, time: float) -> None:
        if body.stop_reason == "tool_use":
            self._work_goes_on(body)
            return
        candidate = self._candidate
        if candidate and candidate.final and candidate.reply_id != body.id:
            self.conclude()
        candidate = self._candidate = self._candidate or _PossibleAnswer(uid, time, body.id)
        # The records of one reply either add blocks, or repeat a text as it grows.
        if candidate.parts and text.startswith(candidate.parts[-1]):
            candidate.parts.pop()
        candidate.parts.append(text)
        candidate.reply_id = body.id
        self.finished = candidate.final = body.stop_reason in _FINAL_STOPS

    def add_call(self, body: Body, call: Block) -> None:
        self._work_goes_on(body)
        keeps_words = call.name in ("AskUserQuestion", "ExitPlanMode")
        self.calls[call.id] = call if keeps_words else _OTHER_TOOL

    def conclude(self) -> None:
        """No tool call can follow any more, so the last text was the answer."""
        if candidate := self._candidate:
            text = "\n\n".join(part.strip() for part in candidate.parts)
            text = without_directives(text) or text
            self.messages.append(Message(candidate.uid, "assistant", text, candidate.time))
        self._candidate = None
        self.finished = True

    def break_off(self) -> None:
        """The turn was cut short, so only text that was marked final is an answer."""
        if self._candidate and not self._candidate.final:
            self._drop_candidate()
        self.conclude()

    def dialogue(self) -> list[Message]:
        if self.opened_by == "shell" and not any(said.role == "user" for said in self.messages):
            return []
        if self.ran_locally and not self.answered:
            return []
        return self.messages

    def _work_goes_on(self, body: Body) -> None:
        if candidate := self._candidate:
            if candidate.reply_id == body.id or not candidate.final:
                self._drop_candidate()
            else:
                self.conclude()
        self.finished = False

    def _drop_candidate(self) -> None:
        if self._candidate:
            self.narration.append(self._candidate.uid)
        self._candidate = None


_OTHER_TOOL = Block(name="other")
