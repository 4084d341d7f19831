"""Bringing a project's entries into step with the notes of a file or folder, through the writer."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePath
from typing import Literal

from metadocs.base import clock
from metadocs.entries.entry import Entry
from metadocs.entries.project import Project
from metadocs.entries.proposal import Proposal, secret_hold
from metadocs.entries.records import Tombstone
from metadocs.packs.importing import Result, is_waiting, propose
from metadocs.packs.markdown.files import SourcePaths, is_within
from metadocs.packs.markdown.notes import SourceNote
from metadocs.packs.markdown.pairing import Earlier, ImportIds, pair_up
from metadocs.writing.gate import Verdict
from metadocs.writing.writer import Writer

NoteResult = Literal[Result, "updated", "moved", "retired", "kept", "not_in_force"]

# Starts the reason of each retirement, by which a note that comes back is let in again.
_SOURCE_IS = "its source is "


@dataclass
class Imported:
    """What became of the notes that were for one project."""

    # None for personal notes that came with no project.
    project: Project | None
    counts: Counter[NoteResult] = field(default_factory=Counter)
    # The sources of records that do not hold, each with the word for why.
    not_in_force: list[tuple[str, str]] = field(default_factory=list)
    shortened: list[str] = field(default_factory=list)
    # The team that the project's entries go to.
    team: str = ""
    is_new: bool = False


@dataclass(frozen=True)
class NoteImporter:
    writer: Writer
    name: str
    project: Project
    ids: ImportIds
    paths: SourcePaths
    # What was read, as entries keep a path. Only what came from within it can be missing.
    root: str
    # Whether to hold each note for review, whatever the gate makes of it.
    is_for_review: bool
    # Of a source: the day of its last commit, and the day on which it was last saved.
    committed_on: Callable[[str], str]
    saved_on: Callable[[str], str]

    def take(
        self, notes: Sequence[SourceNote], unplaced: Sequence[SourceNote]
    ) -> Counter[NoteResult]:
        """In one commit a project. `unplaced` notes go nowhere this time, but are not gone."""
        memory, prefixes = self.writer.memory, self.ids.prefixes
        live = {entry.id: entry for _, entry in memory.all_entries()}
        stones = {key: one for repo in memory.repos for key, one in repo.tombstones().items()}
        entries = self._candidates(live, {note.source for note in notes})
        removed = [
            stone
            for key, stone in stones.items()
            if key.startswith(prefixes)
            and key not in live
            and not stone.reason.startswith(_SOURCE_IS)
        ]
        paired = pair_up(notes, self.ids, entries, removed)
        taken = {*live, *stones, *memory.pins()}
        planned: list[Proposal | NoteResult] = []
        for note, earlier in zip(notes, paired, strict=True):
            planned.append(step := self._step(note, earlier, taken, stones))
            if isinstance(step, Proposal):
                taken.add(step.entry_id)
        still_there = {(note.source, note.title) for note in unplaced}
        for entry in self._without_a_note(entries, notes, paired):
            if (entry.meta["source"], entry.title) in still_there:
                continue
            # Dialogue has since borne it out, so it no longer rests on the file alone.
            stands_alone = entry.receipts or entry.origin == "distiller"
            planned.append("kept" if stands_alone else self._retirement(entry, "gone", stones))
        return self._carry_out(planned)

    def _candidates(self, live: dict[str, Entry], sources: set[str]) -> list[Entry]:
        """This import's entries, less those whose file is still there, outside what was read."""
        here = {entry.id for _, entry in self.writer.memory.entries_of(self.project)}
        origin, prefixes = f"pack:{self.name}", self.ids.prefixes
        return [
            entry
            for key, entry in live.items()
            if (source := entry.meta.get("source"))
            if key.startswith(prefixes) or (key in here and entry.origin == origin)
            if not key.startswith(self.ids.others_prefixes)
            if source in sources or is_within(source, self.root) or not self.paths.exists(source)
        ]

    def _without_a_note(
        self,
        entries: Sequence[Entry],
        notes: Sequence[SourceNote],
        paired: Sequence[Earlier | None],
    ) -> list[Entry]:
        """Within what was read, or in a folder whose other files have moved into it."""
        found = {one.id for one in paired if one}
        left = {
            PurePath(one.meta["source"]).parent
            for one in paired
            if isinstance(one, Entry) and not is_within(one.meta["source"], self.root)
        }
        has_moved = self.root not in {note.source for note in notes}
        owner = self.writer.memory.home.record.owner
        return [
            entry
            for entry in entries
            if entry.id not in found and entry.id.startswith(self.ids.prefixes)
            if is_within(source := entry.meta["source"], self.root)
            or (has_moved and PurePath(source).parent in left)
            # A teammate's `~/notes` is another folder.
            if entry.meta.get("by") == owner or not source.startswith(("/", "~/"))
        ]

    def _step(
        self,
        note: SourceNote,
        earlier: Earlier | None,
        taken: set[str],
        stones: dict[str, Tombstone],
    ) -> Proposal | NoteResult:
        if note.not_in_force and isinstance(earlier, Entry):
            return self._retirement(earlier, note.not_in_force, stones)
        if note.not_in_force:
            return "not_in_force"
        if isinstance(earlier, Tombstone):
            return "dropped"
        today = clock.today()
        proposal = Proposal(
            *("add", "", self.project, note.kind, note.fields, (), today, f"pack:{self.name}"),
            source_keys={"source": note.source, "source_sum": note.text_sum},
            for_review=self.is_for_review,
            hold=secret_hold(note.secret) if note.secret else None,
        )
        if not earlier:
            day = note.day or self.committed_on(note.source) or self.saved_on(note.source)
            return replace(proposal, entry_id=self.ids.of(note, taken), date=min(day, today))
        proposal = replace(proposal, operation="update", entry_id=earlier.id, kind=earlier.kind)
        if earlier.meta.get("source_sum") != note.text_sum:
            day = min(self.saved_on(note.source), today)
            return replace(proposal, date=day, expires=earlier.meta.get("expires", ""))
        if earlier.meta["source"] == note.source or self._is_a_teammates(earlier):
            return "known"
        return replace(proposal, fields={})

    def _retirement(
        self, entry: Entry, state: str, stones: dict[str, Tombstone]
    ) -> Proposal | NoteResult:
        if entry.id in stones:
            # The person has restored it.
            return "kept"
        return Proposal(
            *("retire", entry.id, self.project, entry.kind, {"reason": _SOURCE_IS + state}, ()),
            date=clock.today(),
            origin=f"pack:{self.name}",
            source_keys={"source": entry.meta["source"]},
            for_review=self.is_for_review,
        )

    def _is_a_teammates(self, entry: Entry) -> bool:
        return entry.meta.get("by", "") not in ("", self.writer.memory.home.record.owner)

    def _carry_out(self, planned: Sequence[Proposal | NoteResult]) -> Counter[NoteResult]:
        counts = Counter(step for step in planned if not isinstance(step, Proposal))
        proposals = {_about(step): step for step in planned if isinstance(step, Proposal)}
        for held in self.writer.queue.waiting():
            source = held.proposal.source_keys.get("source")
            if not source or not held.proposal.entry_id.startswith(self.ids.prefixes):
                continue
            if _about(held.proposal) in proposals and not self._is_outdated(held.target_claim):
                del proposals[_about(held.proposal)]
                counts["waiting"] += 1
            elif is_within(source, self.root) or not self.paths.exists(source):
                # Approving it would write what the file no longer says.
                self.writer.queue.remove(held)
        for steps in self._by_project(proposals.values()):
            counts.update(map(_result, steps, propose(self.writer, steps)))
        return counts

    def _by_project(self, proposals: Iterable[Proposal]) -> Iterable[list[Proposal]]:
        """The person may have moved an entry, and its changes follow it there."""
        memory = self.writer.memory
        others = {one.id: one for one in memory.projects() if one.id != self.project.id}
        ids = {repo: memory.project_ids(repo) for repo in memory.repos}
        moved = {
            entry.id: others[key]
            for repo, entry in memory.all_entries()
            if (key := ids[repo].get(entry.project, "")) in others
        }
        groups = defaultdict(list)
        for proposal in proposals:
            project = moved.get(proposal.entry_id, self.project)
            groups[project.id].append(replace(proposal, project=project))
        return groups.values()

    def _is_outdated(self, claim: str | None) -> bool:
        """Whether the entry that a held change was for has changed since."""
        return bool(claim) and all(
            one.claim != claim for _, one in self.writer.memory.all_entries()
        )


def _about(proposal: Proposal) -> tuple[str, ...]:
    return proposal.operation, proposal.entry_id, *sorted(proposal.source_keys.values())


def _result(proposal: Proposal, verdict: Verdict) -> NoteResult:
    if is_waiting(verdict):
        return "waiting"
    match verdict.outcome:
        case "updated":
            return "updated" if proposal.fields else "moved"
        case "dropped":
            return "dropped" if proposal.operation == "add" else "kept"
        case "added" | "held" | "retired" | "merged" as outcome:
            return outcome
    return "known"
