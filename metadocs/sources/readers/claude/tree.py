"""Following a transcript's records: turns, replays and abandoned branches.

Parent links also branch for parallel tool calls and hooks, so a branch alone proves nothing. A
rewind is narrower: two prompts that follow the same thing said.
"""

from metadocs.base.loose_json import object_at
from metadocs.base.text import digest
from metadocs.sources.fields import moment
from metadocs.sources.harness_text import Said
from metadocs.sources.jsonl import Lines, NeedsWholeFile
from metadocs.sources.limits import SessionSize
from metadocs.sources.readers.claude import human
from metadocs.sources.readers.claude.prompt_queue import PromptQueue
from metadocs.sources.readers.claude.records import (
    BLOCK_TYPES,
    Block,
    Body,
    Record,
    is_attended,
    may_be_dialogue,
    parse,
)
from metadocs.sources.readers.claude.tools import ToolCalls
from metadocs.sources.readers.claude.turn import OpenTurn
from metadocs.sources.readers.claude.worktrees import Worktrees
from metadocs.sources.work import WorkRecorder

_TURN_ENDS = ("turn_duration", "stop_hook_summary")


class Tree:
    def __init__(
        self, path: str, lines: Lines[Record], partial: bool, fallback_time: float
    ) -> None:
        self._path = path
        self._lines = lines
        self._partial = partial
        self._clock = fallback_time
        self.turns: list[OpenTurn] = []
        self.session_ids: dict[str, None] = {}
        self.writes_stop_reasons = False
        self.worktrees = Worktrees()
        # For every record, the nearest prompt or assistant record at or above it.
        self._last_said: dict[str | None, str] = {}
        self._turn_of: dict[str | None, OpenTurn] = {}
        self._opened_after: dict[str, OpenTurn] = {}
        # Compaction replays records under new ids, with the same place, time and text.
        self._originals: dict[tuple[str, object, int], str] = {}
        self._strangers: list[int] = []
        self._queue = PromptQueue()
        self._size = SessionSize()

    def grow(self) -> None:
        for record in self._lines:
            if record is None:
                self._take_stranger(in_chain=True)
            elif not record.is_sidechain and record.uuid not in self._last_said:
                self._take(record)
        if self.turns and not self.turns[-1].finished:
            self._hear_delivered()
        if not self.turns:
            for number in self._strangers:
                self._lines.report("transcript_unknown_format", number)

    def _take(self, record: Record) -> None:
        parent = record.parent_uuid
        above = self._last_said.get(parent) or parent or ""
        if record.uuid:
            self._last_said[record.uuid] = above or record.uuid
        if record.type == "assistant" or record.type == "user":
            self._take_message(record, above)
        elif record.type == "attachment":
            if b"queued_command" in self._lines.raw:
                self._take_attachment(record)
        elif record.type == "queue-operation":
            self._queue.take(record)
        elif record.type == "progress" and self.turns:
            self.turns[-1].tools.take_progress(record.data)
        elif record.type == "worktree-state":
            self.worktrees.take(record.worktree_session)
        elif record.type == "system":
            if self.turns and record.subtype in _TURN_ENDS:
                self.turns[-1].conclude()
            elif self.turns and record.subtype == "local_command":
                self._mark_local(record)
        else:
            self._take_stranger(in_chain=bool(record.uuid and record.message))

    def _take_attachment(self, record: Record) -> None:
        attachment = object_at(parse(record.attachment))
        if attachment.get("type") == "queued_command":
            self._queue.attached(human.words_in(attachment.get("prompt")))
            if text := human.queued_prompt(attachment):
                self._hear(record, text)

    def _take_message(self, record: Record, above: str) -> None:
        if record.session_id:
            self.session_ids[record.session_id] = None
        body = record.message
        if (
            body is None
            or (content := body.content) is None
            or (isinstance(content, list) and content and _all_unknown(content))
        ):
            self._mark_unknown_shape(record)
        elif record.type == "assistant":
            blocks = [Block("text", content)] if isinstance(content, str) else content
            self._take_reply(record, body, blocks, above)
        elif isinstance(content, list) and any(block.type == "tool_result" for block in content):
            self._take_results(record, content)
        else:
            self._take_user_text(record, human.classify(record, content), above)

    def _take_reply(self, record: Record, body: Body, blocks: list[Block], above: str) -> None:
        # It may be a copy of a reply that was read before.
        if self._partial and above and above not in self._last_said:
            raise NeedsWholeFile
        self._hear_delivered()
        turn = self._current(record)
        if record.is_api_error_message:
            turn.break_off()
            return
        if body.model == "<synthetic>":
            turn.conclude()
            return
        told_apart_by = "".join(block.text or block.id or block.type for block in blocks)
        if self._is_replay(record, above, told_apart_by):
            return
        self._turn_of[record.uuid] = turn
        if turn.opened_by == "command" and not turn.answered:
            self._take_place(turn)
        turn.answered = True
        turn.tools.take(record, blocks)
        self.writes_stop_reasons |= body.stop_reason == "end_turn"
        for block in blocks:
            if block.type.endswith("tool_use"):
                turn.add_call(body, block)
            elif block.type == "text" and block.text and not block.text.isspace():
                self._size.add_text(block.text)
                turn.add_text(_uid(record, block.text), body, block.text, self._time(record))

    def _take_results(self, record: Record, blocks: list[Block]) -> None:
        turn = self._current(record)
        turn.tools.take(record, blocks)
        words = []
        for block in blocks:
            call = turn.calls.get(block.tool_use_id)
            if block.type == "tool_result" and self._may_hold_words(block, call):
                words.append(human.reply_to_tool(record, block, call))
        said = human.classify(record, blocks) if len(blocks) > 1 else Said("noise")
        if text := "\n\n".join(filter(None, [*words, said.text])):
            self._hear(record, text)
        if said.kind == "interrupt":
            turn.break_off()

    def _may_hold_words(self, result: Block, call: Block | None) -> bool:
        # Results are most of a transcript's bytes, so as few as possible are parsed.
        if call is None or call.name != "other" or result.is_error:
            return True
        return b"The user doesn" in memoryview(result.content)[:64].tobytes()

    def _take_user_text(self, record: Record, said: Said, above: str) -> None:
        if said.kind in ("prompt", "command", "shell", "stock", "scheduled"):
            if self._is_replay(record, above, said.text):
                return
            self._queue.turn_opens(said.text)
            self._hear_delivered()
            turn = self._open_branch(record, said.kind, above)
            turn.follows_queue = bool(self._queue.waiting)
            if said.text:
                self._size.add_text(said.text)
                turn.hear(_uid(record, said.text), said.text, self._time(record))
        elif not self.turns:
            return
        elif said.kind == "notice":
            self.turns[-1].conclude()
            if self.turns[-1].opened_by in ("shell", "command"):
                self._open(record, "harness", self.turns[-1].attended)
        elif said.kind == "interrupt":
            self.turns[-1].break_off()
        elif said.kind == "local-output":
            self._mark_local(record)

    def _open_branch(self, record: Record, opened_by: str, above: str) -> OpenTurn:
        follows = self._turn_of.get(above)
        if self._partial and self.turns and follows is None:
            raise NeedsWholeFile
        turn = self._open(record, opened_by, is_attended(record) and opened_by != "scheduled")
        turn.previous, turn.above = follows or turn.previous, above
        self._turn_of[record.uuid] = turn
        # A command may turn out to be local, and then it takes no place in the dialogue.
        if opened_by != "command":
            self._take_place(turn)
        return turn

    def _take_place(self, turn: OpenTurn) -> None:
        if rival := self._opened_after.get(turn.above):
            self._abandon_from(rival)
        if turn.above:
            self._opened_after[turn.above] = turn
        # Someone went back to a branch that had been left, so it counts again.
        revived = self._turn_of.get(turn.above)
        while revived and revived.abandoned:
            revived.abandoned, revived = False, revived.previous
        turn.abandoned = False

    def _mark_local(self, record: Record) -> None:
        turn = self.turns[-1]
        if turn.opened_by == "command" and not turn.answered:
            turn.ran_locally = True
            if record.uuid and turn.above:
                self._last_said[record.uuid] = turn.above

    def _abandon_from(self, first: OpenTurn) -> None:
        first.abandoned = True
        branch = {first}
        for turn in self.turns[self.turns.index(first) :]:
            if turn.previous in branch:
                turn.abandoned = True
                branch.add(turn)

    def _open(self, record: Record, opened_by: str, attended: bool) -> OpenTurn:
        self._size.add_exchange()
        previous = self.turns[-1] if self.turns else None
        if previous:
            previous.conclude()
        folder = record.cwd or (previous.folder if previous else "")
        tools = ToolCalls(self._path, WorkRecorder())
        turn = OpenTurn(
            self._lines.offset, self._lines.number, folder, attended, opened_by, tools, previous
        )
        turn.copied = bool(record.forked_from)
        self.turns.append(turn)
        return turn

    def _current(self, record: Record) -> OpenTurn:
        return self.turns[-1] if self.turns else self._open(record, "harness", is_attended(record))

    def _hear(self, record: Record, text: str) -> None:
        self._current(record)
        self._hear_in_turn(record, _uid(record, text), text, self._time(record))

    def _hear_delivered(self) -> None:
        while self._queue.delivered and self.turns:
            uid, text, time = self._queue.delivered.pop(0)
            self._hear_in_turn(Record(), uid, text, time or self._clock)

    def _hear_in_turn(self, record: Record, uid: str, text: str, time: float) -> None:
        if self.turns[-1].opened_by == "scheduled":
            # Somebody is there after all.
            self.turns[-1].break_off()
            self._open(record, "harness", attended=True)
        self._size.add_text(text)
        self.turns[-1].hear(uid, text, time)

    def _is_replay(self, record: Record, above: str, text: str) -> bool:
        if not record.uuid:
            return False
        original = record.uuid
        if above and record.timestamp:
            original = self._originals.setdefault((above, record.timestamp, hash(text)), original)
        self._last_said[record.uuid] = original
        return original != record.uuid

    def _take_stranger(self, in_chain: bool) -> None:
        if in_chain and may_be_dialogue(self._lines.raw):
            self._mark_unknown_shape(Record())
        elif not self.turns and may_be_dialogue(self._lines.raw):
            self._strangers.append(self._lines.number)

    def _mark_unknown_shape(self, record: Record) -> None:
        self._lines.report("transcript_unknown_format")
        if not self.turns or self.turns[-1].finished:
            self._open(record, "harness", attended=True)
        self.turns[-1].unknown_shape = True

    def _time(self, record: Record) -> float:
        self._clock = moment(record.timestamp) or self._clock
        return self._clock


def _uid(record: Record, text: str) -> str:
    return record.uuid or digest(str(record.timestamp), record.parent_uuid or "", text)[:32]


def _all_unknown(blocks: list[Block]) -> bool:
    for block in blocks:
        if block.type == "text":
            if block.text is not None:
                return False
        elif block.type in BLOCK_TYPES or block.type.endswith(("tool_use", "tool_result")):
            return False
    return True
