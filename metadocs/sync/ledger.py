"""How a repo's last sync went. It is kept in `.git/metadocs/`, and may be deleted."""

from dataclasses import dataclass, field

from metadocs.base.errors import Problem
from metadocs.base.jsonfile import JsonFile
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
    # A `tip` that a failure has said the remote no longer has.
    warned_of: str | None = None

    @property
    def was_warned(self) -> bool:
        return self.tip is not None and self.warned_of == self.tip


def last_sync(git_repo: GitRepo) -> SyncRecord:
    return _file(git_repo).read() or SyncRecord()


def record_sync(git_repo: GitRepo, record: SyncRecord) -> None:
    _file(git_repo).write(record)


def _file(git_repo: GitRepo) -> JsonFile[SyncRecord]:
    return JsonFile(git_repo.private_dir / "sync.json", SyncRecord)
