"""Moving a project's entries from the home repo to a team's.

They are written to the new place before they leave the old, so a crash loses none, and the
command can be repeated.
"""

from metadocs.base.errors import Failure
from metadocs.entries.entry import Entry
from metadocs.entries.injection import looks_planted
from metadocs.entries.project import Project
from metadocs.entries.relabelling import moved_entry
from metadocs.entries.similarity import are_twins
from metadocs.store.team import TeamRepo
from metadocs.sync.merge.fields import with_evidence_of
from metadocs.writing import team_readme
from metadocs.writing.routing import FOR_TEAM
from metadocs.writing.transaction import Transaction
from metadocs.writing.unmerged import Bound
from metadocs.writing.withdrawing import Withdrawn, mark_for_team, says_the_same, withdraw
from metadocs.writing.writer import Writer


def private_entries(writer: Writer, project: Project) -> list[Entry]:
    """The project's entries in the home repo. Raises if a file must be mended first."""
    home = writer.memory.home
    if problems := writer.unwritable(project, home):
        raise Failure.of(problems[0])
    return home.entries_of(home.as_recorded(project, writer.scanner).label)


def move_out(writer: Writer, team: TeamRepo, shown: dict[Project, list[Entry]]) -> int:
    """Share the entries that the preview showed, and no others. Returns how many went."""

    def publish(transaction: Transaction) -> list[Withdrawn]:
        gone: list[Withdrawn] = []
        recorded = list(team.projects())
        for project, entries in shown.items():
            place = team.as_recorded(project, writer.scanner, also=recorded)
            recorded = [*(one for one in recorded if one.id != place.id), place]
            transaction.register(place)
            theirs = {one.id: one for one in team.entries_of(place.label)}
            published = ((one, _publish(transaction, one, place, theirs, team)) for one in entries)
            gone += [(one, there) for one, there in published if there]
        team_readme.list_projects(transaction, team, recorded)
        transaction.note("share", None)
        return gone

    gone = writer.edit(team, publish)
    withdraw(writer, gone, vouch=True)
    return len(gone)


def settle(writer: Writer, bound: Bound, twin_id: str | None) -> None:
    """End an entry's wait. It leaves home if the team has it now, and else stays private."""
    project, team, entry = bound
    theirs = {one.id: one for repo, one in writer.memory.entries_of(project) if repo is team}
    there = theirs.get(entry.id)
    if there and says_the_same(there, entry.rewritten(writer.local_paths.scrub)):
        withdraw(writer, [(entry, there)], vouch=True)
    elif twin_id in theirs and entry.id not in team.home.pins():
        withdraw(writer, [(entry, theirs[twin_id])], vouch=False)
    else:
        mark_for_team(writer, [entry], "")


def _publish(
    transaction: Transaction, entry: Entry, place: Project, theirs: dict[str, Entry], team: TeamRepo
) -> Entry | None:
    """What stands for the entry in the team repo. None if it stays private."""
    by = entry.meta.get("by", team.home.record.owner)
    signed = moved_entry(entry, place.label).with_keys(
        by=team.record.owner if by == team.home.record.owner else by
    )
    shared = transaction.fitted(signed.with_keys(for_team="") if FOR_TEAM in entry.meta else signed)
    if there := theirs.get(entry.id):
        return there if says_the_same(there, shared) else None
    if entry.id in transaction.tombstones:
        return None
    twins = (one for one in theirs.values() if are_twins(shared.fingerprint, one.fingerprint))
    twin = next((one for one in twins if not one.is_draft and not looks_planted(one)), None)
    if twin and not entry.is_the_persons and entry.id not in team.home.pins():
        theirs[twin.id] = with_evidence_of(twin, shared)
        transaction.put(theirs[twin.id], "confirm")
        return twin
    return transaction.put(shared, "add", reason="shared")
