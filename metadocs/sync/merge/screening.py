"""What is not taken from a fetched commit: odd paths, links in our places, damaged records."""

import re
from collections.abc import Iterable

from metadocs.base import jsonfile
from metadocs.base.jsonfile import Record
from metadocs.base.plain_paths import is_portable_path
from metadocs.entries import layout
from metadocs.entries.project import Project, slug
from metadocs.entries.records import Pauses, RepoRecord, Tombstone
from metadocs.store.team import Member, Membership, TeamRecord
from metadocs.sync.tree import File, Tree

_NAME = re.compile(r"[0-9A-Za-z][0-9A-Za-z_-]{0,63}")
_SHAPES: dict[str, type] = {
    layout.REPO_RECORD: RepoRecord,
    layout.TEAM_RECORD: TeamRecord,
    layout.PAUSES: Pauses,
    layout.PROJECTS: Project,
    layout.TOMBSTONES: Tombstone,
    layout.MEMBERS: Member,
    layout.TEAMS: Membership,
}


def screened(tree: Tree, local: Tree, instead: Tree, is_team: bool) -> tuple[Tree, list[str]]:
    """The tree with each unfit file replaced from `instead` or left out, and those paths.

    A file that is already here is the person's own affair.
    """
    folders = {path.partition("/")[0] for path in (*local, *instead) if "/" in path}
    unfit = {
        path
        for path, file in tree.items()
        if file != local.get(path)
        and (
            not _is_fit(path, file)
            or (is_team and layout.is_personal(path))
            or (not file.is_plain and (is_team or path in folders))
        )
    }
    kept = {path: file for path, file in tree.items() if path not in unfit}
    # A link in the place of a folder must not take that folder's entries with it.
    places = tuple(f"{path}/" for path in unfit)
    sheltered = {path: one for path, one in instead.items() if f"{path}/".startswith(places)}
    return kept | sheltered, sorted(unfit)


def decoded(file: File | None, shape: type[Record]) -> Record | None:
    try:
        return jsonfile.decode(file.content, shape) if file else None
    except ValueError:
        return None


def encoded(record: object, over: Iterable[File | None]) -> File:
    return File(jsonfile.encode(record, [file.content for file in over if file]))


def _is_fit(path: str, file: File) -> bool:
    if not is_portable_path(path):
        return False
    folder, _, name = path.rpartition("/")
    if not file.is_plain:
        return not (path.startswith(".") or layout.is_document(path) or path == "README.md")
    if path in (".metadocs", layout.TOPICS, *layout.RECORD_FOLDERS):
        return False
    if path in _SHAPES:
        return decoded(file, _SHAPES[path]) is not None
    if folder in _SHAPES and name.endswith(".json"):
        return _is_sound(decoded(file, _SHAPES[folder]), name.removesuffix(".json"))
    # Nothing may make a folder of what is read as a record or a document.
    return not (folder.endswith(".json") or ".json/" in folder or layout.is_document(folder))


def _is_sound(record: object, name: str) -> bool:
    if getattr(record, "id", None) != name or not _NAME.fullmatch(name):
        return False
    if isinstance(record, Project):
        return record.label == slug(record.label) and record.label != layout.TOPICS
    if isinstance(record, Tombstone):
        return layout.is_document(record.file) and is_portable_path(record.file)
    return not isinstance(record, Membership) or record.name == slug(record.name)
