"""What `install` changed on this machine, and the backups that it made."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from metadocs.base.errors import Failure
from metadocs.base.files import try_lock, write_atomically
from metadocs.base.jsonfile import JsonFile
from metadocs.base.paths import Paths
from metadocs.install.hosts import PARTS, TITLES, Target

_LOCK_SECONDS = 30


@dataclass
class InstalledFile:
    agent: str
    part: str
    # Whether we made the file.
    created: bool = False
    # The name of its backup from before our part was in it.
    original: str | None = None


@dataclass
class InstallRecord:
    version: int = 1
    # By path.
    files: dict[str, InstalledFile] = field(default_factory=dict)
    created_folders: list[str] = field(default_factory=list)

    @property
    def targets(self) -> list[Target]:
        return [Target(one.agent, one.part, Path(path)) for path, one in self.files.items()]


def backups_dir(paths: Paths) -> Path:
    return paths.data_dir / "backups"


def load(paths: Paths) -> InstallRecord:
    record = _file(paths).read() or InstallRecord()
    if not all(one.part in PARTS and one.agent in TITLES for one in record.files.values()):
        raise _file(paths).newer()
    return record


def save(paths: Paths, record: InstallRecord) -> None:
    if record.files:
        _file(paths).write(record)
    else:
        paths.install_file.unlink(missing_ok=True)


def _file(paths: Paths) -> JsonFile[InstallRecord]:
    remedy = "Delete it and run `metadocs install` again. `--remove` works without it."
    return JsonFile(paths.install_file, InstallRecord, "install_record", remedy)


@contextmanager
def locked(paths: Paths) -> Iterator[None]:
    with try_lock(paths.data_dir / "install.lock", _LOCK_SECONDS) as won:
        if not won:
            raise Failure(
                "install_busy", "Another metadocs is changing your agents' files.", "Try again."
            )
        yield


def back_up(paths: Paths, target: Target, content: bytes) -> Path:
    """Not beside the file, which may hold keys and be in a repo of dotfiles."""
    stamp = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())
    name = f"{target.agent}-{target.path.name.lstrip('.')}.{stamp}"
    names = (backups_dir(paths) / (f"{name}-{number}" if number else name) for number in count())
    backup = next(path for path in names if not path.exists())
    write_atomically(backup, content)
    return backup
