"""Several machines around one bare remote, each with a home and a git identity of its own."""

import io
import subprocess
import tarfile
from contextlib import contextmanager

import pytest

from tests.support.world import CHECKOUT, World

SHOP_REMOTE = "https://example.com/acme/shop.git"
_RELEASE = "e12ceb3"


class Machine(World):
    def __init__(self, root, name):
        root.mkdir()
        super().__init__(root)
        address = f"{name.lower()}@example.com"
        (self.home / ".gitconfig").write_text(f"[user]\nname = {name}\nemail = {address}\n")
        self.configure(engine="command", engine_command=str(self.model.program))

    def git(self, *arguments, at=None, check=True):
        argv = ["git", "-C", str(at or self.repo), *map(str, arguments)]
        done = subprocess.run(argv, env=self.env, capture_output=True, text=True)
        assert done.returncode == 0 or not check, done.stderr
        return done.stdout.strip()

    @property
    def team(self):
        (folder,) = self.state.glob("teams/[!.]*")
        return folder

    def shop(self, folder="shop"):
        known = self.root / "code" / folder
        return known if known.exists() else self.checkout(folder, SHOP_REMOTE)

    def learn(self, *operations, said, folder="shop", day="2026-11-03", code=0):
        self.session(self.shop(folder), day=day).exchange(said)
        self.model.replies(*operations)
        return self.run(code=code)

    def entry(self, title):
        (found,) = [one for one in self.json("list") if one["title"] == title]
        return found

    def retype(self, title, old, new):
        entry = self.entry(title)
        with open(f"{entry['repo']}/{entry['file']}", "r+") as file:
            text = file.read()
            assert old in text
            file.seek(0)
            file.truncate()
            file.write(text.replace(old, new))


def bare_remote(world, name="remote.git"):
    remote = world.root / name
    world.git("init", "-q", "--bare", "--initial-branch=main", remote, at=world.root)
    return remote


def objects_in(repo):
    """Every object, whether or not a branch leads to it."""
    return subprocess.check_output(
        ["git", "-C", repo, "cat-file", "--batch-all-objects", "--batch"]
    )


@contextmanager
def offline(remote):
    away = remote.rename(remote.with_suffix(".away"))
    try:
        yield
    finally:
        away.rename(remote)


def person(remote, name):
    machine = Machine(remote.parent / name, name)
    machine.cli("init", machine.repo)
    return machine


class _OnTheRelease(Machine):
    def cli(self, *arguments, code=0):
        return self.process(*arguments, code=code)


def on_the_release(remote):
    """A person who runs the first release."""
    archive = subprocess.run(["git", "-C", CHECKOUT, "archive", _RELEASE], capture_output=True)
    if archive.returncode:
        pytest.skip("this clone does not have the release's commit")
    old = _OnTheRelease(remote.parent / "old", "Old")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(old.root / "release", filter="data")
    old.env["PYTHONPATH"] = str(old.root / "release")
    assert "--waiting" not in old.cli("review", "--help").stdout
    old.cli("init", old.repo)
    return old


def share(machine, remote, *options):
    return machine.cli("share", remote, "--projects", "shop", "--yes", *options)


def push_by_hand(machine, files):
    machine.git("pull", "-q", at=machine.team)
    for path, text in files.items():
        (machine.team / path).parent.mkdir(exist_ok=True)
        (machine.team / path).write_text(text)
    machine.git("add", ".", at=machine.team)
    machine.git("commit", "-qm", "By hand", at=machine.team)
    machine.git("push", "-q", at=machine.team)


def other_laptop(founder):
    home = bare_remote(founder, "home.git")
    founder.git("remote", "add", "origin", home)
    founder.cli("sync")
    laptop = Machine(founder.root.parent / "laptop", "Founder")
    laptop.cli("init", home)
    return laptop


def forget(machine, title):
    machine.cli("forget", machine.entry(title)["id"], "--reason", "wrong")
