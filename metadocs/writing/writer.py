"""The one writer. Every change to a repo of the memory goes through it.

There are three ways in: `propose` for models, agents and packs, `edit` for the person, and `merge`
for what git brings. Each takes the repo's lock, and ends with the same after-commit step.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property

from metadocs.base.errors import Failure, Problem, collect_failures
from metadocs.base.paths import Paths
from metadocs.config import Config
from metadocs.entries.local_paths import LocalPaths
from metadocs.entries.project import Project
from metadocs.entries.proposal import Proposal
from metadocs.index.schema import open_index
from metadocs.projects.registry import checkout_folders
from metadocs.scanner import Scanner
from metadocs.store.memory import Memory
from metadocs.store.repo import Repo
from metadocs.store.team import TeamRepo
from metadocs.writing import routing
from metadocs.writing.committer import Committer
from metadocs.writing.drop_record import clear_out
from metadocs.writing.gate import Verdict
from metadocs.writing.held_following import follow_places, where_its_entry_is
from metadocs.writing.repo_writer import Paused, RepoWriter, Result
from metadocs.writing.review import UNMERGED, ReviewQueue
from metadocs.writing.spare_keeper import SpareKeeper
from metadocs.writing.survey import Survey
from metadocs.writing.team_filter import TeamFilter
from metadocs.writing.transaction import Transaction
from metadocs.writing.unmerged import Unmerged

__all__ = ["Committer", "Paused", "Writer"]


class Writer:
    def __init__(
        self,
        paths: Paths,
        config: Config,
        memory: Memory,
        queue: ReviewQueue,
        refresh_copies: Callable[[], list[Problem]],
    ) -> None:
        """`refresh_copies` updates what is kept of the memory outside its repos."""
        self.paths = paths
        self.config = config
        self.memory = memory
        self.queue = queue
        self.scanner = Scanner.configured(config)
        self._refresh_copies = refresh_copies
        self._stale_copies: list[Problem] = []
        self._failures: list[Problem] = []
        self._spares: dict[Repo, SpareKeeper] = {}
        self._writers: dict[Repo, RepoWriter] = {}
        queue.scrub_if_rules_changed(self.scanner)

    def propose(self, proposals: Sequence[Proposal], actor: str) -> list[Verdict]:
        """Judge and commit one project's proposals. Safe to repeat after a crash. Raises Paused."""
        # The person may have left a team while the model was answering.
        self.memory.look_again()
        unmerged = self.unmerged()
        triaged = [unmerged.triage(proposal) for proposal in proposals]
        self._failures += unmerged.failures
        if waiting := [(proposal, target) for proposal, target in triaged if target]:
            if self.memory.is_paused():
                raise Paused
            self.queue.wait_for_work(waiting, self.scanner)
        ready = [proposal for proposal, target in triaged if not target]
        verdicts = iter(self._judge(ready, actor))
        return [
            Verdict("waiting", reason=UNMERGED.text) if target else next(verdicts)
            for _, target in triaged
        ]

    def propose_landed(self, proposal: Proposal, actor: str, team: Repo | None = None) -> Verdict:
        """As `propose`, for what has waited. With a team, it is an entry that moves there."""
        self.memory.look_again()
        proposal = where_its_entry_is(self.memory, replace(proposal, for_team=""))
        return self._judge([proposal], actor, team)[0]

    def unmerged(self) -> Unmerged:
        return Unmerged(self.paths, self.memory, self.queue)

    def _judge(
        self, proposals: Sequence[Proposal], actor: str, into: Repo | None = None
    ) -> list[Verdict]:
        by_repo: dict[Repo, dict[int, Proposal]] = {}
        for place, proposal in enumerate(proposals):
            repo, proposal = (into, proposal) if into else routing.routed(self.memory, proposal)
            by_repo.setdefault(repo, {})[place] = proposal
        verdicts: dict[int, Verdict] = {}
        # Personal entries first, so that a team's writer knows a copy of one.
        for repo in self.memory.repos:
            if here := by_repo.get(repo):
                with self._changing(repo) as one:
                    decided = one.propose(list(here.values()), actor)
                verdicts.update(zip(here, decided, strict=True))
                # Had the person just switched branch, the dialogue must not count as done.
                one.git_repo.require_own_branch()
        return [verdicts[place] for place in range(len(proposals))]

    def edit(
        self, repo: Repo, change: Callable[[Transaction], Result], actor: str = "person"
    ) -> Result:
        """Commit what the person asks for. Nothing is held, but a secret is refused."""
        with self._changing(repo) as one:
            return one.edit(change, actor)

    def merge(
        self, repo: Repo, change: Callable[[Committer], Result], even_mid_merge: bool = False
    ) -> Result:
        """Take in what git has brought, whose entries passed the gate where they were written."""
        with self._changing(repo) as one, one.committer.locked(even_mid_merge):
            return change(one.committer)

    def keep_hand_edits(self, repo: Repo) -> dict[str, Problem]:
        """Commit what the person has changed. Returns the files that must be mended first."""
        with self._changing(repo) as one:
            return one.keep_hand_edits()

    def update_front_pages(self, repo: Repo) -> None:
        if self._of(repo).front_pages.may_be_outdated():
            with self._changing(repo) as one:
                one.update_front_pages()

    def keep_renamed_folders(self) -> None:
        """Before a project is looked up by name, since it may have a new one."""
        for repo in self.memory.repos:
            if self._of(repo).hand_edits.renamed_folders():
                self.keep_hand_edits(repo)

    def refile_sessions(self) -> None:
        """Have sessions follow a rename or a merge at once. The next run would do it too."""
        with collect_failures(self._failures), self.memory.registry(self.scanner):
            pass

    def spare_of(self, repo: Repo) -> SpareKeeper:
        if repo not in self._spares:
            one = self._of(repo)
            keeper = SpareKeeper(self.paths, repo, one.git_repo, one.checks, self.scanner)
            self._spares[repo] = keeper
        return self._spares[repo]

    def has_gone_back(self) -> bool:
        """Whether the home repo lacks commits that its spare copy has been through."""
        with self._even_without_spare():
            return self.spare_of(self.memory.home).is_ahead()
        return False

    @contextmanager
    def _changing(self, repo: Repo) -> Iterator[RepoWriter]:
        spare = self.spare_of(repo)
        with self._even_without_spare():
            spare.follow()
        yield (one := self._of(repo))
        if one.has_renamed:
            one.has_renamed = False
            self.refile_sessions()
        # The commit stands, and the next change copies it.
        with collect_failures(self._failures):
            spare.follow()
        self._after_commit()

    @contextmanager
    def _even_without_spare(self) -> Iterator[None]:
        """A spare copy that cannot be used is reported, and keeps nothing from the repo itself."""
        try:
            yield
        except Failure as failure:
            if not failure.problem.code.startswith("database_"):
                raise
            self._failures.append(failure.problem)

    def _after_commit(self) -> None:
        """It goes by the memory as it is, so it also catches up with a crash or a `git pull`."""
        self.queue.follow_targets(self.memory.are_live)
        follow_places(self.queue, self.memory)
        clear_out(self.queue, self.memory)
        self._stale_copies = self._refresh_copies()

    @property
    def notices(self) -> list[Problem]:
        found = [notice for one in self._writers.values() for notice in one.notices]
        found += [notice for one in self._writers.values() for notice in one.front_pages.notices]
        return list(dict.fromkeys(found + self._stale_copies + self._failures))

    @cached_property
    def local_paths(self) -> LocalPaths:
        with open_index(self.paths) as db:
            return LocalPaths(checkout_folders(db))

    def survey(self, repo: Repo) -> Survey:
        """What is unclear in any of the files. It changes nothing."""
        return self._of(repo).hand_edits.survey(repo.all_paths())

    def flaw_in(self, repo: Repo, path: str) -> Problem | None:
        """What keeps one document from being written to."""
        return self._of(repo).hand_edits.survey([path]).blocked.get(path)

    def unwritable(self, project: Project, repo: Repo | None = None) -> list[Problem]:
        """What must be mended before the project can take an entry, by default in its own repo."""
        try:
            repo = repo or self.memory.repo_of(project)
            self._of(repo).git_repo.require_settled()
        except Failure as failure:
            return [failure.problem]
        # One teammate's slip must not stop everyone. What is meant for that file is held.
        if repo is not self.memory.home:
            return []
        return self._of(repo).unwritable(repo.as_recorded(project, self.scanner))

    def _of(self, repo: Repo) -> RepoWriter:
        if repo not in self._writers:
            team_filter = TeamFilter(repo, self.local_paths) if isinstance(repo, TeamRepo) else None
            self._writers[repo] = RepoWriter(repo, self.queue, self.config, team_filter)
        return self._writers[repo]
