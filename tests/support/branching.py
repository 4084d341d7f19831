"""A small project with a real history, in which work is done on branches and lands or does not."""

import subprocess

from metadocs.base import git
from metadocs.entries.basis import Basis
from metadocs.projects.landing import Landing

DAY = "2026-11-03"
PYTHON = (
    "shop/mail.py",
    "def send(receipt):\n    return post(receipt)\n",
    "def send(receipt):\n    bird = release_pigeon()\n    return bird.carry(receipt)\n",
)
TYPESCRIPT = (
    "src/mäil box.ts",
    "export function send(r: Receipt) {\n  return post(r);\n}\n",
    "export function send(r: Receipt) {\n  const b = releasePigeon();\n  return b.carry(r);\n}\n",
)


class Code:
    """Everything happens on one day, unless `day` is changed."""

    def __init__(self, world, folder, language=PYTHON):
        self.world, self.folder, self.day, self._second = world, folder, DAY, 0
        self.file, self.before, self.after = language

    def start(self):
        self.folder.mkdir(parents=True, exist_ok=True)
        self.git("init", "-q")
        self.git("checkout", "-qB", "main")
        self.commit({self.file: self.before}, "Send receipts")
        return self

    def git(self, *arguments):
        self._second += 1
        moment = f"{self.day}T12:{self._second // 60:02}:{self._second % 60:02}Z"
        env = self.world.env | {"GIT_AUTHOR_DATE": moment, "GIT_COMMITTER_DATE": moment}
        person = ["-c", "user.name=Owner", "-c", "user.email=owner@example.com"]
        argv = ["git", "-C", self.folder, *person, *arguments]
        done = subprocess.run(argv, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def write(self, files):
        for path, text in files.items():
            (self.folder / path).parent.mkdir(exist_ok=True)
            (self.folder / path).write_text(text)

    def commit(self, files, subject="Change things"):
        self.write(files)
        self.git("add", "-A")
        self.git("commit", "-qm", subject)
        return self.git("rev-parse", "--short", "HEAD")

    def work(self, files=None, branch="spike"):
        files = files or {self.file: self.after}
        self.git("switch", "-qc", branch)
        commit = self.commit(files, "Send receipts by pigeon")
        self.git("switch", "-q", "-")
        return Basis(tuple(files), branch, (commit,))

    def land(self, how="squash", branch="spike"):
        if how != "fast-forward":
            self.commit({"NEWS": f"Something else, before {branch}\n"})
        if how == "rebase":
            self.git("rebase", "-q", "main", branch)
            self.git("switch", "-q", "main")
        if how == "cherry-pick":
            self.git("cherry-pick", branch)
        elif how == "squash":
            self.git("merge", "-q", "--squash", branch)
            self.git("commit", "-qm", "Modernise delivery (#7)")
        else:
            self.git("merge", "-q", "--no-edit", branch)

    def collect_garbage(self):
        self.git("reflog", "expire", "--expire=now", "--all")
        self.git("gc", "-q", "--prune=now")

    def clone(self, name, *options):
        self.git("clone", "-q", *options, f"file://{self.folder}", self.folder.parent / name)
        return Code(self.world, self.folder.parent / name, (self.file, self.before, self.after))

    def landing(self):
        return Landing(git.Repository(self.folder))

    def verdict(self, basis, day=DAY):
        with self.world.in_use():
            return self.landing().of(basis, day)
