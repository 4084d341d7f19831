"""How a repo's last sync went. It is kept in `.git/metadocs/`, and may be deleted."""

from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from metadocs.base.errors import Problem
from metadocs.base.files import read_if_present, write_atomically
from metadocs.store.git_repo import GitRepo


@dataclass(frozen=True)
class SyncRecord:
    format: int = 1
    # When a sync last went through.
    time: float | None = None
    problem: Problem | None = None
    # The remote's commit that was last merged or pushed. A remote without it has been rewritten.
    tip: str | None = None
    address: str = ""
    # The claim of each entry as the person last wrote it here, by id.
    edits: dict[str, str] = field(default_factory=dict)


def last_sync(git_repo: GitRepo) -> SyncRecord:
    try:
        return msgspec.json.decode(read_if_present(_file(git_repo)) or b"{}", type=SyncRecord)
    except ValueError:
        return SyncRecord()


def record_sync(git_repo: GitRepo, record: SyncRecord) -> None:
    write_atomically(_file(git_repo), msgspec.json.encode(record))


def _file(git_repo: GitRepo) -> Path:
    return git_repo.private_dir / "sync.json"
