"""Renaming a project, and merging one into another.

A team's repo changes first. Every member's home repo follows it at a sync, which thus also
completes a command that was cut short.
"""

import os
from dataclasses import dataclass

from metadocs.base.errors import Failure, Problem, WrongUse
from metadocs.entries import relabelling
from metadocs.entries.entry import Entry
from metadocs.entries.project import Project, counterpart, free_label, slug
from metadocs.index.privacy import is_excluded
from metadocs.store.memory import Located
from metadocs.store.repo import Repo
from metadocs.store.team import TeamRepo
from metadocs.writing.arranging import moving
from metadocs.writing.arranging.places import own_project
from metadocs.writing.relocation import bring_along, move_folder, record_change
from metadocs.writing.transaction import Transaction
from metadocs.writing.withdrawing import mark_for_team
from metadocs.writing.writer import Writer


@dataclass(frozen=True)
class Renamed:
    old: Project
    new: Project
    # The repo that takes the project's entries.
    repo: Repo


@dataclass(frozen=True)
class MergePlan:
    absorbed: Project
    kept: Project
    repo: Repo
    entries: int
    # Whether a private project goes into a team's, which the person must be told of first.
    becomes_shared: bool
    going: list[Entry]
    # They go when their work lands.
    waiting: list[Entry]


def rename(writer: Writer, name: str, new_name: str) -> Renamed:
    project = own_project(writer, name)
    repo, label = writer.memory.repo_of(project), _checked_label(writer, project, new_name)
    _require_same_exclusion(writer, project, project.renamed(label))
    if problems := name_problems(writer, project, label, repo):
        raise Failure.of(problems[0])
    _require_writable(writer, repo, project)
    for one in dict.fromkeys([repo, writer.memory.home]):
        rename_in(writer, one, project, label)
    return Renamed(project, project.renamed(label), repo)


def plan_merge(writer: Writer, absorbed_name: str, kept_name: str) -> MergePlan:
    memory = writer.memory
    absorbed, kept = own_project(writer, absorbed_name), own_project(writer, kept_name)
    if absorbed.id == kept.id:
        raise WrongUse(f"Both names mean `{kept.label}`. Name two different projects.")
    source, repo = memory.repo_of(absorbed), memory.repo_of(kept)
    if isinstance(source, TeamRepo) and source is not repo:
        other_way = f"`metadocs projects merge {kept.label} {absorbed.label}` shares both. "
        raise Failure(
            "merge_refused",
            f"Nothing was merged: `{absorbed.label}` is shared with the team `{source.name}`, and "
            f"`{kept.label}` is not.",
            f"{other_way * (repo is memory.home)}`metadocs move` takes entries out of a team.",
        )
    _require_same_exclusion(writer, absorbed, kept)
    _require_writable(writer, repo, absorbed, kept)
    every = [one for one in memory.entries_of(absorbed) if one.repo in (repo, memory.home)]
    plan = MergePlan(absorbed, kept, repo, len(every), source is not repo, [], [])
    if plan.becomes_shared:
        unmerged = writer.unmerged()
        for entry in (one.entry for one in every if one.repo is memory.home):
            (plan.waiting if unmerged.entry_waits(absorbed, entry) else plan.going).append(entry)
    return plan


def merge_projects(writer: Writer, plan: MergePlan) -> None:
    """Only the entries that the plan showed go to a team."""
    home, team = writer.memory.home, plan.repo
    if team is not home and not plan.becomes_shared:
        merge_in(writer, team, plan.absorbed, plan.kept)
    kept = merge_in(writer, home, plan.absorbed, plan.kept)
    if isinstance(team, TeamRepo) and plan.becomes_shared:
        going, waiting = (
            [relabelling.moved_entry(entry, kept.label) for entry in entries]
            for entries in (plan.going, plan.waiting)
        )
        mark_for_team(writer, waiting, team.id)
        moving.move(writer, moving.MovePlan(kept, team, [Located(home, one) for one in going], []))


def rename_in(
    writer: Writer, repo: Repo, project: Project, label: str, actor: str = "person"
) -> None:
    old = _as_recorded(writer, repo, project)
    if old.label != label:
        _change(writer, repo, old, old.renamed(label), actor)


def merge_in(
    writer: Writer, repo: Repo, absorbed: Project, kept: Project, actor: str = "person"
) -> Project:
    old, heir = (_as_recorded(writer, repo, one) for one in (absorbed, kept))
    if old.id == heir.id:
        return heir
    _change(writer, repo, old, heir.absorbing(old), actor)
    return heir.absorbing(old)


def _change(writer: Writer, repo: Repo, old: Project, new: Project, actor: str) -> None:
    def change(transaction: Transaction) -> None:
        move_folder(transaction, old.label, new.label)
        record_change(transaction, old, new)

    writer.edit(repo, change, actor)
    bring_along(repo, old.label, new.label)
    writer.refile_sessions()


def _as_recorded(writer: Writer, repo: Repo, project: Project) -> Project:
    """With the aliases that the repo has for it, and those that this machine has."""
    place = repo.as_recorded(project, writer.scanner)
    known = (alias for one in repo.projects() if one.id == place.id for alias in one.aliases)
    return Project(place.id, place.label, tuple(sorted({*place.aliases, *known})), place.former)


def _checked_label(writer: Writer, project: Project, name: str) -> str:
    label = slug(name)
    if not any(map(str.isalnum, name)):
        raise WrongUse("A project's name needs a letter or digit.")
    if writer.scanner.find(name):
        raise WrongUse("That name looks like a secret. Choose another.")
    if free_label(name, project.id, ()) != label:
        raise WrongUse(f"The name `{label}` is reserved. Choose another.")
    return label


def name_problems(writer: Writer, project: Project, label: str, repo: Repo) -> list[Problem]:
    with writer.memory.registry(writer.scanner) as registry:
        known = [*registry.all(), *writer.memory.projects(), *repo.projects()]
    namesakes = [one for one in known if one.label == label]
    if any(not counterpart(one, [project]) for one in namesakes):
        remedy = f"Choose another, or run `metadocs projects merge {project.label} {label}`."
        return [Problem("name_taken", f"There is already a project `{label}`.", remedy)]
    return [
        Problem(
            "name_taken", f"{one.root / label} is in the way.", "Move it, or choose another name."
        )
        for one in dict.fromkeys([repo, writer.memory.home])
        if os.path.lexists(one.root / label)
        if one.as_recorded(project, writer.scanner).label != label
    ]


def _require_writable(writer: Writer, repo: Repo, *projects: Project) -> None:
    """Before either repo changes."""
    for one in dict.fromkeys([repo, writer.memory.home]):
        blocked = writer.keep_hand_edits(one)
        for project in projects:
            for path in one.paths_of(one.as_recorded(project, writer.scanner).label):
                if problem := blocked.get(path) or one.fault_in(path):
                    raise Failure.of(problem)


def _require_same_exclusion(writer: Writer, one: Project, other: Project) -> None:
    excluded = [each for each in (one, other) if is_excluded(each, writer.config)]
    if len(excluded) == 1:
        raise Failure(
            "project_excluded",
            f"Nothing was changed: `exclude.projects` keeps out `{excluded[0].label}`, and would "
            "then keep out more than it does now.",
            "Change that setting first.",
        )
