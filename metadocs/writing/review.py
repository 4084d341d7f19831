"""The review queue: operations that were held. It is local, and never enters the repo.

Operations that wait for unmerged work, and those that were dropped, are in the same table, in
states of their own. So a purge and a rescan reach them, and nothing that lists, counts or archives
held items does.
"""

import json
import sqlite3
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import msgspec

from metadocs.base import clock
from metadocs.base.database import Database
from metadocs.base.paths import Paths
from metadocs.base.text import utc_day
from metadocs.entries.drop import Drop, DropCode
from metadocs.entries.entry import Entry, Receipt
from metadocs.entries.hold import Hold, HoldCode
from metadocs.entries.ids import derived_id, new_id, one_ending_in
from metadocs.entries.proposal import Proposal, screened
from metadocs.entries.similarity import Recurrence, are_twins, is_same_change, recurrence, strongest
from metadocs.entries.twin_finder import TwinFinder
from metadocs.projects.landing import Trace
from metadocs.scanner import Scanner

ARCHIVE_AFTER_DAYS = 30
DROPPED_DAYS = 30
UNMERGED = Hold(HoldCode.OTHER, "its work has not landed")
LANDED = Hold(HoldCode.OTHER, "its work has landed, and it is next to be applied")
REFUSED_AFTERWARDS = Hold(HoldCode.OTHER, "you refused it after it had been applied")
# The states of what was held and is no longer listed as such.
_NO_LONGER_HELD = {
    "rejected": Drop(DropCode.REJECTED, "you rejected it"),
    "archived": Drop(DropCode.ARCHIVED, f"it waited over {ARCHIVE_AFTER_DAYS} days for review"),
    "set aside": Drop(DropCode.GONE, "its entry was removed while it waited for review"),
}
# So many runs under a slow clock make nothing old, and a fast one is forgotten after as many.
_RUNS_REMEMBERED = 14
_FOR_GOOD = "state IN ('dropped', 'rejected', 'archived')"
_DROPPED = f"({_FOR_GOOD} OR state = 'set aside') AND time >= ?"

# A released step never changes: add one to the end.
SCHEMA = (
    """
CREATE TABLE held (
    id TEXT PRIMARY KEY,
    state TEXT NOT NULL,
    time REAL NOT NULL,
    reason TEXT NOT NULL,
    proposal TEXT NOT NULL,
    path TEXT NOT NULL,
    entry TEXT NOT NULL,
    target_claim TEXT
);
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE INDEX held_by_path ON held (state, path)
""",
)


@dataclass(frozen=True)
class Held:
    id: str
    hold: Hold
    proposal: Proposal
    # As it would be written. For a retirement, as it stood.
    entry: Entry
    # What the entry that it changes said when it was held.
    target_claim: str | None
    time: float

    @property
    def reason(self) -> str:
        return self.hold.text

    @property
    def may_be_archived(self) -> bool:
        """Not what waits only for room or for a team's review, nor the person's own edit."""
        is_kept = self.hold.code in (HoldCode.CAP, HoldCode.TEAM_REVIEW)
        return not is_kept and self.proposal.origin != "person"


class RowChange(NamedTuple):
    """One row of the queue. None where it was not there."""

    id: str
    before: tuple[object, ...] | None
    after: tuple[object, ...] | None


class ReviewQueue(Database):
    def __init__(self, paths: Paths) -> None:
        super().__init__(
            paths.review_file, SCHEMA, if_damaged="Held operations and rejections are then lost."
        )
        self._read: dict[tuple[str | None, str | None], list[Held]] | None = None
        # Of those that wait for each file, while they are read only once.
        self._twins: dict[str, TwinFinder[Held]] = {}

    @contextmanager
    def reading_once(self) -> Iterator[None]:
        """For a batch, which would otherwise decode the whole queue for each of its operations."""
        self._read = {}
        try:
            yield
        finally:
            self._read, self._twins = None, {}

    @contextmanager
    def recording(self) -> Iterator[list[RowChange]]:
        """Yields what the block changes, for `take_back`. It is filled in when the block ends."""
        changes: list[RowChange] = []
        before = self._by_id()
        yield changes
        after = self._by_id()
        # The person adds only rejections. Any other new row is that of a run.
        rejected = (key for key, (_, state, *_) in after.items() if state == "rejected")
        rows = (RowChange(key, before.get(key), after.get(key)) for key in {*before, *rejected})
        changes += [one for one in rows if one.before != one.after]

    def still_standing(self, changes: Sequence[RowChange]) -> list[RowChange]:
        """Not those whose row has been decided on or purged since."""
        now = self._by_id() if changes else {}
        return [one for one in changes if now.get(one.id) == one.after]

    def take_back(self, changes: Sequence[RowChange]) -> None:
        with self.transaction():
            self.many("DELETE FROM held WHERE id = ?", [(one.id,) for one in changes])
            earlier = [one.before for one in changes if one.before]
            self.many("INSERT INTO held VALUES (?, ?, ?, ?, ?, ?, ?, ?)", earlier)

    def _by_id(self) -> dict[str, tuple[object, ...]]:
        return {row["id"]: tuple(row) for row in self.rows("SELECT * FROM held")}

    def reject_applied(self, proposal: Proposal, entry: Entry, target: Entry) -> None:
        """As if it had been held, and then rejected."""
        held = Held(new_id(), REFUSED_AFTERWARDS, proposal, entry, target.claim, self._stamp())
        self._store(held, "rejected")

    def _store(self, held: Held, state: str) -> None:
        self.execute(
            "REPLACE INTO held VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            [
                *(held.id, state, held.time, held.reason, _encoded(held.proposal, held.hold)),
                *(held.entry.path, held.entry.raw, held.target_claim),
            ],
        )

    def hold(self, proposal: Proposal, entry: Entry, hold: Hold, target: Entry | None) -> bool:
        """Whether the operation is new to the queue. Held twins collapse."""
        with self.transaction():
            claim = target.claim if target else None
            waiting = self.waiting(entry.path)
            if _has_twin(self._like(waiting, proposal, entry), proposal, entry, claim):
                return False
            new = Held(new_id(), hold, proposal, entry, claim, self._stamp())
            self._store(new, "waiting")
        waiting.append(new)
        return True

    def _like(self, waiting: list[Held], proposal: Proposal, entry: Entry) -> Sequence[Held]:
        if self._read is None or proposal.operation != "add":
            return waiting
        if entry.path not in self._twins:
            self._twins[entry.path] = TwinFinder(waiting, lambda held: held.entry.fingerprint)
        return self._twins[entry.path].candidates(entry.fingerprint)

    def waiting(self, path: str | None = None) -> list[Held]:
        return self._in_state("waiting", path)

    def held_additions(self) -> set[str]:
        """The ids of the new entries that the person has not ruled on."""
        undecided = [*self.waiting(), *self._in_state("archived")]
        return {one.proposal.entry_id for one in undecided if one.proposal.operation == "add"}

    def wait_for_work(self, changes: Sequence[tuple[Proposal, Entry]], scanner: Scanner) -> None:
        """Keep each, with the entry that it would change. A repeat keeps its first place."""
        with self.transaction():
            for proposal, target in changes:
                proposal = screened(proposal, scanner)
                told = (proposal.operation, proposal.basis.branch, proposal.date, proposal.text)
                self.execute(
                    "INSERT OR IGNORE INTO held VALUES (?, 'unmerged', ?, ?, ?, ?, ?, NULL)",
                    [
                        *(derived_id(*ids_changed_by(proposal), *told), time.time(), UNMERGED.text),
                        *(_encoded(proposal, UNMERGED), target.path, scanner.redact(target.raw)),
                    ],
                )

    def unmerged(self) -> list[Held]:
        """In the order in which they came."""
        rows = self.rows("SELECT * FROM held WHERE state = 'unmerged' ORDER BY rowid")
        return list(map(_decoded, rows))

    def mark_landed(self, changed: Sequence[Held]) -> None:
        """All or none of them, each with its proposal as it now is."""
        with self.transaction():
            rows = [(LANDED.text, _encoded(one.proposal, LANDED), one.id) for one in changed]
            self.many("UPDATE held SET reason = ?, proposal = ? WHERE id = ?", rows)

    def keep_dropped(self, held: Held) -> None:
        """In the place of any that has its id."""
        self._store(replace(held, target_claim=None), "dropped")

    def dropped(self) -> list[Held]:
        """For any reason, oldest first. Each proposal has its `drop`."""
        rows = self.rows(f"SELECT * FROM held WHERE {_DROPPED} ORDER BY time", [_dropped_since()])
        return list(map(_with_drop, rows))

    def ever(self, state: Literal["dropped", "rejected", "archived"]) -> list[Held]:
        """Of any age."""
        return self._in_state(state)

    def last_drop(self) -> float:
        return float(self.value(f"SELECT max(time) FROM held WHERE {_FOR_GOOD}") or 0)

    def count_dropped(self) -> int:
        return int(self.value(f"SELECT count(*) FROM held WHERE {_DROPPED}", [_dropped_since()]))

    def expire_dropped(self) -> None:
        """A rejection stays, to keep its story out. A time in the future counts as now."""
        now, since = self._stamp(), self._agreed_time() - DROPPED_DAYS * 86_400
        due = "SELECT 1 FROM held WHERE state = 'dropped' AND time NOT BETWEEN ? AND ?"
        if self.value(due, [since, now]):
            self.execute("DELETE FROM held WHERE state = 'dropped' AND time < ?", [since])
            self.execute("UPDATE held SET time = ?1 WHERE state = 'dropped' AND time > ?1", [now])
            self.empty_log()

    def remove_made_good(self, proposals: Sequence[Proposal]) -> None:
        """What a discarded reply had is not lost, once a sound reply has it too."""
        discarded = (DropCode.DISCARDED, DropCode.MALFORMED, DropCode.OVER_LIMIT)
        rows = self.rows(
            "SELECT * FROM held WHERE state = 'dropped' "
            "AND json_extract(proposal, '$.drop.code') IN (?, ?, ?)",
            discarded,
        )
        sound = {
            _subject(one) for one in proposals if not (one.drop and one.drop.code in discarded)
        }
        for held in map(_decoded, rows):
            if _subject(held.proposal) in sound:
                self.remove(held)

    def remove(self, held: Held) -> None:
        self.execute("DELETE FROM held WHERE id = ?", [held.id])

    def trace(self, key: str) -> Trace | None:
        stored = self.value("SELECT value FROM facts WHERE name = ?", [f"trace {key}"])
        return msgspec.convert(json.loads(stored), Trace) if stored else None

    def keep_trace(self, key: str, trace: Trace) -> None:
        stored = json.dumps(msgspec.to_builtins(trace))
        self.execute("REPLACE INTO facts VALUES (?, ?)", [f"trace {key}", stored])

    def drop_traces_except(self, keys: Collection[str]) -> None:
        stored = self.rows("SELECT substr(name, 7) FROM facts WHERE name GLOB 'trace *'")
        unwanted = [(f"trace {key}",) for (key,) in stored if key not in keys]
        self.many("DELETE FROM facts WHERE name = ?", unwanted)

    def _in_state(self, state: str | None, path: str | None = None) -> list[Held]:
        read = {} if self._read is None else self._read
        if (state, path) not in read:
            rows = self.rows(
                "SELECT * FROM held WHERE state = coalesce(?, state) AND path = coalesce(?, path) "
                "ORDER BY time",
                [state, path],
            )
            read[state, path] = list(map(_decoded, rows))
        return read[state, path]

    def settle(self, held: Held, state: str) -> None:
        self.execute(
            "UPDATE held SET state = ?, time = ? WHERE id = ?", [state, time.time(), held.id]
        )

    def follow_targets(self, are_live: Callable[[Collection[str]], dict[str, bool]]) -> None:
        """A change to an entry that is gone is set aside, until that entry is restored."""
        target = "json_extract(proposal, '$.entry_id')"
        changes = "state IN ('waiting', 'set aside') AND target_claim IS NOT NULL"
        if targets := {row[0] for row in self.rows(f"SELECT {target} FROM held WHERE {changes}")}:
            self.many(
                f"UPDATE held SET state = ?1, time = ?2 WHERE {changes} AND {target} = ?3 "
                "AND state != ?1",
                [
                    ("waiting" if live else "set aside", time.time(), key)
                    for key, live in are_live(targets).items()
                ],
            )

    def targets(self) -> list[tuple[str, str, str, str]]:
        """For each change that may yet count: its id, state and file, and its entry's id."""
        rows = self.rows(
            "SELECT id, state, path, json_extract(proposal, '$.entry_id') FROM held WHERE "
            "state = 'unmerged' OR (target_claim IS NOT NULL AND state IN ('waiting', 'rejected'))"
        )
        return [(key, state, path, target) for key, state, path, target in rows]

    def of_projects(self, names: Collection[tuple[str, str]]) -> list[str]:
        """The ids of all that was stored under one of these ids and labels."""
        named = "json_extract(proposal, '$.project.id', '$.project.label')"
        rows = self.rows(f"SELECT id, {named} FROM held") if names else []
        return [key for key, name in rows if tuple(json.loads(name)) in names]

    def rewrite(self, ids: Collection[str], change: Callable[[Held], Held]) -> None:
        if not ids:
            return
        with self.transaction():
            sql = "SELECT * FROM held WHERE id IN (SELECT value FROM json_each(?))"
            for old in map(_decoded, self.rows(sql, [json.dumps(list(ids))])):
                if (new := change(old)) != old:
                    self.execute(
                        "UPDATE held SET proposal = ?, path = ?, target_claim = ? WHERE id = ?",
                        [
                            _encoded(new.proposal, new.hold),
                            new.entry.path,
                            new.target_claim,
                            new.id,
                        ],
                    )

    def was_rejected(self, proposal: Proposal, entry: Entry, target: Entry | None) -> Recurrence:
        found: list[Recurrence] = []
        # The other way round, a merge may be held under another file.
        path = None if proposal.operation == "merge" else entry.path
        for held in self._in_state("rejected", path):
            repeats = _repeats(held, proposal, entry, target)
            # The person may have rejected the flaw, and not the story.
            is_mended = held.proposal.hold and not proposal.hold
            found.append("perhaps" if is_mended and repeats == "surely" else repeats)
        return strongest(found)

    def erase_receipts(self, unwanted: Callable[[Receipt], bool]) -> None:
        """Those that a held change took over from the entry that it changes."""
        changed = [
            (held.entry.without_receipts(unwanted).raw, held.id)
            for held in self._in_state(None)
            if any(map(unwanted, held.entry.receipts))
        ]
        self.many("UPDATE held SET entry = ? WHERE id = ?", changed)
        self.empty_log()

    def erase(self, unwanted: Callable[[Held], bool]) -> None:
        doomed = [(held.id,) for held in self._in_state(None) if unwanted(held)]
        self.many("DELETE FROM held WHERE id = ?", doomed)
        self.empty_log()

    def count(self) -> int:
        return int(self.value("SELECT count(*) FROM held WHERE state = 'waiting'"))

    def scrub_if_rules_changed(self, scanner: Scanner) -> None:
        with self.once_for("scanner", scanner.fingerprint) as due:
            if not due:
                return
            for held in self._in_state(None):
                proposal, basis = screened(held.proposal, scanner), held.proposal.basis
                files = tuple(map(scanner.redact, basis.files))
                basis = replace(basis, files=files, branch=scanner.redact(basis.branch))
                stored = _encoded(replace(proposal, basis=basis), held.hold)
                self.execute(
                    "UPDATE held SET reason = ?, proposal = ?, entry = ? WHERE id = ?",
                    [scanner.redact(held.reason), stored, scanner.redact(held.entry.raw), held.id],
                )

    def archive_old(self) -> int:
        self._take_back_early_archives()
        restamp = "UPDATE held SET time = ?1 WHERE state = 'waiting' AND time > ?1"
        self.execute(restamp, [self._stamp()])
        limit = time.time() - ARCHIVE_AFTER_DAYS * 86_400
        old = [held for held in self.waiting() if held.time < limit and held.may_be_archived]
        for held in old:
            self.settle(held, "archived")
        return len(old)

    def _take_back_early_archives(self) -> None:
        """What a fast clock archived waits again, unless its twin has been held since."""
        sql = "SELECT * FROM held WHERE state = 'archived' AND time > ?"
        for held in map(_decoded, self.rows(sql, [clock.latest()])):
            waiting = self.waiting(held.entry.path)
            if not _has_twin(waiting, held.proposal, held.entry, held.target_claim):
                # It keeps its time, since it may be this clock that is wrong.
                self.execute("UPDATE held SET state = 'waiting' WHERE id = ?", [held.id])

    def note_run(self) -> None:
        times = [*self._run_times(), time.time()][-_RUNS_REMEMBERED:]
        self.execute("REPLACE INTO facts VALUES ('run times', ?)", [json.dumps(times)])

    def _run_times(self) -> list[float]:
        stored = self.value("SELECT value FROM facts WHERE name = 'run times'")
        return list(json.loads(stored or "[]"))

    def _stamp(self) -> float:
        """What a slow clock stamped would be old as soon as the clock is right."""
        return max([time.time(), *self._run_times()])

    def _agreed_time(self) -> float:
        """By this run's clock and the last one's, so that one wrong clock erases nothing."""
        return min([time.time(), *self._run_times()[-1:]])


def ids_changed_by(proposal: Proposal) -> list[str]:
    return list(filter(None, [proposal.entry_id, proposal.absorbed_id]))


def _dropped_since() -> float:
    return time.time() - DROPPED_DAYS * 86_400


def _subject(proposal: Proposal) -> tuple[str, ...]:
    if proposal.operation == "add":
        return "add", proposal.project.id, proposal.fields.get("title", "")
    return proposal.operation, *ids_changed_by(proposal), *sorted(proposal.fields)


def _with_drop(row: sqlite3.Row) -> Held:
    held = _decoded(row)
    if not (drop := _NO_LONGER_HELD.get(row["state"])):
        return held
    was_held = f"{drop.text}. It was held because {held.reason}"
    drop = replace(drop, text=held.reason if held.hold == REFUSED_AFTERWARDS else was_held)
    return replace(held, proposal=replace(held.proposal, drop=drop))


def _encoded(proposal: Proposal, hold: Hold) -> str:
    return json.dumps({**proposal.as_json(), "reason_code": hold.code}, ensure_ascii=False)


def _decoded(row: sqlite3.Row) -> Held:
    stored = json.loads(row["proposal"])
    return Held(
        row["id"],
        Hold.from_stored(stored.get("reason_code"), row["reason"]),
        Proposal.from_json(stored),
        Entry(row["path"], row["entry"]),
        row["target_claim"],
        row["time"],
    )


def find_ids(
    waiting: Sequence[Held], typed_ids: Sequence[str], others: Sequence[str] = ()
) -> list[str]:
    """What is held, by its own id or by that of its entry. Each of the `others` by its own."""
    known, found = [*(held.id for held in waiting), *others], []
    remedy = f"`metadocs review` {'and `review --dropped` show' if others else 'shows'} the ids."
    for typed in typed_ids:
        about = [
            one.id for one in waiting if typed and one.proposal.entry_id.endswith(typed.upper())
        ]
        found.append(
            about[0] if len(about) == 1 else one_ending_in(known, typed, "held operation", remedy)
        )
    return list(dict.fromkeys(found))


def _has_twin(waiting: Sequence[Held], proposal: Proposal, entry: Entry, claim: str | None) -> bool:
    return any(held.target_claim == claim and _same(held, proposal, entry) for held in waiting)


def _same(held: Held, proposal: Proposal, entry: Entry) -> bool:
    earlier = held.proposal
    if (earlier.operation, earlier.absorbed_id) != (proposal.operation, proposal.absorbed_id):
        return False
    if "person" in (earlier.origin, proposal.origin):
        return (held.entry.id, held.entry.text_sum) == (entry.id, entry.text_sum)
    if proposal.operation == "add":
        # A sound proposal is not swallowed by a flawed one, nor a model's by a draft.
        if bool(earlier.hold) != bool(proposal.hold) or earlier.is_draft != proposal.is_draft:
            return False
        return are_twins(held.entry.fingerprint, entry.fingerprint)
    same_change = proposal.operation == "retire" or earlier.fields == proposal.fields
    return earlier.entry_id == proposal.entry_id and same_change


def _repeats(rejected: Held, proposal: Proposal, entry: Entry, target: Entry | None) -> Recurrence:
    earlier = rejected.proposal
    if earlier.operation != proposal.operation:
        return "no"
    if proposal.operation == "merge":
        pairs = [{one.entry_id, one.absorbed_id} for one in (earlier, proposal)]
        return "surely" if pairs[0] == pairs[1] else "no"
    if proposal.operation == "add":
        same_session = bool(rejected.entry.sessions & entry.sessions)
        return recurrence(
            entry.fingerprint, rejected.entry.fingerprint, same_session, proposal.redone
        )
    if earlier.entry_id != proposal.entry_id:
        return "no"
    if proposal.operation == "retire" and proposal.date <= utc_day(clock.believed(rejected.time)):
        return "surely"
    before = target.fields if target else {}
    return "surely" if is_same_change(before, earlier.fields, proposal.fields) else "no"
