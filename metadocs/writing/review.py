"""The review queue: operations that were held. It is local, and never enters the repo."""

import json
import sqlite3
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from metadocs.base.database import Database
from metadocs.base.paths import Paths
from metadocs.base.text import utc_day
from metadocs.entries.entry import Entry, Receipt
from metadocs.entries.hold import Hold, HoldCode
from metadocs.entries.ids import new_id, one_ending_in
from metadocs.entries.proposal import Proposal, screened
from metadocs.entries.similarity import Recurrence, are_twins, is_same_change, recurrence, strongest
from metadocs.scanner import Scanner

ARCHIVE_AFTER_DAYS = 30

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


class ReviewQueue(Database):
    def __init__(self, paths: Paths) -> None:
        super().__init__(
            paths.review_file, SCHEMA, if_damaged="Held operations and rejections are then lost."
        )
        self._read: dict[tuple[str | None, str | None], list[Held]] | None = None

    @contextmanager
    def reading_once(self) -> Iterator[None]:
        """For a batch, which would otherwise decode the whole queue for each of its operations."""
        self._read = {}
        try:
            yield
        finally:
            self._read = None

    def hold(self, proposal: Proposal, entry: Entry, hold: Hold, target: Entry | None) -> bool:
        """Whether the operation is new to the queue. Held twins collapse."""
        with self.transaction():
            claim = target.claim if target else None
            waiting = self.waiting(entry.path)
            if any(held.target_claim == claim and _same(held, proposal, entry) for held in waiting):
                return False
            new = Held(new_id(), hold, proposal, entry, claim, time.time())
            self.execute(
                "INSERT INTO held VALUES (?, 'waiting', ?, ?, ?, ?, ?, ?)",
                [
                    *(new.id, new.time, hold.text, _encoded(proposal, hold)),
                    *(entry.path, entry.raw, claim),
                ],
            )
        waiting.append(new)
        return True

    def waiting(self, path: str | None = None) -> list[Held]:
        return self._in_state("waiting", path)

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
                f"UPDATE held SET state = ? WHERE {changes} AND {target} = ?",
                [
                    ("waiting" if live else "set aside", key)
                    for key, live in are_live(targets).items()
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
                stored = _encoded(screened(held.proposal, scanner), held.hold)
                self.execute(
                    "UPDATE held SET reason = ?, proposal = ?, entry = ? WHERE id = ?",
                    [scanner.redact(held.reason), stored, scanner.redact(held.entry.raw), held.id],
                )

    def archive_old(self) -> int:
        limit = time.time() - ARCHIVE_AFTER_DAYS * 86_400
        old = [held for held in self.waiting() if held.time < limit and held.may_be_archived]
        for held in old:
            self.settle(held, "archived")
        return len(old)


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


def find_all(listed: Sequence[Held], typed_ids: Sequence[str]) -> list[Held]:
    """Each by its own id, or by that of the entry that it is about."""
    waiting = {held.id: held for held in listed}
    found = {}
    for typed in typed_ids:
        about = [
            key
            for key, one in waiting.items()
            if typed and one.proposal.entry_id.endswith(typed.upper())
        ]
        remedy = "`metadocs review` shows the ids."
        key = (
            about[0] if len(about) == 1 else one_ending_in(waiting, typed, "held operation", remedy)
        )
        found[key] = waiting[key]
    return list(found.values())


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
    if proposal.operation == "retire" and proposal.date <= utc_day(rejected.time):
        return "surely"
    before = target.fields if target else {}
    return "surely" if is_same_change(before, earlier.fields, proposal.fields) else "no"
