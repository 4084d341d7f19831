"""`move`: first a plan, which tells who gains or loses each entry, and then exactly that.

Between repos, an entry is written to its new place before it leaves the old, so a crash loses none.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from metadocs.base.errors import Failure
from metadocs.entries.entry import Entry
from metadocs.entries.ids import short_id
from metadocs.entries.project import Project, counterpart
from metadocs.entries.relabelling import moved_entry
from metadocs.store import quotes
from metadocs.store.memory import Located
from metadocs.store.repo import Repo
from metadocs.store.team import TeamRepo
from metadocs.store.trust import is_withheld
from metadocs.writing import team_readme
from metadocs.writing.arranging.places import own_project
from metadocs.writing.operations import vouch_for
from metadocs.writing.routing import FOR_TEAM
from metadocs.writing.transaction import Transaction
from metadocs.writing.withdrawing import says_the_same, withdraw
from metadocs.writing.writer import Writer

# It names no project, since a team is not to learn of the person's other ones.
_LEFT_THE_TEAM = "moved out of the team"


@dataclass(frozen=True)
class MovePlan:
    project: Project
    # The repo that takes the project's entries.
    into: Repo
    entries: list[Located]
    already_there: list[Entry]

    @property
    def crossing(self) -> list[Located]:
        """Those that enter or leave a team, which the person must be told of first."""
        return [one for one in self.entries if one.repo is not self.into]


def plan_move(writer: Writer, typed_ids: Sequence[str], name: str) -> MovePlan:
    """An entry that cannot be moved stops all of them."""
    memory, project = writer.memory, own_project(writer, name)
    into = memory.repo_of(project)
    label = into.as_recorded(project, writer.scanner).label
    plan = MovePlan(project, into, [], [])
    for found in {one.entry.id: one for one in map(memory.find, typed_ids)}.values():
        if found.repo is into and found.entry.project == label:
            plan.already_there.append(found.entry)
        else:
            _require_movable(writer, found, into)
            plan.entries.append(found)
    return plan


def move(writer: Writer, plan: MovePlan) -> list[Entry]:
    """Returns the entries in their new place."""
    if not plan.entries:
        return []
    arrived = writer.edit(plan.into, lambda transaction: _arrive(writer, transaction, plan))
    for repo in writer.memory.repos:
        if not (left := [one.entry for one in plan.crossing if one.repo is repo]):
            continue
        if isinstance(repo, TeamRepo):
            _retire(writer, repo, left)
        else:
            withdraw(writer, [(entry, arrived[entry.id]) for entry in left], vouch=True)
    # What the person had approved or pinned stays so. Moving a suspect entry approves nothing.
    pins = writer.memory.home.pins() - writer.memory.pins()
    for repo, entry in plan.entries:
        if repo is not plan.into and not (isinstance(repo, TeamRepo) and entry.id in pins):
            vouch_for(writer, plan.into, arrived[entry.id])
    return list(arrived.values())


def _require_movable(writer: Writer, found: Located, into: Repo) -> None:
    repo, entry = found
    key = short_id(entry.id)
    if entry.kind == "user":
        raise _refused(
            f"{key} is about you, and belongs in no project",
            "Write what the project needs with `metadocs remember --project`.",
        )
    if repo is into:
        return
    if is_withheld(repo, entry):
        raise _refused(f"{key} is kept from agents", "`metadocs review` shows why.")
    if repo is writer.memory.home and waits_for_its_work(writer, entry):
        raise _refused(
            f"{key} rests on the branch `{entry.basis.branch}`, which has not landed",
            "No team gets an entry until then. Move it afterwards.",
        )


def waits_for_its_work(writer: Writer, entry: Entry) -> bool:
    """For an entry of the home repo."""
    project = next((p for p in writer.memory.home.projects() if p.label == entry.project), None)
    return bool(project and writer.unmerged().entry_waits(project, entry))


def _arrive(writer: Writer, transaction: Transaction, plan: MovePlan) -> dict[str, Entry]:
    into = plan.into
    place = into.as_recorded(plan.project, writer.scanner)
    live = {entry.id: entry for entry in into.all_entries()}
    arrived = {}
    for repo, shown in plan.entries:
        current = repo.document(shown.path).entries.get(shown.id)
        if current is None or current.claim != shown.claim:
            raise _refused(f"{short_id(shown.id)} has just changed", "Run the command again.")
        if problem := writer.flaw_in(repo, current.path):
            raise Failure.of(problem)
        entry = moved_entry(_for_another(current, repo, into), place.label)
        if repo is into:
            arrived[entry.id] = transaction.put(entry, None, old=current)
            transaction.note("move", entry, f"from {current.project or current.path}")
        else:
            arrived[entry.id] = _enter(writer, transaction, entry, repo, live.get(entry.id))
    transaction.register(place)
    if isinstance(into, TeamRepo) and not counterpart(place, into.projects()):
        team_readme.list_projects(transaction, into, [*into.projects(), place])
    return arrived


def _for_another(entry: Entry, source: Repo, into: Repo) -> Entry:
    """Bound for no team, with the person's own quotes, and under their name in that repo."""
    if FOR_TEAM in entry.meta:
        entry = entry.with_keys(for_team="")
    if source is into:
        return entry
    whole = quotes.own_receipts(source, entry)
    entry = entry.without_receipts(lambda one: one not in whole).with_receipts(whole, len(whole))
    typed_by = "" if isinstance(source, TeamRepo) else source.record.owner
    is_own = entry.meta.get("by", typed_by) == source.record.owner
    return entry.with_id(entry.id).with_keys(by=into.record.owner) if is_own else entry


def _enter(
    writer: Writer, transaction: Transaction, entry: Entry, source: Repo, copy: Entry | None
) -> Entry:
    """`copy` has its id in this repo, as after a move that was cut short."""
    key, is_team = short_id(entry.id), isinstance(transaction.repo, TeamRepo)
    if copy and not says_the_same(copy, entry.rewritten(writer.local_paths.scrub)):
        raise _refused(
            f"{transaction.repo.root / copy.path} has another version of {key}",
            "Make the two say the same, and move it again.",
        )
    stone = transaction.tombstones.get(entry.id)
    if stone and stone.state == "forgotten" and not copy:
        raise _refused(f"{key} was forgotten there", "Write it anew with `metadocs remember`.")
    if isinstance(source, TeamRepo) and not is_team:
        entry = transaction.put(entry, "move", copy, f"from the team {source.name}")
    else:
        entry = transaction.put(entry, "add", copy, "shared")
    if stone and stone.state == "retired":
        transaction.bury(entry, "restored", "moved back")
    return entry


def _retire(writer: Writer, team: TeamRepo, entries: list[Entry]) -> None:
    """The tombstone tells teammates why it went, and lets them restore it."""

    def change(transaction: Transaction) -> None:
        for entry in entries:
            current = transaction.document(entry.path).entries.get(entry.id)
            if current and current.claim == entry.claim:
                transaction.retire(current, _LEFT_THE_TEAM)

    writer.edit(team, change)


def _refused(cause: str, remedy: str) -> Failure:
    return Failure("move_refused", f"Nothing was moved: {cause}.", remedy)
