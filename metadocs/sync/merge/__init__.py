"""Three trees in, one tree out. It reads no file and starts no process.

Forgetting beats editing, a person's edit beats a model's, and otherwise the remote wins.
"""

import hashlib
from collections.abc import Collection
from dataclasses import dataclass, replace

from metadocs.entries import layout, records
from metadocs.entries.records import Pauses
from metadocs.store.team import Membership, TeamRecord
from metadocs.sync.merge.documents import Merged, merge_documents
from metadocs.sync.merge.front_pages import set_pages_aside
from metadocs.sync.merge.labels import projects_in, with_agreed_projects
from metadocs.sync.merge.screening import decoded, encoded, screened
from metadocs.sync.merge.sides import Sides
from metadocs.sync.tree import File, Tree
from metadocs.writing.team_readme import with_index, without_rows


@dataclass(frozen=True)
class Merge:
    tree: Tree
    entries: Merged
    # Fetched paths that were not taken.
    unfit: list[str]


def merge(trees: Sides[Tree], is_team: bool, pins: Collection[str], today: str) -> Merge:
    base, _ = screened(trees.base, trees.local, {}, is_team)
    remote, unfit = screened(trees.remote, trees.local, base, is_team)
    trees, pages = set_pages_aside(Sides(base, trees.local, remote))
    trees = with_agreed_projects(trees)
    entries = merge_documents(trees, pins, today)
    files = dict(entries.files)
    for path in {*trees.local, *trees.remote} - files.keys():
        files |= _merged_file(path, trees.at(path))
    tree = _without_blockers(pages | {path: file for path, file in files.items() if file})
    if is_team and (team := decoded(tree.get(layout.TEAM_RECORD), TeamRecord)):
        old = tree.get("README.md", File(b""))
        readme = File(with_index(old.content, team, projects_in(tree).values()))
        tree["README.md"] = old if readme == old else readme
    return Merge(tree, entries, unfit)


def _merged_file(path: str, files: Sides[File | None]) -> dict[str, File | None]:
    if path in (layout.REPO_RECORD, layout.TEAM_RECORD):
        return {path: files.merged() or files.local or files.remote}
    if path == "README.md" and files.clash:
        files = files.map(lambda file: file and File(without_rows(file.content), file.mode))
    if not files.clash:
        return {path: files.merged()}
    if not files.local or not files.remote:
        # A membership that one laptop has ended stays ended. Other changed files stay.
        return {path: None if path.startswith(layout.TEAMS) else files.local or files.remote}
    if path == layout.PAUSES:
        return {path: _merged_pauses(files)}
    if path.startswith(f"{layout.TEAMS}/"):
        return {path: _merged_membership(files)}
    if path.startswith(".metadocs/"):
        return {path: files.remote}
    beside = f"{path}.{hashlib.sha256(files.local.content).hexdigest()[:8]}.kept"
    return {path: files.remote, beside: files.local if files.local.is_plain else None}


def _merged_pauses(files: Sides[File | None]) -> File:
    ends: dict[float, float | None] = {}
    for record in filter(None, (decoded(one, Pauses) for one in (files.local, files.remote))):
        for pause in record.pauses:
            ends[pause.start] = max(filter(None, (ends.get(pause.start), pause.end)), default=None)
    pauses = tuple(records.Pause(start, ends[start]) for start in sorted(ends))
    return encoded(Pauses(pauses), [files.local, files.remote])


def _merged_membership(files: Sides[File | None]) -> File | None:
    local, remote = decoded(files.local, Membership), decoded(files.remote, Membership)
    if not local or not remote:
        return files.remote
    projects = {one.id: one for one in (*local.projects, *remote.projects)}
    both = replace(
        remote,
        projects=tuple(projects.values()),
        quotes=local.quotes and remote.quotes,
        review=local.review or remote.review,
    )
    return encoded(both, [files.local, files.remote])


def _without_blockers(tree: Tree) -> Tree:
    """One side's file can have the name of the other's folder. The folder stays."""
    folders = {path[:at] for path in tree for at, char in enumerate(path) if char == "/"}
    return {f"{path}.kept" if path in folders else path: file for path, file in tree.items()}
