"""Which proposals and entries wait for their work to land."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from metadocs.base import git
from metadocs.base.errors import Problem, collect_failures
from metadocs.base.paths import Paths
from metadocs.base.text import digest
from metadocs.entries.basis import Basis
from metadocs.entries.entry import Entry
from metadocs.entries.project import Project, counterpart
from metadocs.entries.proposal import Proposal
from metadocs.index import queries
from metadocs.projects.landing import Landed, Landing
from metadocs.store.memory import Memory
from metadocs.store.team import TeamRepo
from metadocs.writing.review import ReviewQueue, ids_changed_by
from metadocs.writing.routing import FOR_TEAM, is_personal, twins_at_home

# In backticks, or written as only code is: with an underscore, a capital inside, or as a call.
_QUOTED = re.compile(r"`([^`\n]+)`")
_CODE_NAME = re.compile(r"\b(?:\w+_\w+|[A-Za-z][a-z0-9]+[A-Z]\w*|\w+(?=\())")


class Bound(NamedTuple):
    """An entry of the home repo that goes to a team when its work lands."""

    project: Project
    team: TeamRepo
    entry: Entry


@dataclass(frozen=True)
class WaitingBranch:
    project: str
    branch: str
    changes: int
    entries: int


class Unmerged:
    """It goes by the checkouts as they are when it is first asked."""

    def __init__(self, paths: Paths, memory: Memory, queue: ReviewQueue) -> None:
        self._paths = paths
        self._memory = memory
        self._queue = queue
        self._landings = cache(self._open_checkouts)
        # Where git failed, the answer was `unknown`.
        self.failures: list[Problem] = []
        # The keys of the traces that were asked for.
        self.traced: set[str] = set()

    def landed(self, project: Project, basis: Basis, day: str) -> Landed:
        """By any of the project's clones. It keeps a trace of work that is unmerged."""
        if not basis.branch:
            return "unknown"
        key = digest(project.id, basis.branch, *basis.commits, *basis.files)
        self.traced.add(key)
        kept = self._queue.trace(key)
        found = []
        for landing in self._landings(project.id):
            with collect_failures(self.failures):
                found.append(landing.examine(basis, day, kept))
        if any(one.landed == "landed" for one in found):
            return "landed"
        traces = [one.trace for one in found if one.trace and one.trace != kept]
        if traces:
            self._queue.keep_trace(
                key, max(traces, key=lambda one: sum(map(len, one.patch.values())))
            )
        return "unmerged" if any(one.landed == "unmerged" for one in found) else "unknown"

    def entry_waits(self, project: Project, entry: Entry) -> bool:
        """One that has been bound for a team waits until git shows that its work has landed."""
        landed = self.landed(project, entry.basis, entry.day)
        if entry.meta.get(FOR_TEAM):
            return landed != "landed"
        return landed == "unmerged" and not self._stands_alone(project, entry.basis, entry.fields)

    def triage(self, proposal: Proposal) -> tuple[Proposal, Entry | None]:
        """The proposal as it is to go on and, if it must wait, the entry that it would change."""
        project, basis = proposal.project, proposal.basis
        if proposal.drop or self.landed(project, basis, proposal.date) != "unmerged":
            return proposal, None
        near = {one.entry.id: one for one in reversed(self._memory.entries_of(project))}
        target = near.get(proposal.entry_id)
        is_new = proposal.operation == "add"
        changed = [] if is_new else [near[key] for key in ids_changed_by(proposal) if key in near]
        before = [one.entry.fields for one in changed]
        after = {**(before[0] if before else {}), **proposal.fields}
        if (
            is_personal(proposal)
            or not (is_new or target)
            or all(self._stands_alone(project, basis, fields) for fields in (*before, after))
        ):
            # It holds whatever becomes of the branch, so it neither names it nor is marked by it.
            return replace(proposal, basis=Basis()), None
        if is_new:
            if isinstance(team := self._memory.repo_of(project), TeamRepo):
                proposal = replace(proposal, for_team=team.id)
            # The gate would fold it into its twin, which the same work may yet retire.
            twins = [] if target else twins_at_home(self._memory, proposal)
            changed = [near[one.id] for one in twins]
        for repo, entry in changed:
            is_same_work = repo is self._memory.home and entry.basis.branch == basis.branch
            if not (is_same_work and self.entry_waits(project, entry)):
                return proposal, entry
            # So that the work is traced as the entry will now name it.
            self.landed(project, basis.after(entry.basis), proposal.date)
        return proposal, None

    def _stands_alone(self, project: Project, basis: Basis, fields: Mapping[str, str]) -> bool:
        """Whether it is a rule, or a fact about an outside system."""
        if fields.get("type") not in ("fact", "gotcha"):
            return fields.get("type") == "rule"
        text = "\n".join(value for name, value in fields.items() if name != "tags")
        quoted = re.findall(r"\w{3,}", " ".join(_QUOTED.findall(text)))
        names = {*quoted, *_CODE_NAME.findall(text)}
        for path in map(PurePosixPath, basis.files):
            if path.stem in names or re.search(rf"(?<!\w){re.escape(path.name)}(?!\w)", text):
                return False
        brought_in: set[str] = set()
        for landing in self._landings(project.id):
            with collect_failures(self.failures):
                brought_in |= landing.brought_in(basis, names)
        return not brought_in

    def _open_checkouts(self, project: str) -> list[Landing]:
        clones: dict[Path, str] = {}
        for folder in queries.folders_of(self._paths.index_file, project):
            if tree := git.WorkTree.at(folder):
                clones.setdefault(Path(tree.common_dir).resolve(), tree.top)
        return [Landing(git.Repository(Path(top))) for top in clones.values()]


def bound_for_teams(memory: Memory) -> list[Bound]:
    """Only for as long as the person shares the project with that team."""
    return [
        Bound(project, team, entry)
        for team in memory.teams
        for project in team.membership.projects
        for entry in _entries_at_home(memory, project)
        if entry.meta.get(FOR_TEAM) == team.id
    ]


def _entries_at_home(memory: Memory, project: Project) -> list[Entry]:
    recorded = counterpart(project, memory.home.projects())
    return memory.home.entries_of(recorded.label) if recorded else []


def waiting_entries(memory: Memory, queue: ReviewQueue) -> list[Bound]:
    """Less those that have landed, and are held for the person on their way."""
    bound = bound_for_teams(memory)
    held = queue.held_additions() if bound else set()
    return [one for one in bound if one.entry.id not in held]


def waiting_branches(memory: Memory, queue: ReviewQueue) -> list[WaitingBranch]:
    proposals = [one.proposal for one in queue.unmerged()]
    changes = Counter((one.project.label, one.basis.branch) for one in proposals)
    entries = Counter(
        (one.project.label, one.entry.basis.branch) for one in waiting_entries(memory, queue)
    )
    return [WaitingBranch(*key, changes[key], entries[key]) for key in sorted(changes | entries)]
