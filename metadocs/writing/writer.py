"""The way in for every change: it hands each one to the writer of the repo that it concerns."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property

from metadocs.base.errors import Failure, Problem
from metadocs.base.paths import Home
from metadocs.config import Config
from metadocs.entries.entry import Entry
from metadocs.entries.ids import derived_id, one_ending_in
from metadocs.entries.local_paths import LocalPaths
from metadocs.entries.project import Project
from metadocs.entries.proposal import Proposal
from metadocs.index.schema import open_index
from metadocs.projects.registry import checkout_folders
from metadocs.scanner import Scanner
from metadocs.store import trust
from metadocs.store.memory import Shelf
from metadocs.store.repo import Memory
from metadocs.store.team import TeamMemory
from metadocs.writing import approval, curation, routing
from metadocs.writing.gate import Outcome, Verdict
from metadocs.writing.repo_writer import Writer
from metadocs.writing.review import Held, ReviewQueue
from metadocs.writing.team_filter import Outward


@contextmanager
def open_desk(home: Home, config: Config, shelf: Shelf | None = None) -> Iterator["Desk"]:
    """Takes no run lock, so a change never waits for a run. A long-lived shelf spares parsing."""
    if shelf:
        shelf.look_again()
    shelf = shelf or Shelf(home, config)
    with ReviewQueue(home) as queue:
        yield Desk(home, config, shelf, queue)


class Desk:
    def __init__(self, home: Home, config: Config, shelf: Shelf, queue: ReviewQueue) -> None:
        self.home = home
        self.config = config
        self.shelf = shelf
        self.queue = queue
        self.scanner = Scanner.configured(config)
        self._writers: dict[Memory, Writer] = {}
        queue.scrub_if_rules_changed(self.scanner)

    @property
    def notices(self) -> list[Problem]:
        return [notice for writer in self._writers.values() for notice in writer.notices]

    @cached_property
    def local_paths(self) -> LocalPaths:
        with open_index(self.home) as db:
            return LocalPaths(checkout_folders(db))

    def writer(self, memory: Memory) -> Writer:
        if memory not in self._writers:
            outward = Outward(memory, self.local_paths) if isinstance(memory, TeamMemory) else None
            self._writers[memory] = Writer(memory, self.queue, self.config, outward)
        return self._writers[memory]

    def unwritable(self, project: Project) -> list[Problem]:
        """What must be mended before the project can take an entry."""
        try:
            writer = self.writer(self.shelf.memory_of(project))
            writer.repo.require_settled()
        except Failure as failure:
            return [failure.problem]
        # One teammate's slip must not stop everyone. What is meant for that file is held.
        is_shared = writer.memory is not self.shelf.home
        return [] if is_shared else writer.unwritable(writer.as_recorded(project))

    def decide(self, proposals: Sequence[Proposal], actor: str) -> list[Verdict] | None:
        """Judge and commit one project's proposals: a verdict for each, or None in a pause."""
        # The person may have left a team while the model was answering.
        self.shelf.look_again()
        by_memory: dict[Memory, dict[int, Proposal]] = {}
        for place, proposal in enumerate(proposals):
            memory, proposal = routing.routed(self.shelf, proposal)
            by_memory.setdefault(memory, {})[place] = proposal
        verdicts: dict[int, Verdict] = {}
        # Personal entries first, so that a team's writer knows a copy of one.
        for memory in (one for one in self.shelf.memories if one in by_memory):
            decided = self.writer(memory).decide(list(by_memory[memory].values()), actor)
            if decided is None:
                return None
            verdicts.update(zip(by_memory[memory], decided, strict=True))
        return [verdicts[place] for place in range(len(proposals))]

    def apply(self, proposals: Sequence[Proposal], actor: str) -> Counter[Outcome] | None:
        if (verdicts := self.decide(proposals, actor)) is None:
            return None
        outcomes = Counter(verdict.outcome for verdict in verdicts)
        outcomes["retired"] += sum(len(verdict.replaces) for verdict in verdicts)
        return outcomes

    def remember(self, note: curation.Note, project: Project | None) -> tuple[Entry, bool]:
        project = None if note.kind == "user" else project
        memory = self.shelf.memory_of(project)
        entry, is_new = curation.remember(self.writer(memory), note, project)
        return self._vouched_for(memory, entry), is_new

    def edit(self, before: Entry, typed: bytes) -> Entry:
        holders = (
            one for one in self.shelf.memories if before.id in one.document(before.path).entries
        )
        memory = next(holders, self.shelf.home)
        return self._vouched_for(memory, curation.edit(self.writer(memory), before, typed))

    def forget(self, typed_ids: Sequence[str], reason: str) -> list[Entry]:
        """An id that is not found stops all of them. A copy in another repo goes too."""
        wanted = {self.shelf.find(typed).entry.id for typed in typed_ids}
        gone: dict[str, Entry] = {}
        for memory in self.shelf.memories:
            if here := [entry.id for entry in memory.all_entries() if entry.id in wanted]:
                gone |= {one.id: one for one in curation.forget(self.writer(memory), here, reason)}
        return list(gone.values())

    def restore(self, typed_id: str) -> Entry:
        live = {entry.id for _, entry in self.shelf.all_entries()}
        gone = {
            key: one for one in self.shelf.memories for key in one.tombstones() if key not in live
        }
        if not any(key.upper().endswith(typed_id.upper()) for key in gone):
            # What was only just deleted by hand has no tombstone yet.
            for memory in self.shelf.memories:
                self.writer(memory).keep_hand_edits()
                gone |= {key: memory for key in memory.tombstones() if key not in live}
        what, remedy = "forgotten or retired entry", "`metadocs log` shows what was removed."
        key = one_ending_in(gone, typed_id, what, remedy)
        return curation.restore(self.writer(gone[key]), key)

    def set_pinned(self, typed_id: str, pinned: bool) -> Entry:
        return curation.set_pinned(self.writer(self.shelf.home), self.shelf, typed_id, pinned)

    def set_paused(self, paused: bool) -> bool:
        return curation.set_paused(self.writer(self.shelf.home), paused)

    def waiting(self) -> list[Held]:
        return [*self.queue.waiting(), *self.untrusted()]

    def untrusted(self) -> list[Held]:
        """Entries in team repos that wait for the person's word. The queue does not store these."""
        return [
            self._as_held(team, entry, sign)
            for team in self.shelf.teams
            for entry in team.all_entries()
            if (sign := trust.sign_in(entry)) and trust.ruling_on(self.shelf.home, entry) is None
        ]

    def memory_for(self, held: Held) -> Memory:
        return routing.memory_for(self.shelf, held)

    def target_of(self, held: Held) -> Entry | None:
        return approval.target_of(self.memory_for(held), held)

    def approve(self, held: Held) -> Entry:
        if held.proposal.operation == "trust":
            return self._rule_on(held.entry, True)
        memory = self.memory_for(held)
        entry = approval.approve(self.writer(memory), self.queue, held)
        is_written = entry.id == held.entry.id and held.proposal.operation != "retire"
        return self._vouched_for(memory, entry) if is_written else entry

    def reject(self, held: Held) -> None:
        if held.proposal.operation == "trust":
            self._rule_on(held.entry, False)
        else:
            self.queue.settle(held, "rejected")

    def _vouched_for(self, memory: Memory, entry: Entry) -> Entry:
        """What the person has just written or approved needs no second approval, or new pin."""
        if memory is not self.shelf.home and entry.id in self.shelf.home.pins():
            self.set_pinned(entry.id, True)
        return self._rule_on(entry, True) if self.shelf.is_withheld(memory, entry) else entry

    def _rule_on(self, entry: Entry, approved: bool) -> Entry:
        self.writer(self.shelf.home).as_person(lambda one: one.rule_on(entry, approved))
        return entry

    def _as_held(self, team: TeamMemory, entry: Entry, sign: str) -> Held:
        author = self.shelf.teammate(team, entry) or "you"
        reason = (
            f"it looks like an instruction planted for later agents ({sign}), and comes from "
            f"the team `{team.name}`, in the name of {author}"
        )
        label, date = str(entry.project), entry.meta.get("date", "")
        project = Project(self.shelf.project_id(team, entry) or label, label)
        proposal = Proposal(
            "trust", entry.id, project, entry.kind, {}, entry.receipts, date, "team"
        )
        key = derived_id("trust", entry.id, trust.text_hash(entry))
        return Held(key, reason, proposal, entry, None, time.time())
