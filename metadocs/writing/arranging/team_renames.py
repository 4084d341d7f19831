"""Taking on a team's renames and merges at home.

A teammate chose them, so they touch only projects that the person shares with that team, and never
change which dialogue is distilled.
"""

from metadocs.base.errors import Problem
from metadocs.entries.project import Project, counterpart, free_label, slug
from metadocs.index.privacy import is_excluded
from metadocs.index.schema import open_index
from metadocs.index.selection import Selection
from metadocs.projects.registry import Registry
from metadocs.store.team import TeamRepo
from metadocs.writing.arranging.renaming import merge_in, name_problems, rename_in
from metadocs.writing.writer import Writer

_ACTOR = "sync"


def follow_team(writer: Writer, team: TeamRepo) -> list[Problem]:
    home, notices = writer.memory.home, []
    for theirs in (one for one in team.projects() if one.former):
        if not (parts := _shared_parts(writer, team, theirs)):
            continue
        mine, *others = parts
        for other in (one for one in others if one.id in theirs.absorbed):
            merged = f"merged `{other.label}` into `{theirs.label}`"
            if _is_left_out(writer, other) != _is_left_out(writer, mine):
                notices.append(_not_followed(team, merged, other, mine))
            else:
                mine = merge_in(writer, home, other, mine, _ACTOR)
                notices.append(_followed(team, merged))
        was_theirs = mine.label in {one.label for one in theirs.former} - {theirs.label}
        if was_theirs and _may_take(writer, mine, theirs.label):
            rename_in(writer, home, mine, theirs.label, _ACTOR)
            notices.append(_followed(team, f"renamed `{mine.label}` to `{theirs.label}`"))
    return notices


def _shared_parts(writer: Writer, team: TeamRepo, theirs: Project) -> list[Project]:
    """The person's projects whose entries go to this one, with any that it absorbed last."""
    own, recorded = {one.id: one for one in writer.memory.own_projects()}, team.projects()
    listed = [own[one.id] for one in team.membership.projects if one.id in own]
    # One that was tied to it by name alone is known by the name that it had.
    earlier = [Project(one.id, one.label) for one in theirs.former]
    parts = [
        one
        for one in listed
        if (found := counterpart(one, recorded)) == theirs
        or (not found and counterpart(one, earlier))
    ]
    return sorted(parts, key=lambda one: one.id in theirs.absorbed)


def _is_left_out(writer: Writer, project: Project) -> bool:
    """Whether it has, or may come to have, sessions that the settings do not have distilled."""
    writer.refile_sessions()
    with open_index(writer.paths) as db:
        is_selected = project.id in Selection.configured(db, writer.config).projects
        has_place = project.aliases or Registry(db, writer.scanner).folders_of(project.id)
    return is_excluded(project, writer.config) or bool(has_place and not is_selected)


def _may_take(writer: Writer, project: Project, label: str) -> bool:
    is_fit = free_label(label, project.id, ()) == label and not writer.scanner.find(label)
    is_set = label in map(slug, (*writer.config.projects, *writer.config.excluded_projects))
    if not is_fit or (is_set and not project.is_or_was_named(label)):
        return False
    return not name_problems(writer, project, label, writer.memory.home)


def _followed(team: TeamRepo, what: str) -> Problem:
    return Problem(
        "team_arranged",
        f"The team `{team.name}` has {what}, and your memory has followed.",
        "Your private entries stay private, and your settings keep their meaning.",
    )


def _not_followed(team: TeamRepo, what: str, absorbed: Project, kept: Project) -> Problem:
    return Problem(
        "team_arranged",
        f"The team `{team.name}` has {what}. They stay apart here, since your settings have only "
        "one of them distilled.",
        f"To follow, run `metadocs projects merge {absorbed.label} {kept.label}`.",
    )
