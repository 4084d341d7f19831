"""The entries that come home from a team that is left, and go again if it is joined again."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from metadocs.base import git
from metadocs.base.errors import Failure
from metadocs.entries import document
from metadocs.entries.entry import Entry
from metadocs.entries.project import Project, counterpart, id_by_name, slug
from metadocs.entries.relabelling import moved_entry
from metadocs.entries.similarity import are_twins
from metadocs.store import quotes
from metadocs.store.git_repo import OPERATION_TRAILER
from metadocs.store.repo import Repo
from metadocs.store.team import TeamRepo, memberships
from metadocs.store.trust import is_withheld
from metadocs.sync.lost_edits import hold_lost_edit
from metadocs.sync.merge.documents import LostEdit
from metadocs.sync.merge.mending import mended
from metadocs.writing.transaction import Transaction
from metadocs.writing.withdrawing import says_the_same, withdraw
from metadocs.writing.writer import Writer


class Homecoming:
    def __init__(self, writer: Writer, team: TeamRepo, keep_all: bool) -> None:
        self._writer = writer
        self._team = team
        self._home = writer.memory.home
        self._keep_all = keep_all
        self._pins = writer.memory.pins()
        self._before_sharing = cache(
            lambda path: _versions_at(self._home, "share", path, before=True)
        )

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


def drop_untouched_copies(writer: Writer, team: TeamRepo) -> None:
    """On joining again: the copies that came home would hide the team's entries."""
    home, theirs = writer.memory.home, {entry.id: entry for entry in team.all_entries()}
    known = {*theirs, *team.tombstones()}
    copies = [entry for entry in home.all_entries() if entry.project and entry.id in known]
    paths = {one.path for one in copies}
    came = {path: _versions_at(home, "leave", path, before=False) for path in paths}
    untouched = [
        (entry, theirs.get(entry.id))
        for entry in copies
        if (then := came[entry.path].get(entry.id)) and says_the_same(then, entry)
    ]
    if untouched:
        withdraw(writer, untouched, vouch=False)


def _versions_at(home: Repo, operation: str, path: str, before: bool) -> dict[str, Entry]:
    """A file's entries just before or after each commit of that operation. The latest counts.

    Its project may have had another name then, so it has those of every file of that kind.
    """
    repo = git.Repository(home.root)
    pattern = f"^{OPERATION_TRAILER}: {operation}$"
    changes = reversed(repo.log.changes_to(path, pattern, in_any_folder=True))
    versions = [
        (one.path, blob) for one in changes if (blob := one.before if before else one.after)
    ]
    contents = repo.contents({blob for _, blob in versions})
    found: dict[str, Entry] = {}
    for then, blob in versions:
        for key, entry in document.parse(then, contents[blob]).entries.items():
            found[key] = entry if then == path else moved_entry(entry, path.partition("/")[0])
    return found
