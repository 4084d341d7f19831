"""`backup`: copy, check the copy as a restore would, and only then replace the file."""

import os
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from metadocs.backup import archive, contents, credentials, databases, repos
from metadocs.backup.archive import Manifest, Unfit
from metadocs.backup.contents import CONFIG_FILE, INBOX, SETTINGS, STATE
from metadocs.backup.draft import draft_folder
from metadocs.backup.homes import names_of_home
from metadocs.backup.snapshot import Snapshot
from metadocs.base.errors import Failure, Problem
from metadocs.base.paths import Paths
from metadocs.base.text import one_line, shorten
from metadocs.config import Config
from metadocs.index.queries import read_to_the_end
from metadocs.scanner import Scanner
from metadocs.store.repo import Repo


@dataclass(frozen=True)
class Saved:
    file: Path
    repos: list[Path]
    # The state folder's files and folders that it holds, by name.
    stores: list[str]
    warnings: list[Problem]


def save(paths: Paths, config: Config, file: Path) -> Saved:
    root = Repo(config.require_repo()).root
    file = Path(os.path.realpath(file))
    _require_free(file, [root, paths.data_dir])
    with draft_folder(paths) as folder:
        try:
            return _write(Snapshot(paths, root, folder), folder, file, Scanner.configured(config))
        except Unfit as cause:
            raise Failure(
                "backup_failed",
                f"No backup was written, since it could not be restored: {cause}.",
                "Mend that, or move it elsewhere. `metadocs doctor` looks for damage. A repo that "
                "borrows another's objects needs `git repack -a`.",
            ) from None


def _write(snapshot: Snapshot, folder: Path, file: Path, scanner: Scanner) -> Saved:
    snapshot.take()
    faulty = contents.faults(snapshot.files)
    left_out = sorted(map(str, {*snapshot.left_out, *(snapshot.files[name] for name in faulty)}))
    files = {name: source for name, source in snapshot.files.items() if name not in faulty}
    for name in filter(databases.is_database, files):
        databases.check(folder / name, str(files[name]))
    for name, root in snapshot.repos.items():
        left_out += [f"{key} of {root}" for key in repos.strip_config(folder / name)]
        repos.check(folder / name, str(root))
        inside = (one.removeprefix(f"{name}/") for one in files if one.startswith(f"{name}/"))
        redacted = credentials.redact_uncommitted(root, folder / name, inside, scanner)
        left_out += [f"the secret in {root / path}" for path in redacted]
    cleared = credentials.clear_settings(folder / SETTINGS / CONFIG_FILE, scanner)
    left_out += [f"the setting {key}, which holds a secret" for key in cleared]
    left_out += _thin_inbox(files, folder, scanner)
    listed = {name: archive.listing_of(folder / name) for name in files}
    told = tuple(map(scanner.redact, left_out))
    manifest = Manifest(archive.FORMAT, time.time(), names_of_home(), listed, told)
    manifest.check()
    archive.write(file, folder, manifest)
    stores = {name.split("/")[1] for name in files if name.startswith(f"{STATE}/")}
    return Saved(file, list(snapshot.repos.values()), sorted(stores - {"teams"}), not_saved(told))


def _thin_inbox(files: dict[str, Path], folder: Path, scanner: Scanner) -> list[str]:
    """Its files are raw. One that the index has read is saved only as the index has it."""
    indexed, left_out = read_to_the_end(Paths.at(folder / STATE).index_file, "inbox"), []
    for name in [name for name in files if name.startswith(INBOX)]:
        if os.path.realpath(files[name]) in indexed:
            del files[name]
        # A redacted copy would count as other dialogue.
        elif credentials.has_secret(folder / name, scanner):
            left_out.append(f"{files.pop(name)}, which holds a secret (run `metadocs index` first)")
    return left_out


def _require_free(file: Path, saved: list[Path]) -> None:
    remedy = "Choose another name, such as ~/metadocs.tar.gz."
    if not file.parent.is_dir():
        raise Failure("bad_backup_file", f"There is no folder {file.parent}.", remedy)
    for folder in saved:
        if file.is_relative_to(folder.resolve()):
            raise Failure("bad_backup_file", f"{file} is in {folder}, which it would hold.", remedy)
    if file.exists() and not (
        file.is_file() and (not file.stat().st_size or archive.is_backup(file))
    ):
        raise Failure("bad_backup_file", f"{file} exists, and is not an earlier backup.", remedy)


def not_saved(left_out: Sequence[str]) -> list[Problem]:
    message = f"Not in the backup: {shorten(one_line('; '.join(left_out)), 2000)}."
    remedy = "It holds no link, no credential, and nothing that git could run. Keep those yourself."
    return [Problem("backup_left_out", message, remedy)] if left_out else []
