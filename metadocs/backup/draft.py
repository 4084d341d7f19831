"""The folder in which a backup is put together.

It is not beside the archive, which may be in a folder that others sync or read.
"""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from metadocs.base.errors import Failure
from metadocs.base.files import scratch_name, try_lock
from metadocs.base.paths import Paths


@contextmanager
def draft_folder(paths: Paths, wait_seconds: float = 1) -> Iterator[Path]:
    with try_lock(paths.data_dir / "backup.lock", wait_seconds) as won:
        if not won:
            raise Failure("backup_busy", "Another backup is being made.", "Let it finish.")
        try:
            yield _folder(paths)
        finally:
            shutil.rmtree(_folder(paths), ignore_errors=True)


def clear_abandoned_draft(paths: Paths) -> None:
    """What a killed backup left would otherwise keep dialogue that is later purged or excluded."""
    if _folder(paths).exists():
        with suppress(Failure), draft_folder(paths, wait_seconds=0):
            pass


def _folder(paths: Paths) -> Path:
    return scratch_name(paths.data_dir / "backup")
