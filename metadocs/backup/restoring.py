"""`init --from`: unpack aside, check and fit everything there, and only then move it into place."""

import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from metadocs.backup import archive, contents, databases, repos, settings
from metadocs.backup.archive import Manifest, Unfit
from metadocs.backup.contents import CONFIG_FILE, REPO, RULES_FILE, SETTINGS, STATE
from metadocs.backup.fitting import fit_state
from metadocs.backup.homes import HomeChange
from metadocs.backup.saving import not_saved
from metadocs.backup.settings import Consent
from metadocs.base import git
from metadocs.base.errors import Failure, Problem
from metadocs.base.files import (
    make_private_dir,
    read_if_present,
    scratch_name,
    try_lock,
    write_atomically,
)
from metadocs.base.paths import Paths
from metadocs.base.text import shorten
from metadocs.store.repo import Repo
from metadocs.store.team import memberships
from metadocs.writing.create import refuse_unsuitable

_LOCK_WAIT_SECONDS = 1


@dataclass(frozen=True)
class Restored:
    made: float
    # Where the repos sync to.
    remotes: list[str]
    warnings: list[Problem]


def restore(
    paths: Paths, file: Path, root: Path, chosen: Mapping[str, object], consent: Consent
) -> Restored:
    """`chosen` are settings that the person has named, which outrank the archive's."""
    refuse_unsuitable(root)
    folder = scratch_name(git.nearest_folder(root) / "restore")
    if root.exists() and set(root.iterdir()) - {folder}:
        remedy = "Name a new or empty folder. A restore overwrites nothing."
        raise Failure("bad_repo", f"{root} is in use.", remedy)
    with _scratch(folder):
        staged = folder / SETTINGS / CONFIG_FILE
        try:
            manifest = archive.unpack(file, folder)
            _check(folder, manifest)
            change = HomeChange(manifest.homes, str(Path.home()))
            unseen = settings.fit(staged, paths.config_file, {**chosen, "repo": str(root)}, change)
            remotes = _fit(folder, manifest, change)
        except Unfit as cause:
            raise _refused(file, f"{cause}.") from None
        except Failure as failure:
            if failure.problem.code.endswith("_newer"):
                raise _refused(file, "it is from a newer metadocs.", "Upgrade metadocs.") from None
            if str(folder) not in failure.problem.message:
                raise
            raise _refused(file, failure.problem.message.replace(f"{folder}/", "")) from None
        moves = _moves(folder, root, paths)
        _require_vacant(paths, moves)
        settings.require_consent(staged, unseen, consent)
        _put_in_place(paths, moves, folder / SETTINGS)
    return Restored(manifest.made, remotes, not_saved(manifest.left_out))


@contextmanager
def _scratch(folder: Path) -> Iterator[None]:
    """Its name is fixed, so that the next restore clears away what a killed one left."""
    if folder.is_symlink() or (folder.exists() and folder.stat().st_uid != os.getuid()):
        raise Failure("bad_repo", f"{folder} is not yours.", "Restore under a folder of your own.")
    with try_lock(lock := folder / "restore.lock", 0) as won:
        if not won:
            raise Failure("backup_busy", "Another restore is under way.", "Let it finish.")
        try:
            for left in set(folder.iterdir()) - {lock}:
                _remove(left)
            yield
        finally:
            shutil.rmtree(folder)


def _check(folder: Path, manifest: Manifest) -> None:
    if f"{SETTINGS}/{CONFIG_FILE}" not in manifest.files:
        raise Unfit("it has no settings")
    for name in contents.repos_among(manifest.files):
        repos.check(folder / name, archive.quoted(name))
    home = Repo(folder / REPO)
    home.require_writable()
    if home.record.role != "home":
        raise Unfit("its repo is not a home repo")
    for name in filter(databases.is_database, manifest.files):
        databases.check(folder / name, archive.quoted(name))


def _fit(folder: Path, manifest: Manifest, change: HomeChange) -> list[str]:
    state = Paths.at(folder / STATE)
    databases.upgrade(state, folder / "new")
    fit_state(state, change)
    remotes = [
        address
        for name in contents.repos_among(manifest.files)
        for address in repos.move_remotes(folder / name, change)
    ]
    # A sync goes by these, and clones a team that is missing.
    remotes += [change.if_there(one.remote) for one in memberships(Repo(folder / REPO))]
    return list(dict.fromkeys(remotes))


def _moves(folder: Path, root: Path, paths: Paths) -> dict[Path, Path]:
    """By where each goes. A folder that is there already, such as the inbox, is added to."""
    moves = {root / one.name: one for one in (folder / REPO).iterdir()}
    for one in (folder / STATE).iterdir():
        target = paths.data_dir / one.name
        if one.is_dir() and target.is_dir():
            moves |= {target / child.name: child for child in one.iterdir()}
        elif not contents.is_left_out_of_state(one.name):
            moves[target] = one
    return moves


def _require_vacant(paths: Paths, moves: Mapping[Path, Path]) -> None:
    taken = [one for one in moves if os.path.lexists(one) and not databases.is_unused(paths, one)]
    if taken:
        raise Failure(
            "restore_in_use",
            "Nothing was restored, since this machine has data of its own: "
            f"{shorten(', '.join(sorted(map(str, taken))), 1000)}.",
            "Move those elsewhere, or set METADOCS_HOME to a new folder. If only the repo is lost, "
            "run `init` without --from, and the next run brings its entries back.",
        )


def _put_in_place(paths: Paths, moves: Mapping[Path, Path], staged_settings: Path) -> None:
    """All or nothing. The settings come last, since they are what makes a machine set up."""
    with try_lock(paths.run_lock, _LOCK_WAIT_SECONDS) as won, ExitStack() as undo:
        if not won:
            raise Failure("run_in_progress", "A run is in progress.", "Let it finish.")
        # The person may have taken a while to answer.
        _require_vacant(paths, moves)
        for target, source in moves.items():
            if not target.parent.exists():
                make_private_dir(target.parent)
                undo.callback(target.parent.rmdir)
            if databases.is_database(f"{STATE}/{target.name}"):
                # SQLite would play the log of a deleted database into this one.
                for ending in ("-wal", "-shm", "-journal"):
                    Path(f"{target}{ending}").unlink(missing_ok=True)
            undo.callback(_remove, target)
            shutil.move(source, target)
        for name in (RULES_FILE, CONFIG_FILE):
            if content := read_if_present(staged_settings / name):
                # Resolved, because a config kept with someone's dotfiles is a link.
                target = (paths.config_dir / name).resolve()
                before = read_if_present(target)
                write_atomically(target, content)
                undo.callback(_put_back, target, before)
        undo.pop_all()


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def _put_back(file: Path, content: bytes | None) -> None:
    if content is None:
        file.unlink()
    else:
        write_atomically(file, content)


def _refused(file: Path, cause: str, remedy: str = "") -> Failure:
    return Failure(
        "backup_refused",
        f"Cannot restore {file}: {cause}",
        f"Nothing was changed. {remedy or 'Use another copy, or make one with `metadocs backup`.'}",
    )
