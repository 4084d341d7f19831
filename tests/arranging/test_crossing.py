"""The three-way merge of renamed and merged projects, on plain trees."""

import random

import pytest

from metadocs.entries import document, layout, records
from metadocs.entries.project import Project
from metadocs.sync.merge import merge
from metadocs.sync.merge.labels import _renamed, projects_in
from metadocs.sync.merge.screening import encoded
from metadocs.sync.merge.sides import Sides
from metadocs.sync.tree import File

NAMES = ("shop", "billing", "mail")


def start():
    tree = {}
    for name in NAMES:
        project = Project(f"{name}id", name, (f"remote:example.com/{name}",))
        tree[records.project_path(project)] = encoded(project, [])
        tree[f"{name}/notes.md"] = File(f"# {name}: notes\n\n## Of {name}\n\nTyped.\n".encode())
        tree[f"{name}/plan.txt"] = File(name.encode())
    return tree


def arranged(tree, commands):
    for verb, old, new in map(str.split, filter(None, commands.split(", "))):
        known = projects_in(tree)
        named = {one.label: one for one in known.values()}
        now = named[old].renamed(new) if verb == "rename" else named[new].absorbing(named[old])
        tree = _renamed(tree, known, known | {named[old].id: now, now.id: now})
    return tree


def merged(base, local, remote):
    done = merge(Sides(base, local, remote), False, (), "2025-03-05")
    assert done.entries.lost == []
    return done.tree


def places(tree):
    """Where the entry of each first project is, which must be where its checkout's go."""
    documents = (
        document.parse(path, tree[path].content) for path in tree if layout.is_document(path)
    )
    found = sorted((entry.title, entry.project) for one in documents for entry in one.sections)
    owners = [
        (f"Of {alias.rpartition('/')[2]}", one.label)
        for one in projects_in(tree).values()
        for alias in one.aliases
    ]
    assert found == sorted(owners)
    assert {one.content for one in tree.values()} >= {name.encode() for name in NAMES}
    return " ".join(dict(found)[f"Of {name}"] for name in NAMES)


@pytest.mark.parametrize(
    ("remote", "local", "expected"),
    [
        ("", "rename shop store", "store billing mail"),
        ("rename shop market", "rename shop store", "market billing mail"),
        ("rename shop x", "rename billing x", "x x-bill mail"),
        ("", "rename shop x, rename billing shop, rename x billing", "billing shop mail"),
        ("merge shop billing", "merge shop billing", "billing billing mail"),
        ("merge shop billing", "merge billing shop", "billing billing mail"),
        ("merge shop billing", "merge billing mail", "mail mail mail"),
        ("merge billing mail", "merge shop billing", "mail mail mail"),
        ("merge shop billing", "merge shop mail", "billing billing mail"),
        ("merge shop billing", "rename shop store", "billing billing mail"),
        ("rename shop store", "merge shop billing", "billing billing mail"),
        ("rename billing bills", "merge shop billing", "bills bills mail"),
        ("", "merge shop billing, rename mail shop", "billing billing shop"),
    ],
)
def test_arrangements_that_cross(remote, local, expected):
    base = start()
    tree = merged(base, arranged(base, local), arranged(base, remote))
    assert places(tree) == expected
    assert merged(tree, tree, tree) == tree


def test_a_merge_that_was_reverted_stays_so():
    before = start()
    after = arranged(before, "merge shop billing")
    renamed = arranged(after, "rename mail post")
    assert places(merged(after, before, renamed)) == "shop billing post"
    assert places(merged(after, renamed, before)) == "shop billing post"


@pytest.mark.parametrize("seed", range(4))
def test_any_arrangements_keep_every_entry_once_and_in_a_project(seed):
    chance = random.Random(seed)

    def some(tree):
        for _ in range(chance.randrange(4)):
            labels = sorted(one.label for one in projects_in(tree).values())
            old = chance.choice(labels)
            new = chance.choice([one for one in (*NAMES, "x", "y") if one != old])
            tree = arranged(tree, f"{'merge' if new in labels else 'rename'} {old} {new}")
        return tree

    for _ in range(50):
        base = some(start())
        tree = merged(base, some(base), remote := some(base))
        assert places(tree)
        assert merged(remote, remote, tree) == tree
