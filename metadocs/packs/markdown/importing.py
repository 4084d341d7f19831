"""Importing markdown that has been read: find each note's project, then write."""

import os
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cache

from metadocs.base import git
from metadocs.base.errors import Failure
from metadocs.base.paths import holds_home
from metadocs.base.text import utc_day
from metadocs.config import Config
from metadocs.entries.project import Project, id_by_alias
from metadocs.entries.proposal import NO_PROJECT
from metadocs.index.privacy import ExcludedFolders, is_excluded
from metadocs.packs.importing import require_unpaused
from metadocs.packs.markdown.files import is_within
from metadocs.packs.markdown.notes import SourceNote, with_supersessions
from metadocs.packs.markdown.pairing import ImportIds, ids_in, prefix_in, prefix_of
from metadocs.packs.markdown.reader import Markdown
from metadocs.packs.markdown.updating import Imported, NoteImporter
from metadocs.projects.checkout import inspect
from metadocs.projects.registry import Registry
from metadocs.store.team import TeamRepo
from metadocs.writing.writer import Writer

_MOST_COMMITS = 1_000


@dataclass(frozen=True)
class Outcome:
    imported: list[Imported]
    # How many of an agent's notes are for a folder that is no known project, or an excluded one.
    unplaced: int = 0


def import_markdown(
    writer: Writer, read: Markdown, name: str, chosen: str | None = None, review: bool = False
) -> Outcome:
    require_unpaused(writer)
    root = writer.scanner.redact(read.paths.written(read.path))
    earlier = _projects_with(writer, name, root)
    if not (any(read.notes.values()) or earlier):
        raise Failure(
            "nothing_to_import",
            f"{read.path} holds no notes in markdown.",
            "Name a `.md` file with some text, a folder that has one, or a pack.",
        )
    places: dict[Project | None, list[SourceNote]] = defaultdict(list)
    unplaced: list[SourceNote] = []
    with writer.memory.registry(writer.scanner) as registry:
        known = {one.id for one in registry.all()}
        before = [one for one in registry.all() if one.id in earlier]
        for folder, notes in read.notes.items():
            if folder is None:
                places[None] += notes
            elif _is_excluded(registry, writer.config, folder):
                # Codex keeps all projects in one file, so there the others go on.
                if read.agent != "codex":
                    raise _excluded(read, folder)
                unplaced += notes
            elif project := _destination(registry, read, folder, chosen, before):
                places[project] += notes
            elif read.agent == "codex" or read.notes.get(None) or None in earlier:
                unplaced += notes
            else:
                raise _no_project(read)
    # A place that has lost its last note must lose its entries too.
    if read.agent == "codex" and chosen is None:
        places |= {one: [] for one in before if one not in places}
    if None in earlier:
        places.setdefault(None, [])
    # Personal notes first, so that the gate knows a copy of one.
    places = dict(sorted(places.items(), key=lambda place: place[0] is not None))
    done = [_take(writer, read, name, root, *place, unplaced, review) for place in places.items()]
    for one in done:
        one.is_new = bool(one.project and one.project.id not in known)
    return Outcome(done, len(unplaced))


def is_kept_out(config: Config, folder: str, project: Project | None) -> bool:
    is_covered = ExcludedFolders(config.excluded_folders).covers(folder)
    return is_covered or bool(project and is_excluded(project, config))


def _project_at(registry: Registry, folder: str) -> Project | None:
    return registry.named(registry.resolve(folder)) if folder and not holds_home(folder) else None


def _is_excluded(registry: Registry, config: Config, folder: str) -> bool:
    # The folder first, since to resolve it would put it into the index.
    return is_kept_out(config, folder, None) or is_kept_out(
        config, folder, _project_at(registry, folder)
    )


def _destination(
    registry: Registry, read: Markdown, folder: str, chosen: str | None, before: Sequence[Project]
) -> Project | None:
    project = _project_at(registry, folder)
    if chosen is not None:
        # The checkout that the person stands in may have had no session yet.
        registry.project_here(os.getcwd())
        named = registry.named(chosen) or registry.add_by_name(chosen)
        # Codex keeps all projects in one file, so there it picks one of them.
        return None if read.agent == "codex" and project and project.id != named.id else named
    if project or read.agent == "codex":
        return project
    if read.paths.top:
        return registry.project_here(str(read.paths.top))
    if len(before) == 1:
        return before[0]
    return None if read.agent else registry.project_here(os.getcwd())


def _excluded(read: Markdown, folder: str) -> Failure:
    cause = f"{read.path} is about {folder}, which you keep out of the memory."
    return Failure("import_refused", cause, "Take it out of the `exclude` settings first.")


def _no_project(read: Markdown) -> Failure:
    cause = f"There is no telling which project {read.path} is about. Nothing was imported."
    return Failure("import_refused", cause, "Give --project NAME.")


def _projects_with(writer: Writer, name: str, root: str) -> Collection[str | None]:
    """The ids of those that an earlier import of this path went to."""
    ids = {repo: writer.memory.project_ids(repo) for repo in writer.memory.repos}
    # By its id, since the person may have moved an entry.
    went_to: dict[str, str | None] = {
        prefix_of(name, part): one.id
        for one in writer.memory.projects()
        for part in (one.id, *one.absorbed)
    }
    went_to[prefix_of(name, NO_PROJECT.id)] = None
    return {
        went_to.get(prefix_in(entry), ids[repo].get(entry.project))
        for repo, entry in writer.memory.all_entries()
        if entry.origin == f"pack:{name}" and "source" in entry.meta
        if is_within(entry.meta["source"], root)
    }


def _take(
    writer: Writer,
    read: Markdown,
    name: str,
    root: str,
    project: Project | None,
    notes: list[SourceNote],
    unplaced: list[SourceNote],
    review: bool,
) -> Imported:
    notes = with_supersessions(notes)
    repo = writer.memory.repo_of(project)
    team = repo.name if isinstance(repo, TeamRepo) else ""
    importer = NoteImporter(
        *(writer, name, project or NO_PROJECT),
        *(_ids(writer, read, name, project or NO_PROJECT, notes), read.paths, root),
        # An agent wrote its memory for the person alone.
        is_for_review=review or bool(read.agent and team),
        committed_on=_days_of_commits(read),
        saved_on=lambda source: utc_day(max(read.files[source].stat().st_mtime, 0)),
    )
    return Imported(
        project,
        importer.take(notes, unplaced),
        not_in_force=[(one.source, one.not_in_force) for one in notes if one.not_in_force],
        shortened=[one.source for one in notes if one.is_shortened and not one.not_in_force],
        team=team,
    )


def _ids(
    writer: Writer, read: Markdown, name: str, project: Project, notes: list[SourceNote]
) -> ImportIds:
    checkout = inspect(read.paths.top) if project.absorbed and read.paths.top else None
    checkout_ids = set(map(id_by_alias, checkout.aliases)) if checkout else None
    entries = (entry for _, entry in writer.memory.all_entries())
    return ids_in(project, name, checkout_ids, entries, {note.source for note in notes})


def _days_of_commits(read: Markdown) -> Callable[[str], str]:
    """A clone's files are all as new as the clone, and would outrank what was learnt since."""

    @cache
    def days() -> dict[str, str]:
        if not read.paths.top or not (repo := git.Repository(read.paths.top)).head():
            return {}
        commits = repo.log.touching([read.paths.written(read.path)], "HEAD", "", _MOST_COMMITS)
        return {file.path: utc_day(one.authored) for one in commits[::-1] for file in one.changes}

    return lambda source: days().get(source, "")
