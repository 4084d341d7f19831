"""Making this machine's clone of a repo, and putting one away."""

import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from metadocs.base.errors import Failure
from metadocs.base.files import make_private_dir, write_atomically
from metadocs.base.git.remote import Remote
from metadocs.entries import layout, records
from metadocs.entries.records import RepoRecord
from metadocs.store.git_repo import GitRepo
from metadocs.store.history import History
from metadocs.store.team import TeamRecord
from metadocs.sync.intake import Intake
from metadocs.sync.ledger import SyncRecord, record_sync
from metadocs.writing.create import first_committer

# These outrank a teammate's `.gitattributes`, which could make git refuse or rewrite our files.
_OWN_ATTRIBUTES = b"* !working-tree-encoding !ident\n"


class PendingClone:
    """A clone that is not yet in its place, so that a failure leaves nothing half made."""

    def __init__(self, git_repo: GitRepo, unfit: list[str]) -> None:
        self.git_repo = git_repo
        self.unfit = unfit
        root = git_repo.root
        has = [(root / path).is_file() for path in (layout.REPO_RECORD, layout.TEAM_RECORD)]
        self.record = records.read(root / layout.REPO_RECORD, RepoRecord) if has[0] else None
        self.team = records.read(root / layout.TEAM_RECORD, TeamRecord) if all(has) else None


@contextmanager
def drafted_clone(address: str, beside: Path, is_team: bool) -> Iterator[PendingClone]:
    folder = beside.with_name(f".{beside.name}.cloning")
    shutil.rmtree(folder, ignore_errors=True)
    try:
        make_private_dir(folder)
        remote = Remote.clone(address, folder)
        git_repo, tip = GitRepo(folder), remote.tip()
        if is_team:
            remote.follow(address)
            write_atomically(git_repo.own_attributes, _OWN_ATTRIBUTES)
        with first_committer(git_repo) as committer:
            merged = Intake(git_repo, is_team).take(committer, tip)
        if tip:
            remote.track()
            History(git_repo).mark_seen()
            record_sync(git_repo, SyncRecord(time=time.time(), tip=tip, address=remote.address))
        yield PendingClone(git_repo, merged.unfit if merged else [])
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def put_away(root: Path) -> Path | None:
    """Delete a clone whose remote has all of it. Any other is only renamed, and returned."""
    kept = root.with_name(f".{root.name}.left-{time.time_ns() // 1_000_000}")
    is_spare = _is_all_pushed(root)
    root.rename(kept)
    if is_spare:
        shutil.rmtree(kept)
    return None if is_spare else kept


def _is_all_pushed(root: Path) -> bool:
    """Every branch, tag, stash and work tree counts, as does any file that is not committed."""
    try:
        remote = Remote.of(git_repo := GitRepo(root))
        if not remote or git_repo.changed_paths() or git_repo.untracked_paths():
            return False
        return not remote.unpushed(from_anywhere=True)
    except Failure:
        return False
