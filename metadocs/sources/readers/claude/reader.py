"""Reading a transcript from where the last read stopped.

The cursor is the start of the last turn, so no parser state is stored: that turn is read again
with whatever follows it. A rewind, or a file that was rewritten, is read from the start.
"""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

import msgspec

from metadocs.sources.conversation import GIVE_UP_SECONDS
from metadocs.sources.jsonl import BUFFER_BYTES, Lines, NeedsWholeFile, is_damaged, signature
from metadocs.sources.model import Exchange, Reading
from metadocs.sources.readers.claude.records import DECODER
from metadocs.sources.readers.claude.tree import Tree

# Older versions wrote no stop reason. Their last text is final if no tool call comes this soon.
CONFIRM_SECONDS = 10 * 60


class _Cursor(NamedTuple):
    offset: int = 0
    line: int = 1
    signature: str = ""
    session_id: str = ""


def read(path: str, cursor: str, now: float) -> Reading:
    with open(path, "rb", buffering=BUFFER_BYTES) as file:
        with suppress(NeedsWholeFile, msgspec.DecodeError):
            start = msgspec.json.decode(cursor or "[]", type=_Cursor)
            if start.offset > 0 and signature(file, start.offset) == start.signature:
                return _read_from(file, path, start, now)
        return _read_from(file, path, _Cursor(), now)


def _read_from(file: BinaryIO, path: str, start: _Cursor, now: float) -> Reading:
    modified = min(os.fstat(file.fileno()).st_mtime, now)
    lines = Lines(file, DECODER, start.offset, start.line)
    tree = Tree(path, lines, partial=bool(start.offset), fallback_time=modified)
    tree.grow()
    reading = Reading(
        session_id=start.session_id or _session_id(Path(path).stem, list(tree.session_ids)),
        partial=bool(start.offset),
        settles_at=_settle_last_turn(tree, modified, now),
        problems=lines.problems(path),
        notices=lines.notices(path),
    )
    for turn in tree.turns:
        reading.withdrawn += turn.narration
        if turn.abandoned:
            reading.withdrawn += [message.uid for message in turn.messages]
        elif turn.finished and not turn.unknown_shape and (messages := turn.dialogue()):
            origin = tree.worktrees.origin_of(turn.folder)
            exchange = Exchange(messages, turn.folder, turn.attended, origin, copied=turn.copied)
            exchange.work = turn.tools.recorder.work()
            exchange.ordered = turn.opened_by in ("stock", "scheduled")
            reading.exchanges.append(exchange)
    starts = (
        one
        for one in reversed(tree.turns)
        if one.opened_by != "harness" and not (one.ran_locally or one.follows_queue)
    )
    last = next(starts, None)
    if last and not is_damaged(reading.problems):
        resume = _Cursor(last.offset, last.line, signature(file, last.offset), reading.session_id)
        reading.cursor = json.dumps(resume)
    return reading


def _settle_last_turn(tree: Tree, modified: float, now: float) -> float | None:
    """Close the last turn if it is over. Otherwise, return when it will count as over."""
    if not tree.turns:
        return None
    turn = tree.turns[-1]
    deadline = modified + GIVE_UP_SECONDS
    if turn.unconfirmed_since is not None and not tree.writes_stop_reasons:
        deadline = min(modified, turn.unconfirmed_since) + CONFIRM_SECONDS
    if not turn.finished and now < deadline:
        return deadline
    turn.conclude()
    return None


def _session_id(file_name: str, recorded: list[str]) -> str:
    # A resumed session can open with records that still carry the id of the one before.
    return file_name if file_name in recorded or not recorded else recorded[-1]
