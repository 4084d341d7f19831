"""Talking to a repo's remote. It never forces, never prompts, and holds no lock meanwhile."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from metadocs.base import git
from metadocs.base.errors import Failure
from metadocs.base.files import make_private_dir
from metadocs.base.processes import Finished
from metadocs.store.git_repo import IN_FOREGROUND, GitRepo

_ADDRESS = re.compile(r"[a-zA-Z][\w+.-]*://.+|[^/\s]+:.+")
_PASSWORD = re.compile(r"https?://[^/]*@|[^/]+://[^/@]*:[^/]*@", re.IGNORECASE)
_RACE = ("fetch first", "non-fast-forward", "cannot lock ref", "failed to update ref", "stale")
_CHECK_ACCESS = "Check the network, and that git can reach it without asking for a password."


@dataclass(frozen=True)
class Remote:
    git_repo: GitRepo
    name: str

    @classmethod
    def of(cls, git_repo: GitRepo) -> "Remote | None":
        remotes = git.output(git_repo.root, "remote").split()
        tracked = git.answer(git_repo.root, "config", f"branch.{_branch(git_repo)}.remote")
        name = next((one for one in (tracked, "origin", *remotes[:1]) if one in remotes), None)
        return cls(git_repo, name) if name else None

    @property
    def address(self) -> str:
        """Without any credentials."""
        url = git.answer(self.git_repo.root, "config", f"remote.{self.name}.url")
        return re.sub(r"(?<=://)[^/]*@", "", url) if _PASSWORD.match(url) else url

    def fetch(self) -> str | None:
        """The commit at the tip of the remote's branch. None while the remote is empty."""
        before = self.tip()
        branches = f"+refs/heads/*:refs/remotes/{self.name}/*"
        options = ("--quiet", "--prune", "--no-tags", "--no-recurse-submodules")
        result = self._git(*IN_FOREGROUND, "fetch", *options, "--", self.name, branches)
        if result.code:
            raise self._failure("fetch from", result, _CHECK_ACCESS)
        return self.tip() or (before and self._follow_renamed_branch(before))

    def _follow_renamed_branch(self, old_tip: str) -> str | None:
        heirs = {
            name: tip
            for name, tip in self._tips().items()
            if git.is_ancestor(self.git_repo.root, old_tip, tip)
        }
        if len(heirs) != 1:
            return None
        ((name, tip),) = heirs.items()
        key = f"branch.{_branch(self.git_repo)}.merge"
        git.output(self.git_repo.root, "config", key, f"refs/heads/{name}")
        return tip

    def follow(self, address: str) -> None:
        """Take on a team's new address. Until it changes, one that was set by hand here stays."""
        if git.answer(self.git_repo.root, "config", "metadocs.address") != address:
            git.output(self.git_repo.root, "config", f"remote.{self.name}.url", address)
            git.output(self.git_repo.root, "config", "metadocs.address", address)

    def tip(self) -> str | None:
        """As it was last seen."""
        return self._tips().get(self._target())

    def push(self, commit: str) -> bool:
        """False if someone else pushed first."""
        target = self._target()
        result = self._git(
            "push", "--no-follow-tags", "--", self.name, f"{commit}:refs/heads/{target}"
        )
        if result.code and any(sign in result.stderr.decode(errors="replace") for sign in _RACE):
            return False
        if result.code:
            raise self._failure("push to", result, "Check that `git push` works there unattended.")
        self._git("update-ref", f"refs/remotes/{self.name}/{target}", commit)
        self.track()
        return True

    def track(self) -> None:
        """Let a plain `git pull` find the same branch."""
        section = f"branch.{_branch(self.git_repo)}"
        if not git.answer(self.git_repo.root, "config", f"{section}.merge"):
            target = self._target()
            git.output(self.git_repo.root, "config", f"{section}.remote", self.name)
            git.output(self.git_repo.root, "config", f"{section}.merge", f"refs/heads/{target}")

    def unpushed(self) -> int:
        outgoing = ("HEAD", "--not", f"--remotes={self.name}")
        return int(git.answer(self.git_repo.root, "rev-list", "--count", *outgoing) or 0)

    def _target(self) -> str:
        """The tracked branch. Before there is one, ours if the remote has it, or else its own."""
        branch = _branch(self.git_repo)
        if tracked := git.answer(self.git_repo.root, "config", f"branch.{branch}.merge"):
            return tracked.removeprefix("refs/heads/")
        tips = self._tips()
        return next((one for one in (branch, "main", "master", *tips) if one in tips), branch)

    def _tips(self) -> dict[str, str]:
        prefix = f"refs/remotes/{self.name}/"
        rows = git.output(
            self.git_repo.root, "for-each-ref", "--format=%(refname) %(objectname)", prefix
        )
        tips = dict(row.removeprefix(prefix).split() for row in rows.splitlines())
        return {name: tip for name, tip in tips.items() if name != "HEAD"}

    def _git(self, *arguments: str) -> Finished:
        return git.attempt(self.git_repo.root, *arguments)

    def _failure(self, action: str, result: Finished, remedy: str) -> Failure:
        return Failure(
            "sync_failed",
            f"{self.git_repo.root} could not {action} {self.address}: {_cause(result)}",
            f"{remedy} The commits are safe here, and the next sync sends them.",
        )


def no_remote(root: Path) -> Failure:
    return Failure(
        "sync_failed",
        f"{root} has no remote to sync with.",
        "Add one there with `git remote add origin URL`, or run `metadocs config push false`.",
    )


def is_address(typed: str) -> bool:
    """Whether it names a remote, and not a folder to work in."""
    folder = Path(os.path.expanduser(typed))
    if os.path.lexists(folder):
        return os.path.isfile(folder / "HEAD") and os.path.isdir(folder / "objects")
    return bool(_ADDRESS.fullmatch(typed))


def checked_address(typed: str) -> str:
    """An address that means the same in any folder, and that is safe to record."""
    remedy = "Give a URL, `host:path`, or the folder of a bare repository."
    if not typed.strip() or typed.startswith("-") or "::" in typed[:12] or not typed.isprintable():
        raise Failure("bad_remote", "That is not the address of a git remote.", remedy)
    if _PASSWORD.match(typed):
        raise Failure(
            "bad_remote",
            "The address holds credentials, which would be stored with it.",
            "Leave them out, and use a git credential helper or an SSH key.",
        )
    is_url = _ADDRESS.fullmatch(typed) and not os.path.lexists(typed)
    return typed if is_url else os.path.abspath(os.path.expanduser(typed))


def clone(address: str, folder: Path) -> Remote:
    """Nothing is checked out, and the branch is left unborn: the first merge writes the files."""
    make_private_dir(folder)
    options = ("--quiet", "--no-checkout", "--no-local", "--origin=origin")
    result = git.attempt(
        folder, "-c", "init.defaultBranch=main", "clone", *options, "--", address, "."
    )
    if result.code:
        raise Failure("sync_failed", f"Cannot clone {address}: {_cause(result)}", _CHECK_ACCESS)
    remote = Remote(GitRepo(folder), "origin")
    branch = _branch(remote.git_repo)
    if remote.git_repo.head():
        git.output(folder, "update-ref", "-d", f"refs/heads/{branch}")
    else:
        # The remote's own default branch does not exist, so another may hold the memory.
        git.answer(folder, "config", "--remove-section", f"branch.{branch}")
        git.output(folder, "symbolic-ref", "HEAD", f"refs/heads/{remote._target()}")
    return remote


def _branch(git_repo: GitRepo) -> str:
    return git.answer(git_repo.root, "symbolic-ref", "--short", "HEAD")


def _cause(result: Finished) -> str:
    said = result.stderr.decode(errors="replace").splitlines()
    return " ".join(" ".join(line for line in said if not line.startswith("hint:")).split())[:400]
