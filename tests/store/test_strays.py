"""What editors and sync services leave in the repo stops nothing, and is not read."""

import shutil
from functools import partial

import pytest

from metadocs.base import strays
from tests.support.numbered import SAID, has, learn, title
from tests.support.people import bare_remote, person
from tests.support.stories import fact

COPIES = [
    "{} (conflicted copy){}",
    "{} (Ann's conflicted copy 2026-11-03){}",
    "{} (Kopie mit Konflikt 2026-11-03){}",
    "{}.sync-conflict-20261103-101500-ABCDEFG{}",
    "{} 2{}",
    "{} copy{}",
    "{} (1){}",
    "{}{}~",
]
# Git would take these for branches, as they may be.
NOT_AMONG_REFS = ["{}-LAPTOP{}", "{}{}.bak", "{}{}.orig"]


@pytest.fixture
def machine(bare_world):
    remote = bare_remote(bare_world)
    machine = person(remote, "Owner")
    machine.git("remote", "add", "origin", remote)
    machine.configure(push=True, topics=["travel"])
    personal = fact(1, SAID).replace("scope: project", "scope: user\ntopic: travel")
    machine.learn(fact(0, SAID), personal, fact(2, SAID), said=SAID)
    machine.cli("forget", machine.entry(title(2))["id"], "--reason", "wrong")
    machine.cli("pin", machine.entry(title(0))["id"])
    return machine


def litter(places, forms):
    for place in places:
        for form in forms:
            copy = partial(shutil.copytree, symlinks=True) if place.is_dir() else shutil.copy
            copy(place, place.with_name(form.format(place.stem, place.suffix)))
        place.with_name(f".{place.name}.swp").write_bytes(b"b0VIM\0\xff")
        place.with_name(f".#{place.name}").symlink_to("owner@laptop.123")
        place.with_name(f"._{place.name}").write_bytes(b"\0\5\x16\7")
        for name in (".DS_Store", "desktop.ini", "Icon\r"):
            place.with_name(name).write_bytes(b"\0\xff")


def test_strays_beside_every_file_and_folder(machine):
    files = [machine.repo / path for path in machine.git("ls-files").splitlines()]
    litter([*files, machine.repo / "shop"], COPIES + NOT_AMONG_REFS)
    assert machine.problems() == {}
    for seed in (0, 1):
        machine.cli("forget", machine.entry(title(seed))["id"], "--reason", "wrong")
    assert learn(machine, 3)["problems"] == []
    assert has(machine, 3)
    added = machine.git("diff", "--name-only", "--diff-filter=A", "HEAD~3").splitlines()
    assert [path.rpartition("/")[0] for path in added] == [".metadocs/tombstones"] * 2


def test_strays_in_gits_own_folder(machine):
    git = machine.repo / ".git"
    names = ["refs/heads/main", "refs/remotes/origin/main", "refs/remotes/origin", "HEAD", "index"]
    litter([git / name for name in (*names, "config", "logs/refs/heads/main")], COPIES)
    assert machine.problems() == {}
    assert learn(machine, 3)["problems"] == []
    assert machine.git("branch", "--all", "--format=%(refname:short)") == "main\norigin/main"
    assert machine.json("status")["repos"][0]["unpushed"] == 0
    assert list(git.glob("metadocs/strays/*/refs/heads/main 2"))


def test_a_topic_that_is_only_named_like_a_copy_is_read(machine):
    (machine.repo / "topics/travel 2.md").write_text(f"## {title(4)}\n\nThe second trip.\n")
    machine.run()
    assert has(machine, 0, 1, 4)


@pytest.mark.parametrize("name", ["merge (conflict notes).md", "conflicts.md", "c#.md", "a~b.md"])
def test_ordinary_names_are_no_strays(name):
    assert not strays.is_stray(name)
