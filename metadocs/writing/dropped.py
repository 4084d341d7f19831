"""What was dropped in the last days, for any reason, and taking it after all.

`listed`, `find` and `take` are all that a front end needs.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from metadocs.base.errors import Failure
from metadocs.entries.drop import Drop, DropCode
from metadocs.entries.entry import Entry
from metadocs.entries.ids import one_ending_in, short_id
from metadocs.entries.injection import planted_instruction
from metadocs.entries.joining import joined
from metadocs.store.memory import Located
from metadocs.writing import approval, routing
from metadocs.writing.drop_record import forgotten_in, unless_forgotten
from metadocs.writing.gate import changed_entry
from metadocs.writing.review import Held
from metadocs.writing.writer import Writer

_RESTORE = "`metadocs restore ID` brings back an entry that was removed."


@dataclass(frozen=True)
class Dropped:
    # As it would be written now. Its `time` is that of the drop, and its `id` is the one to take.
    held: Held
    drop: Drop
    # What else is wrong with it, for the person to know before they take it.
    flaw: str = ""
    # Why it cannot be taken as things are.
    obstacle: str = ""

    @property
    def has_text(self) -> bool:
        return self.drop.code is not DropCode.FORGOTTEN

    @property
    def version(self) -> str:
        """Differs once an entry that it would change, or take in, says something else."""
        return f"{self.held.target_claim or ''}{self.held.proposal.absorbed_claim}"

    @property
    def title(self) -> str:
        return self.held.entry.title or self.held.proposal.fields.get("title", "")

    @property
    def text(self) -> str:
        """For a change to an entry that is gone, only the fields that it would have changed."""
        proposal, entry = self.held.proposal, self.held.entry
        if proposal.operation == "retire":
            return proposal.fields.get("reason", "")
        return entry.body or "\n".join(f"{name}: {one}" for name, one in proposal.fields.items())


def listed(writer: Writer) -> list[Dropped]:
    """Oldest first."""
    return _as_they_stand(writer, writer.queue.dropped())


def find(writer: Writer, typed_id: str) -> Dropped:
    stored = {one.id: one for one in writer.queue.dropped()}
    remedy = "`metadocs review --dropped` shows the ids."
    key = one_ending_in(stored, typed_id, "dropped operation", remedy)
    return _as_they_stand(writer, [stored[key]])[0]


def take(writer: Writer, dropped: Dropped) -> Entry:
    """Write it as it was listed. Returns that entry, or the twin that it merged into."""
    held = dropped.held
    if dropped.obstacle:
        apart = dropped.drop.code is DropCode.UNMERGEABLE
        remedy = "Edit one of the entries, and forget the other." if apart else _RESTORE
        raise Failure(
            "not_takeable", f"{short_id(held.id)} cannot be taken: {dropped.obstacle}.", remedy
        )
    entry = approval.approve(writer, held)
    writer.queue.remove(held)
    return entry


def _as_they_stand(writer: Writer, stored: list[Held]) -> list[Dropped]:
    live = {one.entry.id: one for one in writer.memory.all_entries()} if stored else {}
    stones = forgotten_in(writer.memory)
    return [_as_it_stands(writer, unless_forgotten(one, stones), live) for one in stored]


def _as_it_stands(writer: Writer, held: Held, live: Mapping[str, Located]) -> Dropped:
    proposal = held.proposal
    drop = proposal.drop or Drop(DropCode.ARCHIVED, held.reason)
    if drop.code is DropCode.FORGOTTEN:
        return Dropped(held, drop, obstacle=f"{drop.text}, so its text was not kept")
    sign = planted_instruction(proposal.text)
    flaws = [
        proposal.hold and proposal.hold.text not in drop.text and proposal.hold.text,
        sign and sign not in drop.text and f"it looks like a planted instruction ({sign})",
    ]
    flaw = ", and ".join(one for one in flaws if one)
    held = replace(held, proposal=replace(proposal, drop=None))
    if proposal.operation == "add":
        return Dropped(_for_its_repo(writer, held), drop, flaw)
    target, absorbed = live.get(proposal.entry_id), live.get(proposal.absorbed_id)
    if not target or (proposal.absorbed_id and not absorbed):
        missing = proposal.absorbed_id if target else proposal.entry_id
        return Dropped(held, drop, flaw, f"the entry {short_id(missing)} is gone")
    if absorbed and (absorbed.repo, absorbed.entry.project) != (target.repo, target.entry.project):
        apart = replace(drop, code=DropCode.UNMERGEABLE)
        return Dropped(held, apart, flaw, "only two entries of one project and repo can be merged")
    return Dropped(_on_top_of(writer, held, target, absorbed), drop, flaw)


def _for_its_repo(writer: Writer, held: Held) -> Held:
    """The project may have been shared since, or its team left."""
    held = approval.as_it_would_go(writer, held)
    if held.proposal.origin == "person":
        return held
    owner = routing.repo_for(writer.memory, held).record.owner
    return replace(held, entry=held.entry.with_keys(by=owner))


def _on_top_of(writer: Writer, held: Held, target: Located, absorbed: Located | None) -> Held:
    """The entry may have changed since the drop, and those changes stay."""
    proposal, entry = held.proposal, target.entry
    if proposal.origin == "person":
        entry = held.entry
    elif proposal.operation != "retire" and proposal.fields:
        project = target.repo.as_recorded(proposal.project, writer.scanner)
        entry = changed_entry(replace(proposal, project=project), entry, writer.config.topics)
    if absorbed:
        entry = joined(entry, absorbed.entry, proposal.receipts)
        proposal = replace(proposal, absorbed_claim=absorbed.entry.claim)
    return replace(held, proposal=proposal, entry=entry, target_claim=target.entry.claim)
