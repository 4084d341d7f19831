"""Leaving a team: the person's entries come home before the clone is put away."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from metadocs.base.errors import Failure, Problem, WrongUse
from metadocs.entries.entry import Entry
from metadocs.entries.project import Project, counterpart, id_by_name, slug
from metadocs.entries.relabelling import moved_entry
from metadocs.entries.similarity import are_twins
from metadocs.store import quotes
from metadocs.store.team import Membership, TeamRepo, memberships
from metadocs.store.trust import is_withheld
from metadocs.sync.clones import put_away
from metadocs.sync.lost_edits import hold_lost_edit
from metadocs.sync.merge.documents import LostEdit
from metadocs.sync.merge.mending import mended
from metadocs.sync.sync import sync_repo
from metadocs.teams.membership import end
from metadocs.teams.moving import versions_at
from metadocs.writing.transaction import Transaction
from metadocs.writing.withdrawing import says_the_same
from metadocs.writing.writer import Writer


@dataclass(frozen=True)
class Left:
    brought_home: int
    # The clone, if it had anything that its remote lacks.
    kept_in: Path | None
    # Why the last fetch failed.
    stale: Problem | None = None


def membership_named(listed: list[Membership], typed: str | None) -> Membership:
    if not listed:
        raise Failure("no_team", "You are in no team.", "`share` starts one, and `join` joins one.")
    matches = [
        one
        for one in listed
        if typed is None
        or typed in (one.name, one.id)
        or one.remote in (typed, os.path.abspath(typed))
    ]
    if len(matches) != 1:
        raise WrongUse(f"Name one of your teams: {', '.join(one.name for one in listed)}.")
    return matches[0]


def leave(writer: Writer, membership: Membership, keep_all: bool) -> Left | None:
    """None if this machine has no clone. The remote keeps what was pushed to it."""
    memory = writer.memory
    if team := next((one for one in memory.teams if one.id == membership.id), None):
        # The person's other machines may have added entries of theirs.
        stale = sync_repo(writer, team, push=False).failure
        return replace(bring_home(writer, team, keep_all), stale=stale)
    if (memory.teams_dir / membership.name).exists():
        raise Failure.of(memory.problems[0])
    end(writer, membership)
    return None


def bring_home(writer: Writer, team: TeamRepo, keep_all: bool) -> Left:
    # So that an entry which was only just deleted by hand has its tombstone.
    with suppress(Failure):
        writer.keep_hand_edits(team)
    brought = writer.edit(writer.memory.home, _Homecoming(writer, team, keep_all).stage)
    writer.memory.look_again()
    return Left(brought, put_away(team.root))


class _Homecoming:
    def __init__(self, writer: Writer, team: TeamRepo, keep_all: bool) -> None:
        self._writer = writer
        self._team = team
        self._home = writer.memory.home
        self._keep_all = keep_all
        self._pins = writer.memory.pins()
        self._before_sharing = cache(lambda path: versions_at(self._home, "share", path, True))

    def stage(self, transaction: Transaction) -> int:
        """Returns how many entries come."""
        live = {entry.id: entry for entry in self._home.all_entries()}
        membership, own = self._team.membership, self._writer.memory.own_projects()
        recorded, count = list[Project](), 0
        for folder, project in self._folders().items():
            there = list(self._entries_in(folder))
            wanted = [entry for entry in there if self._is_wanted(entry, transaction)]
            if not wanted and not counterpart(project, own):
                continue
            mine = counterpart(project, own) or project
            place = self._home.as_recorded(mine, self._writer.scanner, also=recorded)
            recorded.append(place)
            transaction.register(place)
            self._bring_tombstones(transaction, folder, place, live)
            coming = [
                self._with_quotes(self._as_it_was(moved_entry(one, place.label))) for one in wanted
            ]
            for entry in (*coming, *self._folded_away(place, there, transaction)):
                if entry.id not in live:
                    transaction.put(entry, "add", reason="left the team")
                    count += 1
                elif entry.is_the_persons and not says_the_same(entry, live[entry.id]):
                    # Another of the person's machines has left first, without this edit.
                    hold_lost_edit(self._writer, LostEdit(entry, live[entry.id]), place)
        in_team = {*(entry.id for entry in self._team.all_entries()), *self._team.tombstones()}
        for quote in quotes.kept_for(self._home, in_team):
            transaction.write(quote.path, None)
        if any(one.id == membership.id for one in memberships(self._home)):
            transaction.record(membership.path, None)
        transaction.note("leave", None)
        return count

    def _folders(self) -> dict[str, Project]:
        typed = {path.partition("/")[0] for path in self._team.all_paths()}
        unrecorded = {name: Project(id_by_name(name), slug(name)) for name in sorted(typed)}
        return unrecorded | {one.label: one for one in self._team.projects()}

    def _entries_in(self, folder: str) -> Iterator[Entry]:
        for path in self._team.paths_of(folder):
            found = mended(self._team.document(path))
            if found.fault and (problem := self._team.fault_in(path)):
                raise Failure.of(problem)
            yield from found.entries.values()

    def _is_wanted(self, entry: Entry, transaction: Transaction) -> bool:
        memory, stone = self._writer.memory, transaction.tombstones.get(entry.id)
        if is_withheld(self._team, entry) or self._writer.scanner.find(entry.raw):
            return False
        if stone and stone.state != "restored":
            return False
        by = entry.meta.get("by")
        is_mine = by == self._team.record.owner if by else not memory.teammate(self._team, entry)
        return is_mine or self._keep_all or entry.id in self._pins

    def _as_it_was(self, entry: Entry) -> Entry:
        """With the quotes and paths that sharing took out, if it has not changed since."""
        if entry.meta.get("by") == self._team.record.owner:
            entry = entry.with_keys(by=self._home.record.owner)
        before = self._before_sharing(entry.path).get(entry.id)
        if not before or not says_the_same(before.rewritten(self._writer.local_paths.scrub), entry):
            return entry
        # A receipt that has gone since, as by a purge, stays gone.
        now = {replace(receipt, quote=None) for receipt in entry.receipts}
        kept = before.without_receipts(lambda one: replace(one, quote=None) not in now)
        known = {replace(receipt, quote=None) for receipt in kept.receipts}
        later = [one for one in entry.receipts if replace(one, quote=None) not in known]
        return kept.with_id(before.id).with_receipts(later)

    def _with_quotes(self, entry: Entry) -> Entry:
        """Those that the team did not get, whether or not the entry has changed since."""
        if all(receipt.quote for receipt in entry.receipts):
            return entry
        before = self._before_sharing(entry.path).get(entry.id)
        kept = quotes.kept_for(self._home, quotes.with_absorbed(self._team, [entry.id]))
        own = [*(before.receipts if before else ()), *(one.receipt for one in kept)]
        whole = quotes.with_quotes(entry.receipts, own)
        return entry.without_receipts(lambda one: one not in whole).with_receipts(whole, len(whole))

    def _folded_away(
        self, place: Project, there: list[Entry], transaction: Transaction
    ) -> Iterator[Entry]:
        """Entries that `share` gave only as receipts, since a teammate had told the same story."""
        in_team = (entry.id for entry in (*there, *self._team.all_entries()))
        gone = {*in_team, *self._team.tombstones(), *transaction.tombstones}
        for path in self._home.paths_of(place.label):
            for key, entry in self._before_sharing(path).items():
                if key in gone:
                    continue
                near = (one for one in there if entry.sessions & one.sessions)
                twins = (one for one in near if are_twins(entry.fingerprint, one.fingerprint))
                twin = next(twins, None)
                if twin and not self._is_wanted(twin, transaction):
                    yield entry

    def _bring_tombstones(
        self, transaction: Transaction, folder: str, place: Project, live: dict[str, Entry]
    ) -> None:
        for stone in self._team.tombstones().values():
            in_folder, _, name = stone.file.partition("/")
            is_news = stone.state == "forgotten" and stone.id not in transaction.tombstones
            if in_folder != folder or not is_news:
                continue
            if entry := live.get(stone.id):
                transaction.remove(entry.id, entry.path)
                transaction.bury(entry, "forgotten", stone.reason)
            else:
                brought = replace(stone, project=place.id, file=f"{place.label}/{name}")
                transaction.record(brought.path, brought)
