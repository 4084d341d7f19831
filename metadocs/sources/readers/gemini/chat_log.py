"""Replaying Gemini CLI's log of edits.

Every message that was ever written is kept, since compression and a resume remove real dialogue.
"""

from dataclasses import dataclass, replace

from metadocs.base.loose_json import at, objects_at, text_at
from metadocs.sources.conversation import Conversation
from metadocs.sources.jsonl import NeedsWholeFile
from metadocs.sources.logfile import LinePlace, Record
from metadocs.sources.plan_drafts import PlanDrafts
from metadocs.sources.readers.gemini.messages import ChatMessage, parse
from metadocs.sources.readers.gemini.tools import take_call

# A history that is put back is written without a pause.
_BURST_SECONDS = 1
_WRITING_SECONDS = 30


@dataclass
class PromptStart:
    """Where a read can begin."""

    place: LinePlace
    time: float | None
    branch: str


@dataclass
class _Logged:
    # The id of a message, for a rewind to it.
    message: ChatMessage | str
    # None within a list, where no read can begin.
    place: LinePlace | None = None
    copied: bool = False


class ChatLog:
    def __init__(self, conversation: Conversation, start: PromptStart | None = None) -> None:
        self.conversation = conversation
        self.header: Record = {}
        self.place = replace(start.place) if start else LinePlace()
        self.last_start: PromptStart | None = None
        self._start = start
        self._logged: dict[object, _Logged] = {}
        # The messages since the last edit or pause.
        self._burst: list[ChatMessage] = []
        # By the id of a copy: that of its original.
        self._renamed: dict[str, object] = {}
        self._plans = PlanDrafts()
        conversation.work.branch = start.branch if start else ""

    def take(self, record: Record) -> bool:
        if isinstance(changes := record.get("$set"), dict):
            self._take_header(changes)
        elif "$rewindTo" in record:
            self._logged[object()], self._burst = _Logged(text_at(record, "$rewindTo")), []
        elif "type" in record and isinstance(record.get("id"), str):
            self._take_message(parse(record))
        elif "sessionId" in record:
            self._take_header(record)
        elif "$patch" not in record:
            return False
        elif at(record, "$patch", "removeIds"):
            self._settle_burst()
        return True

    def take_whole(self, whole: object) -> bool:
        return isinstance(at(whole, "messages"), list) and self.take({"$set": whole})

    def hold_back_burst(self, now: float) -> float | None:
        """Leave out a history that is still being put back, until the log says what it is.

        Returns when to look again.
        """
        signs = [one.time or 0 for one in self._burst if one.restored or one.kind == "summary"]
        if not signs or abs(now - signs[-1]) >= _WRITING_SECONDS:
            return None
        for message in self._burst:
            del self._logged[message.id]
        return signs[-1] + _WRITING_SECONDS

    def replay(self) -> None:
        conversation = self.conversation
        places: dict[object, int] = {}
        for conversation.place, (key, logged) in enumerate(self._logged.items()):
            places[key] = conversation.place
            if not isinstance(said := logged.message, str):
                conversation.copied = logged.copied
                if said.kind == "prompt" and logged.place:
                    self.last_start = PromptStart(logged.place, said.time, conversation.work.branch)
                self._replay(said)
            elif (target := self._renamed.get(said, said)) in places:
                conversation.withdraw_from(places[target])
            else:
                self._need_whole_file()

    def _take_message(self, message: ChatMessage) -> None:
        if known := self._logged.get(message.id):
            known.message = message
            return
        # It is written again, with the result of a call that outlasted its turn.
        if self._start and message.time and message.time < (self._start.time or 0):
            self._need_whole_file()
        if self._burst and abs((message.time or 0) - (self._burst[-1].time or 0)) > _BURST_SECONDS:
            self._burst = []
        self._burst.append(message)
        self._logged[message.id] = _Logged(message, replace(self.place))

    def _take_header(self, fields: Record) -> None:
        self.header = {**fields, **self.header, "messages": None}
        if "sessionId" in fields:
            self._burst = []
        if not (listed := list(map(parse, objects_at(fields, "messages")))):
            return
        self._need_whole_file()
        self._settle_burst()
        # A new list repeats what it keeps, perhaps under new ids.
        originals = self._by_gist()
        for before, message in zip(["", *(one.kind for one in listed)], listed, strict=False):
            # A summary and its acknowledgement can be put in the middle of a turn.
            acknowledges = before == "summary" and message.kind == "reply"
            known = message.id in self._logged or message.id in self._renamed
            if message.kind == "summary" or acknowledges or known:
                continue
            if message.gist in originals:
                self._renamed[message.id] = originals[message.gist]
            else:
                self._logged[message.id or object()] = _Logged(message)

    def _settle_burst(self) -> None:
        """The history was replaced, so what came just before may be that history under new ids."""
        burst, self._burst = self._burst, []
        kinds = [message.kind for message in burst]
        if compressed := "summary" in kinds:
            burst = burst[kinds.index("summary") :]
        elif any(message.restored for message in burst):
            self._need_whole_file()
            first = next(place for place, message in enumerate(burst) if message.restored)
            burst = burst[max(first - 1, 0) :]
        else:
            # The last read may have stopped at a copy.
            if "prompt" in kinds:
                self._need_whole_file()
            return
        set_aside = [self._logged.pop(message.id) for message in burst]
        originals = self._by_gist()
        for message, logged in zip(burst, set_aside, strict=True):
            if compressed or (message.text and message.gist in originals):
                self._renamed[message.id] = originals.get(message.gist)
                self.conversation.retract(message.id)
            else:
                # A saved chat of another session.
                self._logged[message.id] = _Logged(logged.message, copied=True)

    def _by_gist(self) -> dict[int, object]:
        messages = ((key, logged.message) for key, logged in self._logged.items())
        return {one.gist: key for key, one in messages if not isinstance(one, str) and one.gist}

    def _need_whole_file(self) -> None:
        if self._start:
            raise NeedsWholeFile

    def _replay(self, message: ChatMessage) -> None:
        conversation = self.conversation
        uid, kind, time = message.id, message.kind, message.time
        if kind in ("prompt", "hint"):
            conversation.user(uid, message.text, time, mid_turn=kind == "hint")
        elif kind == "reply":
            conversation.assistant(uid, message.text, time)
        elif kind in ("unknown", "unknown prompt"):
            conversation.unknown(is_prompt=kind != "unknown")
        # A compression writes the context again, and may do so in the middle of a turn.
        elif kind == "summary" or (kind == "context" and conversation.is_empty):
            conversation.harness()
        elif kind != "result":
            conversation.retract(uid)
        if kind == "cut":
            conversation.abort()
        if kind == "result" or message.calls_tools:
            conversation.tool()
        for call in message.calls:
            words = take_call(call, conversation.work, self._plans, self._start is not None)
            conversation.interject(uid and f"{uid}:{call.number}", words, time)
