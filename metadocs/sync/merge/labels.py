"""Giving each project one id and one folder on every side, before entries are compared."""

import json

from metadocs.entries import document, layout, records, relabelling
from metadocs.entries.document import Document
from metadocs.entries.project import Project, free_label, slug
from metadocs.entries.records import Tombstone
from metadocs.sync.merge.agreement import Records, agreed_projects
from metadocs.sync.merge.screening import decoded, encoded
from metadocs.sync.merge.sides import Sides
from metadocs.sync.tree import File, Tree


def with_agreed_projects(trees: Sides[Tree]) -> Sides[Tree]:
    trees = Sides(trees.base, trees.local, _with_renames_recorded(trees.base, trees.remote))
    known = trees.map(projects_in)
    unrecorded = _top_names(trees.remote) - {one.label for one in known.remote.values()}
    # One that was there before the sides parted is the very folder that this side has recorded.
    agreed = agreed_projects(known, unrecorded - _top_names(trees.base))
    # As this side merged them, so that a remote which merged one elsewhere has simply moved it.
    as_merged_here = {old: agreed[key] for key, one in known.local.items() for old in one.absorbed}
    return Sides(
        _renamed(trees.base, known.base, agreed | as_merged_here),
        _renamed(trees.local, known.local, agreed),
        _renamed(trees.remote, known.remote, agreed),
    )


def projects_in(tree: Tree) -> Records:
    files = (file for path, file in tree.items() if path.startswith(f"{layout.PROJECTS}/"))
    found = filter(None, (decoded(file, Project) for file in files))
    return {one.id: one for one in found if one.label == slug(one.label) and "/" not in one.id}


def _top_names(tree: Tree) -> set[str]:
    return {path.partition("/")[0] for path in tree}


def _with_renames_recorded(base: Tree, tree: Tree) -> Tree:
    """For a folder that was renamed where metadocs did not see it, as on the git host."""
    recorded = {one.label: one for one in projects_in(tree).values()}
    folders = set(filter(None, map(layout.project_of, filter(layout.is_document, tree))))
    lost, unknown = recorded.keys() - folders, folders - recorded.keys() - _top_names(base)
    if not (lost and unknown):
        return tree
    renamed = relabelling.renamed_folders(
        {label: _documents_in(base, label) for label in sorted(lost)},
        {folder: _documents_in(tree, folder) for folder in unknown},
    )
    for label, folder in renamed.items():
        old = recorded[label]
        if free_label(folder, old.id, ()) == folder:
            # Put back, to be moved as by a rename: with its ids, headings and tombstones.
            back = {
                relabelling.in_folder(path, label) if path.startswith(f"{folder}/") else path: file
                for path, file in tree.items()
            }
            tree = _renamed(back, {old.id: old}, {old.id: old.renamed(folder)})
    return tree


def _documents_in(tree: Tree, folder: str) -> list[Document]:
    paths = (f"{folder}/{name}" for name in layout.PROJECT_FILES)
    return [document.parse(path, tree[path].content) for path in paths if path in tree]


def _renamed(tree: Tree, known: Records, agreed: Records) -> Tree:
    changed = {one: agreed[key] for key, one in known.items() if agreed.get(key, one) != one}
    labels = {old.label: new.label for old, new in changed.items() if old.label != new.label}
    ids = {old.id: new.id for old, new in changed.items() if old.id != new.id}
    # An earlier release goes on writing to the folder of a project that has been merged away.
    in_use = {one.label for one in (*known.values(), *agreed.values())}
    for new in agreed.values():
        for merged in (one for one in new.former if one.id != new.id):
            ids.setdefault(merged.id, new.id)
            if merged.label not in in_use:
                labels.setdefault(merged.label, new.label)
    tree = _with_folders_moved(tree, labels) if labels else dict(tree)
    # Most tombstones concern none of them, and need not be decoded.
    names = [json.dumps(name)[1:-1].encode() for name in (*labels, *ids)]
    for path, file in tree.items():
        if path.startswith(f"{layout.TOMBSTONES}/") and any(one in file.content for one in names):
            tree[path] = _following(file, labels, ids)
    stored = {old.id: tree.pop(records.project_path(old), None) for old in changed}
    for old, new in changed.items():
        path = records.project_path(new)
        tree[path] = encoded(new, [tree.get(path) or stored.get(new.id) or stored[old.id]])
    return tree


def _with_folders_moved(tree: Tree, labels: dict[str, str]) -> Tree:
    """A folder may already have the name, and then gets the entries and files of both."""
    moving = sorted(path for path in tree if "/" in path and path.partition("/")[0] in labels)
    result = {path: tree[path] for path in tree.keys() - moving}
    for path in moving:
        file, label = tree[path], labels[path.partition("/")[0]]
        if not layout.is_document(path):
            result[relabelling.free_path(path, label, result)] = file
            continue
        new_path = relabelling.in_folder(path, label)
        content = relabelling.moved_document(file.content, path, new_path)
        if there := result.get(new_path):
            content = relabelling.joined_documents(there.content, content, new_path)
        result[new_path] = File(content, file.mode)
    return result


def _following(file: File, labels: dict[str, str], ids: dict[str, str]) -> File:
    stone = decoded(file, Tombstone)
    new = stone and relabelling.following(stone, labels, ids)
    return file if new == stone else encoded(new, [file])
