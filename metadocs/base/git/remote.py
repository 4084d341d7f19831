"""Talking to a repo's remote. It never forces, never prompts, and holds no lock meanwhile."""

import re
from pathlib import Path

from metadocs.base.errors import Failure
from metadocs.base.git.repository import Repository
from metadocs.base.git.runner import IN_FOREGROUND
from metadocs.base.processes import Finished

WITH_PASSWORD = re.compile(r"https?://[^/]*@|[^/]+://[^/@]*:[^/]*@", re.IGNORECASE)
_RACE = ("fetch first", "non-fast-forward", "cannot lock ref", "failed to update ref", "stale")
_CHECK_ACCESS = "Check the network, and that git can reach it without asking for a password."


class Remote(Repository):
    def __init__(self, root: Path, name: str, local_branch: str | None = None) -> None:
        super().__init__(root)
        self.name = name
        self._local_branch = local_branch

    @classmethod
    def of(cls, repo: Repository, branch: str | None = None) -> "Remote | None":
        """For that local branch, whichever is checked out later. By default, for HEAD's."""
        if not (remotes := repo._text("remote").split()):
            return None
        branch = branch or repo.branch()
        tracked = repo.setting(f"branch.{branch}.remote")
        name = next((one for one in (tracked, "origin", *remotes[:1]) if one in remotes), None)
        return cls(repo.root, name, branch) if name else None

    @classmethod
    def clone(cls, address: str, folder: Path) -> "Remote":
        """Nothing is checked out, and the branch is unborn: the first merge writes the files."""
        new = cls(folder, "origin")
        options = ("--quiet", "--no-checkout", "--no-local", "--origin=origin")
        done = new._attempt("-c", "init.defaultBranch=main", "clone", *options, "--", address, ".")
        if done.code:
            raise Failure("sync_failed", f"Cannot clone {address}: {_cause(done)}", _CHECK_ACCESS)
        if new.head():
            new._raw("update-ref", "-d", f"refs/heads/{new.branch()}")
        else:
            # The remote's own default branch does not exist, so another may hold the memory.
            new._answer("config", "--remove-section", new._section(), no="no such section")
            new._raw("symbolic-ref", "HEAD", f"refs/heads/{new._target()}")
        return new

    @property
    def address(self) -> str:
        """Without any credentials."""
        return without_credentials(self.setting(f"remote.{self.name}.url"))

    def fetch(self) -> str | None:
        """The commit at the tip of the remote's branch. None while the remote is empty."""
        before = self.tip()
        branches = f"+refs/heads/*:refs/remotes/{self.name}/*"
        options = ("--quiet", "--prune", "--no-tags", "--no-recurse-submodules")
        result = self._attempt(*IN_FOREGROUND, "fetch", *options, "--", self.name, branches)
        if result.code:
            raise self._failure("fetch from", result, _CHECK_ACCESS)
        return self.tip() or (before and self._follow_renamed_branch(before))

    def follow(self, address: str) -> None:
        """Take on a team's new address. Until it changes, one that was set by hand here stays."""
        if self.setting("metadocs.address") != address:
            self._raw("config", f"remote.{self.name}.url", address)
            self._raw("config", "metadocs.address", address)

    def tip(self) -> str | None:
        """As it was last seen."""
        return self._tips().get(self._target())

    def push(self, commit: str) -> bool:
        """False if someone else pushed first."""
        target = self._target()
        refspec = f"{commit}:refs/heads/{target}"
        result = self._attempt("push", "--no-follow-tags", "--", self.name, refspec)
        if result.code and any(sign in result.stderr.decode(errors="replace") for sign in _RACE):
            return False
        if result.code:
            raise self._failure("push to", result, "Check that `git push` works there unattended.")
        # The push stands even if this fails, and the next fetch makes it good.
        self._attempt("update-ref", f"refs/remotes/{self.name}/{target}", commit)
        self.track()
        return True

    def track(self) -> None:
        """Let a plain `git pull` find the same branch."""
        if not self.setting(f"{(section := self._section())}.merge"):
            target = self._target()
            self._raw("config", f"{section}.remote", self.name)
            self._raw("config", f"{section}.merge", f"refs/heads/{target}")

    def unpushed(self, from_anywhere: bool = False) -> int:
        """The commits of HEAD that it lacks, or those of every branch, tag, stash and work tree."""
        tips = "--all" if from_anywhere else self.head()
        # By id, since `--remotes` fails on a stray file among the refs.
        lacking = ("--not", *self._tips().values())
        return int(self._text("rev-list", "--count", tips, *lacking)) if tips else 0

    def _follow_renamed_branch(self, old_tip: str) -> str | None:
        heirs = {name: tip for name, tip in self._tips().items() if self.is_ancestor(old_tip, tip)}
        if len(heirs) != 1:
            return None
        ((name, tip),) = heirs.items()
        self._raw("config", f"{self._section()}.merge", f"refs/heads/{name}")
        return tip

    def _section(self) -> str:
        return f"branch.{self._local_branch or self.branch()}"

    def _target(self) -> str:
        """The tracked branch. Before there is one, ours if the remote has it, or else its own."""
        branch = self._local_branch or self.branch() or ""
        if tracked := self.setting(f"branch.{branch}.merge"):
            return tracked.removeprefix("refs/heads/")
        tips = self._tips()
        return next((one for one in (branch, "main", "master", *tips) if one in tips), branch)

    def _tips(self) -> dict[str, str]:
        prefix = f"refs/remotes/{self.name}/"
        rows = self._text("for-each-ref", "--format=%(refname) %(objectname)", prefix)
        tips = dict(row.removeprefix(prefix).split() for row in rows.splitlines())
        return {name: tip for name, tip in tips.items() if name != "HEAD"}

    def _failure(self, action: str, result: Finished, remedy: str) -> Failure:
        return Failure(
            "sync_failed",
            f"{self.root} could not {action} {self.address}: {_cause(result)}",
            f"{remedy} The commits are safe here, and the next sync sends them.",
        )


def without_credentials(url: str) -> str:
    return re.sub(r"(?<=://)[^/]*@", "", url) if WITH_PASSWORD.match(url) else url


def _cause(result: Finished) -> str:
    said = result.stderr.decode(errors="replace").splitlines()
    return " ".join(" ".join(line for line in said if not line.startswith("hint:")).split())[:400]
