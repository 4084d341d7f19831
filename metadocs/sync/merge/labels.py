"""Giving each project one id and one folder on every side, before entries are compared."""

from dataclasses import replace

from metadocs.entries import document, layout, records
from metadocs.entries.project import Project, counterpart, free_label, slug
from metadocs.entries.records import Tombstone
from metadocs.sync.merge.screening import decoded, encoded
from metadocs.sync.merge.sides import Sides
from metadocs.sync.tree import File, Tree


def with_agreed_projects(trees: Sides[Tree]) -> Sides[Tree]:
    known = trees.map(projects_in)
    agreed = _agreed(known, taken={path.partition("/")[0] for path in trees.remote})
    return Sides(
        *(_renamed(tree, one, agreed) for tree, one in zip(trees.all, known.all, strict=True))
    )


def projects_in(tree: Tree) -> dict[str, Project]:
    files = (file for path, file in tree.items() if path.startswith(f"{layout.PROJECTS}/"))
    found = filter(None, (decoded(file, Project) for file in files))
    return {one.id: one for one in found if one.label == slug(one.label) and "/" not in one.id}


def _agreed(known: Sides[dict[str, Project]], taken: set[str]) -> dict[str, Project]:
    """What each id stands for from now on. The remote's name and id win."""
    agreed = dict(known.remote)
    taken = taken | {one.label for one in known.remote.values()}
    unclaimed = {key: one for key, one in known.remote.items() if key not in known.local}
    newcomers = []
    for key, mine in known.local.items():
        theirs = known.remote.get(key) or counterpart(mine, unclaimed.values())
        if theirs is None:
            newcomers.append(mine)
            continue
        unclaimed.pop(theirs.id, None)
        before = known.base.get(key)
        renamed_here = before and before.label == theirs.label and mine.label not in taken
        aliases = tuple(sorted({*mine.aliases, *theirs.aliases}))
        label = mine.label if renamed_here else theirs.label
        agreed[key] = agreed[theirs.id] = Project(theirs.id, label, aliases)
        taken.add(label)
    keeping = {one.label for one in newcomers} - taken
    for mine in newcomers:
        label = mine.label
        if label not in keeping:
            label = free_label(label, mine.id, taken | keeping)
        agreed[mine.id] = replace(mine, label=label)
        taken.add(label)
    return agreed


def _renamed(tree: Tree, known: dict[str, Project], agreed: dict[str, Project]) -> Tree:
    changed = {one: agreed[key] for key, one in known.items() if agreed.get(key, one) != one}
    if not changed:
        return tree
    labels = {old.label: new.label for old, new in changed.items() if old.label != new.label}
    ids = {old.id: new.id for old, new in changed.items() if old.id != new.id}
    stays, moves = {}, {}
    for path, file in tree.items():
        folder, _, name = path.partition("/")
        if name and folder in labels:
            new_path = f"{labels[folder]}/{name}"
            moves[new_path] = moved(file, path, new_path) if layout.is_document(path) else file
        elif (labels or ids) and path.startswith(f"{layout.TOMBSTONES}/"):
            stays[path] = _following(file, labels, ids)
        else:
            stays[path] = file
    for old, new in changed.items():
        stored = stays.pop(records.project_path(old), None)
        moves[records.project_path(new)] = encoded(new, [stored])
    return _joined(stays, moves)


def moved(file: File, path: str, new_path: str) -> File:
    """A typed entry's id follows its place, so it is fixed in writing before it moves."""
    found = document.parse(path, file.content)
    if found.fault:
        return file
    for entry in [one for one in found.entries.values() if "id" not in one.meta]:
        found = found.with_entry(entry.with_id(entry.id))
    old, new = layout.heading_for(path), layout.heading_for(new_path)
    text = new + found.text.removeprefix(old) if found.text.startswith(old) else found.text
    return File(text.encode(), file.mode)


def _joined(stays: Tree, moves: Tree) -> Tree:
    """A folder that was made by hand may already have the name that a project is given."""
    clashing = (path for path in moves.keys() & stays.keys() if layout.is_document(path))
    joined = {path: File(stays[path].content + b"\n" + moves[path].content) for path in clashing}
    return stays | moves | joined


def _following(file: File, labels: dict[str, str], ids: dict[str, str]) -> File:
    stone = decoded(file, Tombstone)
    if stone is None or stone.project is None:
        return file
    folder, _, name = stone.file.partition("/")
    project = ids.get(stone.project) or labels.get(stone.project) or stone.project
    new = replace(stone, project=project, file=f"{labels.get(folder, folder)}/{name}")
    return file if new == stone else encoded(new, [file])
