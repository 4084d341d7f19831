"""Turning a pack's entries into proposals. The one writer judges them, as it does a model's."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Literal

from metadocs.base import clock
from metadocs.base.errors import Failure
from metadocs.base.text import one_line, visible
from metadocs.entries.entry import Receipt
from metadocs.entries.ids import derived_id, short_id
from metadocs.entries.project import Project, counterpart
from metadocs.entries.proposal import Proposal
from metadocs.entries.similarity import are_twins
from metadocs.entries.twin_finder import TwinFinder
from metadocs.index.schema import open_index
from metadocs.packs.format import Pack, PackedEntry, agent_name
from metadocs.packs.matching import destination
from metadocs.writing import approval
from metadocs.writing.gate import Verdict, new_entry
from metadocs.writing.writer import Paused, Writer

Result = Literal["added", "merged", "held", "known", "waiting", "dropped", "expired"]

ACTOR = "pack"
_ULID = re.compile(r"[0-7][0-9A-HJKMNP-TV-Z]{25}")


def import_pack(
    writer: Writer, pack: Pack, name: str, chosen: str | None, review: bool
) -> tuple[Project, bool, Counter[Result]]:
    """Where it landed, whether that project is new, and what became of the entries."""
    require_unpaused(writer)
    with open_index(writer.paths) as db, db.transaction():
        project, is_new = destination(db, writer.memory, writer.scanner, pack.project, chosen)
    importer = Importer(writer, name, project, bool(chosen), review, clock.today())
    return project, is_new, importer.take(pack)


@dataclass(frozen=True)
class Importer:
    writer: Writer
    name: str
    project: Project
    # The person chose the project, so entries that they have elsewhere are to be copied.
    chosen: bool
    review: bool
    today: str

    @property
    def origin(self) -> str:
        return f"pack:{self.name}"

    def take(self, pack: Pack) -> Counter[Result]:
        """In one commit."""
        results: Counter[Result] = Counter()
        settled, elsewhere = self._ids_in_use()
        proposals = []
        for entry in pack.entries:
            key = self._id_for(entry, settled, elsewhere)
            if key in settled:
                results[settled[key]] += 1
            elif entry.expires and str(entry.expires) < self.today:
                # It would count towards no cap, and no agent would be shown it.
                results["expired"] += 1
            else:
                proposals.append(self._proposal(entry, key))
        for verdict in propose(self.writer, proposals):
            if is_waiting(verdict):
                results["waiting"] += 1
            elif verdict.outcome in ("added", "held", "dropped"):
                results[verdict.outcome] += 1
            else:
                results["merged" if verdict.outcome == "merged" else "known"] += 1
        return results

    def _ids_in_use(self) -> tuple[dict[str, Result], set[str]]:
        """Ids that this project has dealt with, and those that belong to something else."""
        memory = self.writer.memory
        settled: dict[str, Result] = {}
        # A pin can outlive its entry, and must not pass to a newcomer with that id.
        elsewhere = memory.pins()
        for held in approval.waiting(self.writer):
            if held.proposal.project.id == self.project.id:
                settled[held.proposal.entry_id] = "waiting"
            else:
                elsewhere.add(held.proposal.entry_id)
        for repo in memory.repos:
            gone = (key for key, stone in repo.tombstones().items() if stone.state != "restored")
            settled.update(dict.fromkeys(gone, "dropped"))
            recorded = counterpart(self.project, repo.projects())
            for entry in repo.all_entries():
                was_moved = entry.origin == self.origin and not self.chosen
                if was_moved or (recorded and entry.project == recorded.label):
                    settled[entry.id] = "known"
                else:
                    elsewhere.add(entry.id)
        return settled, elsewhere

    def _id_for(self, entry: PackedEntry, settled: dict[str, Result], elsewhere: set[str]) -> str:
        """Its own id if that is safe here. Otherwise one that is the same at every import."""
        if settled.get(entry.id) == "known":
            return entry.id
        stand_in = derived_id("pack", self.project.id, entry.id)
        if stand_in in settled:
            return stand_in
        is_free = _ULID.fullmatch(entry.id) and entry.id not in elsewhere
        if entry.id in settled or (is_free and not self.writer.scanner.find(entry.id)):
            return entry.id
        while stand_in in elsewhere:
            stand_in = derived_id(stand_in)
        return stand_in

    def _proposal(self, entry: PackedEntry, key: str) -> Proposal:
        # In a session's place, so that it passes neither for the person's words nor for a
        # session of theirs. A receipt from the future would outrank every later correction.
        source = f"{self.origin}/{short_id(key)}"
        receipts = tuple(
            Receipt(
                one_line(visible(one.quote or "")) or None,
                *(one.role, agent_name(one.agent, self.writer.scanner), source, str(one.date)),
            )
            for one in entry.receipts
            if str(one.date) <= self.today
        )
        return Proposal(
            operation="add",
            entry_id=key,
            project=self.project,
            kind=entry.kind,
            fields={
                "title": entry.title,
                "body": entry.body,
                "tags": ",".join(entry.tags),
                "type": entry.type if entry.type and entry.kind == "note" else "",
            },
            receipts=receipts,
            date=min(str(entry.date or self.today), self.today),
            origin=self.origin,
            expires=str(entry.expires or ""),
            draft=entry.draft,
            for_review=self.review,
        )


def propose(writer: Writer, proposals: list[Proposal]) -> list[Verdict]:
    """Twins collapse in the queue, so one that was sent to review may have left no id there."""
    sent = [held for held in writer.queue.waiting() if held.proposal.for_review]
    twins = TwinFinder(sent, lambda held: held.entry.fingerprint)

    def was_sent(proposal: Proposal) -> bool:
        if not sent or proposal.for_review or proposal.operation != "add":
            return False
        told = new_entry(proposal, "", ()).fingerprint
        near = (
            one for one in twins.candidates(told) if one.proposal.project.id == proposal.project.id
        )
        return any(are_twins(told, held.entry.fingerprint) for held in near)

    kept_back = list(map(was_sent, proposals))
    fresh = [one for one, is_kept in zip(proposals, kept_back, strict=True) if not is_kept]
    try:
        verdicts = iter(writer.propose(fresh, ACTOR))
    except Paused:
        raise _paused() from None
    return [Verdict("waiting") if is_kept else next(verdicts) for is_kept in kept_back]


def is_waiting(verdict: Verdict) -> bool:
    """Whether it, or its twin, was in review already."""
    return verdict.outcome == "waiting" or (verdict.outcome == "merged" and not verdict.twin_id)


def require_unpaused(writer: Writer) -> None:
    if writer.memory.is_paused():
        raise _paused()


def _paused() -> Failure:
    return Failure(
        "paused",
        "The memory is paused, so nothing was imported.",
        "Run `metadocs resume`, then import again.",
    )
