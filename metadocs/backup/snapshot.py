"""Copying everything as of one moment, even during a run.

Every repo's writer lock is held meanwhile. So the copy is what a crash would leave, and the order
of writes makes that lose nothing: a saved reply is applied again, and its ids make that safe.
"""

import os
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from metadocs.backup import contents, databases
from metadocs.backup.contents import REPO, SETTINGS, SETTINGS_FILES, STATE
from metadocs.base.errors import Failure
from metadocs.base.files import make_private_dir, try_lock
from metadocs.base.git import WorkTree
from metadocs.base.paths import Paths

_LOCK_WAIT_SECONDS = 150
_ATTEMPTS = 4
# What git's folder has that is not copied, and that the person may miss.
_MISSED = ("hooks/", "modules/", "worktrees/", "rebase-merge/", "rebase-apply/", "sequencer/")


class Snapshot:
    def __init__(self, paths: Paths, home_repo: Path, folder: Path) -> None:
        self._paths = paths
        self._home_repo = home_repo
        self._folder = folder
        # Each is copied by itself or not at all, even if one is inside another.
        own = (home_repo, paths.data_dir, paths.log_dir, folder)
        self._apart = {os.path.realpath(one) for one in own}
        # By its name in the archive, where each file and each repo came from.
        self.files: dict[str, Path] = {}
        self.repos: dict[str, Path] = {}
        self.left_out: set[Path] = set()

    def take(self) -> None:
        # No lock keeps git from packing its objects, or a hook from removing an old record.
        for attempts_left in reversed(range(_ATTEMPTS)):
            shutil.rmtree(self._folder, ignore_errors=True)
            make_private_dir(self._folder)
            self.files, self.left_out = {}, set()
            try:
                with self._writers_kept_out():
                    self._copy_all()
                return
            except FileNotFoundError:
                if not attempts_left:
                    raise

    @contextmanager
    def _writers_kept_out(self) -> Iterator[None]:
        deadline = time.monotonic() + _LOCK_WAIT_SECONDS
        while time.monotonic() < deadline:
            self.repos = self._find_repos()
            # All or none, since a writer that has one may be waiting for another.
            with ExitStack() as held:
                locks = (
                    f"{_tree(root).git_dir}/metadocs/writer.lock" for root in self.repos.values()
                )
                won = all(held.enter_context(try_lock(Path(lock), 0.5)) for lock in locks)
                if won and self.repos == self._find_repos():
                    yield
                    return
            time.sleep(0.1)
        raise Failure("repo_busy", "Another metadocs is still writing.", "Try again later.")

    def _find_repos(self) -> dict[str, Path]:
        """With the clones that were put away because they had work that was not pushed."""
        clones = (
            one
            for one in sorted(self._paths.teams_dir.glob("*"))
            if WorkTree.at(str(one)) and not contents.is_left_out_of_state(f"teams/{one.name}")
        )
        return {REPO: self._home_repo} | {f"{STATE}/teams/{one.name}": one for one in clones}

    def _copy_all(self) -> None:
        state = self._paths.data_dir

        def is_wanted(inside: str) -> bool:
            return (
                not contents.is_left_out_of_state(inside) and f"{STATE}/{inside}" not in self.repos
            )

        # The index first: what it has as done must be in the copy of the review queue.
        found = self._files_in(state, is_wanted, follow_links=True)
        for inside in sorted(found, key=lambda one: state / one != self._paths.index_file):
            self._copy(state / inside, f"{STATE}/{inside}")
        for name, root in self.repos.items():
            self._copy_repo(root, name)
        for name in SETTINGS_FILES:
            if (file := self._paths.config_dir / name).exists():
                self._copy(file, f"{SETTINGS}/{name}")

    def _copy_repo(self, root: Path, name: str) -> None:
        for inside in self._files_in(root, lambda inside: inside != ".git"):
            self._copy(root / inside, f"{name}/{inside}")
        tree = _tree(root)
        folders = dict.fromkeys(Path(one).resolve() for one in (tree.common_dir, tree.git_dir))
        strays = [one.relative_to(tree.common_dir) for one in tree.stray_refs()]
        # A fetch takes no writer lock. It stores objects before the refs that lead to them.
        for is_wanted in (lambda one: one != "objects", lambda one: one.startswith("objects")):
            for folder in folders:
                for inside in self._files_in(folder, is_wanted):
                    if any(map(Path(inside).is_relative_to, strays)):
                        # Where the next writer would set it aside.
                        self._copy(folder / inside, f"{name}/.git/metadocs/strays/0/{inside}")
                    elif contents.is_git_data(inside):
                        self._copy(folder / inside, f"{name}/.git/{inside}")
                    elif inside.startswith(_MISSED) and not inside.endswith(".sample"):
                        self.left_out.add(folder / inside.partition("/")[0])

    def _files_in(
        self, top: Path, is_wanted: Callable[[str], bool], follow_links: bool = False
    ) -> list[str]:
        found, waiting, seen = [], [""], set(self._apart)
        while waiting:
            with os.scandir(top / (folder := waiting.pop())) as listing:
                wanted = [one for one in listing if is_wanted(folder + one.name)]
            for one in wanted:
                if one.is_file(follow_symlinks=follow_links):
                    found.append(folder + one.name)
                elif one.name == ".git" or not one.is_dir(follow_symlinks=follow_links):
                    self.left_out.add(Path(one.path))
                elif (real := os.path.realpath(one.path)) not in seen:
                    seen.add(real)
                    waiting.append(f"{folder}{one.name}/")
        return sorted(found)

    def _copy(self, source: Path, name: str) -> None:
        target = self._folder / name
        make_private_dir(target.parent)
        if databases.is_database(name):
            databases.copy(source, target)
        else:
            shutil.copyfile(source, target)
            info = source.stat()
            target.chmod(0o600 | info.st_mode & 0o100)
            os.utime(target, ns=(info.st_atime_ns, info.st_mtime_ns))
        self.files[name] = source


def _tree(root: Path) -> WorkTree:
    if not (tree := WorkTree.at(str(root))):
        raise FileNotFoundError(2, "It is not a usable git repository", str(root / ".git"))
    return tree
