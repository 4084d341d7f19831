"""Reading all of a person's repos as one memory: the home repo, and those of their teams."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

from metadocs.base.errors import Failure, Problem, collect_failures
from metadocs.base.paths import Paths
from metadocs.config import Config
from metadocs.entries import layout, records
from metadocs.entries.entry import Entry
from metadocs.entries.ids import by_ending, one_ending_in
from metadocs.entries.project import Project, counterpart, free_label, slug
from metadocs.entries.records import Pin
from metadocs.index.schema import open_index
from metadocs.projects.registry import Registry
from metadocs.scanner import Scanner
from metadocs.store.authors import SOMEONE, Authors
from metadocs.store.repo import Repo
from metadocs.store.team import Membership, TeamRepo, memberships
from metadocs.store.trust import is_withheld, pinned_text


class Located(NamedTuple):
    repo: Repo
    entry: Entry


class Memory:
    def __init__(self, paths: Paths, config: Config) -> None:
        self.home = Repo(config.require_repo())
        self.teams_dir = paths.teams_dir
        self._paths = paths
        self.teams: list[TeamRepo] = []
        # Why some of the person's teams cannot be read. One that is broken stops no other.
        self.problems: list[Problem] = []
        self._authors: dict[Repo, Authors] = {}
        self.look_again()

    def look_again(self) -> None:
        """Notice teams that were joined or left."""
        known = {(team.root, team.id): team for team in self.teams}
        self.teams, self.problems = [], []
        for membership in memberships(self.home):
            with collect_failures(self.problems):
                root = self.teams_dir / membership.name
                if not root.is_dir():
                    raise _not_cloned(membership)
                team = known.get((root, membership.id)) or TeamRepo(root, self.home, membership)
                team.projects()
                self.teams.append(team)
        self._authors = {team: self._authors.get(team) or Authors(team) for team in self.teams}

    @property
    def repos(self) -> list[Repo]:
        return [self.home, *self.teams]

    def all_entries(self) -> list[Located]:
        """Of two with one id the earlier counts, so that a teammate cannot take over a pin.

        One that is withheld gives way, or it would hide another team's entry from agents.
        """
        found: dict[str, Located] = {}
        for repo in self.repos:
            for entry in repo.all_entries():
                earlier = found.get(entry.id)
                if not earlier or (is_withheld(*earlier) and not is_withheld(repo, entry)):
                    found[entry.id] = Located(repo, entry)
        return list(found.values())

    def find(self, typed: str) -> Located:
        return self.find_all([typed])[0]

    def find_all(self, typed_ids: Collection[str]) -> list[Located]:
        """The id of an entry that was merged into another gives that one."""
        live = {one.entry.id: one for one in self.all_entries()}
        matches = by_ending(live, typed_ids)
        if unknown := [typed for typed in typed_ids if not matches[typed]]:
            merged = {old: live[new] for old, new in self.heirs().items() if new in live}
            live, matches = live | merged, matches | by_ending(merged, unknown)
        remedy = "`metadocs list` shows the ids. For one that is gone, try `log` or `restore`."
        return [live[one_ending_in(matches[one], one, "live entry", remedy)] for one in typed_ids]

    def heirs(self) -> dict[str, str]:
        """For the id of each entry that was merged away, that of the live one with its story."""
        stones = {key: one for repo in self.repos[::-1] for key, one in repo.tombstones().items()}
        live = {entry.id for _, entry in self.all_entries()}
        found = {}
        for old in stones.keys() - live:
            if new := next((key for key in records.line_of_heirs(old, stones) if key in live), ""):
                found[old] = new
        return found

    def entries_of(self, project: Project) -> list[Located]:
        """From every repo that has the project."""
        return [
            Located(repo, entry)
            for repo in self.repos
            if (label := self._label_in(repo, project))
            for entry in repo.entries_of(label)
        ]

    def own_projects(self) -> list[Project]:
        """As the home repo records them, each under a name of its own.

        A team's records are left out: they could claim to be any checkout on this machine.
        """
        shared = [project for one in memberships(self.home) for project in one.projects]
        found: dict[str, Project] = {}
        recorded = self.home.projects()
        absorbed = {key for one in recorded for key in one.absorbed}
        for project in (*recorded, *(one for one in shared if one.id not in absorbed)):
            if known := found.get(project.id):
                aliases = tuple(sorted({*known.aliases, *project.aliases}))
                found[project.id] = replace(known, aliases=aliases)
                continue
            taken = {one.label for one in found.values()}
            label = free_label(project.label, project.id, taken)
            found[project.id] = replace(project, label=label)
        return list(found.values())

    @contextmanager
    def registry(self, scanner: Scanner) -> Iterator[Registry]:
        """The index's projects, in step with the person's own records, in one transaction."""
        with open_index(self._paths) as db, db.transaction():
            registry = Registry(db, scanner)
            registry.adopt(self.own_projects())
            yield registry

    def projects(self) -> list[Project]:
        """The person's own, then those that they only read."""
        found = self.own_projects()
        for project in (project for team in self.teams for project in team.projects()):
            if not counterpart(project, found):
                found.append(project)
        return found

    def project_ids(self, repo: Repo) -> dict[str | None, str]:
        """By folder. A team's project has the id that this person knows it by."""
        own = [] if repo is self.home else self.own_projects()
        return {one.label: (counterpart(one, own) or one).id for one in repo.projects()}

    def project_id(self, repo: Repo, entry: Entry) -> str | None:
        return self.project_ids(repo).get(entry.project)

    def entries_named(self, name: str) -> list[Located]:
        """Those of the project that has this folder, name or id."""
        named = {name, *(one.id for one in self.projects() if one.is_named(name))}
        ids = {repo: self.project_ids(repo) for repo in self.repos}
        return [
            one
            for one in self.all_entries()
            if one.entry.project in (name, slug(name))
            or ids[one.repo].get(one.entry.project) in named
        ]

    def repo_of(self, project: Project | None) -> Repo:
        """The repo that takes a project's new entries. Personal ones go to the home repo."""
        if not project:
            return self.home
        for membership in memberships(self.home):
            if membership.shares(project):
                if team := next((one for one in self.teams if one.id == membership.id), None):
                    return team
                raise _not_cloned(membership)
        return self.home

    def pins(self) -> set[str]:
        """Less those on a team's entries whose text someone else has changed since."""
        pins = self.home.pins()
        if not (pins and self.teams):
            return pins
        files = self.home.record_files(layout.PINS)
        texts = {file.stem: text for file in files if (text := records.read(file, Pin).text)}
        if not texts:
            return pins
        for repo, entry in self.all_entries():
            is_changed = entry.id in texts and texts[entry.id] != pinned_text(entry)
            if repo is self.home or not is_changed:
                continue
            if not entry.hand_edited or self.teammate(repo, entry):
                pins.discard(entry.id)
        return pins

    def are_live(self, entry_ids: Collection[str]) -> dict[str, bool]:
        """For those of these entries that were ever removed."""
        buried = {key for repo in self.repos for key in repo.tombstones() if key in entry_ids}
        if not buried:
            return {}
        live = {entry.id for _, entry in self.all_entries()}
        return {key: key in live for key in buried}

    def is_paused(self) -> bool:
        return self.home.is_paused()

    def teammate(self, repo: Repo, entry: Entry) -> str | None:
        """Who wrote an entry, if it was someone else."""
        if authors := self._authors.get(repo):
            return authors.teammate(entry)
        return SOMEONE if entry.meta.get("by", "") not in ("", self.home.record.owner) else None

    def _label_in(self, repo: Repo, project: Project) -> str | None:
        recorded = repo.projects()
        if found := counterpart(project, recorded):
            return found.label
        # A folder that was typed by hand has no record yet.
        is_free = repo is self.home and all(one.label != project.label for one in recorded)
        return project.label if is_free else None


def _not_cloned(membership: Membership) -> Failure:
    return Failure(
        "team_missing",
        f"This machine has no usable clone of the team `{membership.name}`.",
        f"`metadocs sync` clones it. `metadocs leave {membership.name}` ends the membership.",
    )
