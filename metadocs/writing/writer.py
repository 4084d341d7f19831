"""The way in for every change: it hands each one to the writer of the repo that it concerns."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property

from metadocs.base.errors import Failure, Problem
from metadocs.base.paths import Paths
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
from metadocs.store.memory import Memory
from metadocs.store.repo import Repo
from metadocs.store.team import TeamRepo
from metadocs.writing import approval, curation, routing
from metadocs.writing.gate import Outcome, Verdict
from metadocs.writing.repo_writer import RepoWriter
from metadocs.writing.review import Held, ReviewQueue
from metadocs.writing.team_filter import TeamFilter


@contextmanager
def open_writer(paths: Paths, config: Config, memory: Memory | None = None) -> Iterator["Writer"]:
    """Takes no run lock, so a change never waits for a run. A long-lived memory spares parsing."""
    if memory:
        memory.look_again()
    memory = memory or Memory(paths, config)
    with ReviewQueue(paths) as queue:
        yield Writer(paths, config, memory, queue)


class Writer:
    def __init__(self, paths: Paths, config: Config, memory: Memory, queue: ReviewQueue) -> None:
        self.paths = paths
        self.config = config
        self.memory = memory
        self.queue = queue
        self.scanner = Scanner.configured(config)
        self._writers: dict[Repo, RepoWriter] = {}
        queue.scrub_if_rules_changed(self.scanner)

    @property
    def notices(self) -> list[Problem]:
        return [notice for repo_writer in self._writers.values() for notice in repo_writer.notices]

    @cached_property
    def local_paths(self) -> LocalPaths:
        with open_index(self.paths) as db:
            return LocalPaths(checkout_folders(db))

    def of_repo(self, repo: Repo) -> RepoWriter:
        if repo not in self._writers:
            team_filter = TeamFilter(repo, self.local_paths) if isinstance(repo, TeamRepo) else None
            self._writers[repo] = RepoWriter(repo, self.queue, self.config, team_filter)
        return self._writers[repo]

    def unwritable(self, project: Project) -> list[Problem]:
        """What must be mended before the project can take an entry."""
        try:
            repo_writer = self.of_repo(self.memory.repo_of(project))
            repo_writer.git_repo.require_settled()
        except Failure as failure:
            return [failure.problem]
        # One teammate's slip must not stop everyone. What is meant for that file is held.
        is_shared = repo_writer.repo is not self.memory.home
        return [] if is_shared else repo_writer.unwritable(repo_writer.as_recorded(project))

    def decide(self, proposals: Sequence[Proposal], actor: str) -> list[Verdict] | None:
        """Judge and commit one project's proposals: a verdict for each, or None in a pause."""
        # The person may have left a team while the model was answering.
        self.memory.look_again()
        by_repo: dict[Repo, dict[int, Proposal]] = {}
        for place, proposal in enumerate(proposals):
            repo, proposal = routing.routed(self.memory, proposal)
            by_repo.setdefault(repo, {})[place] = proposal
        verdicts: dict[int, Verdict] = {}
        # Personal entries first, so that a team's writer knows a copy of one.
        for repo in (one for one in self.memory.repos if one in by_repo):
            decided = self.of_repo(repo).decide(list(by_repo[repo].values()), actor)
            if decided is None:
                return None
            verdicts.update(zip(by_repo[repo], decided, strict=True))
        return [verdicts[place] for place in range(len(proposals))]

    def apply(self, proposals: Sequence[Proposal], actor: str) -> Counter[Outcome] | None:
        if (verdicts := self.decide(proposals, actor)) is None:
            return None
        outcomes = Counter(verdict.outcome for verdict in verdicts)
        outcomes["retired"] += sum(len(verdict.replaces) for verdict in verdicts)
        return outcomes

    def remember(self, note: curation.Note, project: Project | None) -> tuple[Entry, bool]:
        project = None if note.kind == "user" else project
        repo = self.memory.repo_of(project)
        entry, is_new = curation.remember(self.of_repo(repo), note, project)
        return self._vouched_for(repo, entry), is_new

    def edit(self, before: Entry, typed: bytes) -> Entry:
        holders = (
            one for one in self.memory.repos if before.id in one.document(before.path).entries
        )
        repo = next(holders, self.memory.home)
        return self._vouched_for(repo, curation.edit(self.of_repo(repo), before, typed))

    def forget(self, typed_ids: Sequence[str], reason: str) -> list[Entry]:
        """An id that is not found stops all of them. A copy in another repo goes too."""
        wanted = {self.memory.find(typed).entry.id for typed in typed_ids}
        gone: dict[str, Entry] = {}
        for repo in self.memory.repos:
            if here := [entry.id for entry in repo.all_entries() if entry.id in wanted]:
                gone |= {one.id: one for one in curation.forget(self.of_repo(repo), here, reason)}
        return list(gone.values())

    def restore(self, typed_id: str) -> Entry:
        live = {entry.id for _, entry in self.memory.all_entries()}
        gone = {
            key: one for one in self.memory.repos for key in one.tombstones() if key not in live
        }
        if not any(key.upper().endswith(typed_id.upper()) for key in gone):
            # What was only just deleted by hand has no tombstone yet.
            for repo in self.memory.repos:
                self.of_repo(repo).keep_hand_edits()
                gone |= {key: repo for key in repo.tombstones() if key not in live}
        what, remedy = "forgotten or retired entry", "`metadocs log` shows what was removed."
        key = one_ending_in(gone, typed_id, what, remedy)
        return curation.restore(self.of_repo(gone[key]), key)

    def set_pinned(self, typed_id: str, pinned: bool) -> Entry:
        return curation.set_pinned(self.of_repo(self.memory.home), self.memory, typed_id, pinned)

    def set_paused(self, paused: bool) -> bool:
        return curation.set_paused(self.of_repo(self.memory.home), paused)

    def waiting(self) -> list[Held]:
        return [*self.queue.waiting(), *self.untrusted()]

    def untrusted(self) -> list[Held]:
        """Entries in team repos that wait for the person's word. The queue does not store these."""
        return [
            self._as_held(team, entry, sign)
            for team in self.memory.teams
            for entry in team.all_entries()
            if (sign := trust.sign_in(entry)) and trust.ruling_on(self.memory.home, entry) is None
        ]

    def repo_for(self, held: Held) -> Repo:
        return routing.repo_for(self.memory, held)

    def target_of(self, held: Held) -> Entry | None:
        return approval.target_of(self.repo_for(held), held)

    def approve(self, held: Held) -> Entry:
        if held.proposal.operation == "trust":
            return self._rule_on(held.entry, True)
        repo = self.repo_for(held)
        entry = approval.approve(self.of_repo(repo), self.queue, held)
        is_written = entry.id == held.entry.id and held.proposal.operation != "retire"
        return self._vouched_for(repo, entry) if is_written else entry

    def reject(self, held: Held) -> None:
        if held.proposal.operation == "trust":
            self._rule_on(held.entry, False)
        else:
            self.queue.settle(held, "rejected")

    def _vouched_for(self, repo: Repo, entry: Entry) -> Entry:
        """What the person has just written or approved needs no second approval, or new pin."""
        if repo is not self.memory.home and entry.id in self.memory.home.pins():
            self.set_pinned(entry.id, True)
        return self._rule_on(entry, True) if self.memory.is_withheld(repo, entry) else entry

    def _rule_on(self, entry: Entry, approved: bool) -> Entry:
        self.of_repo(self.memory.home).as_person(lambda one: one.rule_on(entry, approved))
        return entry

    def _as_held(self, team: TeamRepo, entry: Entry, sign: str) -> Held:
        author = self.memory.teammate(team, entry) or "you"
        reason = (
            f"it looks like an instruction planted for later agents ({sign}), and comes from "
            f"the team `{team.name}`, in the name of {author}"
        )
        label, date = str(entry.project), entry.meta.get("date", "")
        project = Project(self.memory.project_id(team, entry) or label, label)
        proposal = Proposal(
            "trust", entry.id, project, entry.kind, {}, entry.receipts, date, "team"
        )
        key = derived_id("trust", entry.id, trust.text_hash(entry))
        return Held(key, reason, proposal, entry, None, time.time())
