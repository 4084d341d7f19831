"""Private folders, atomic writes, locks, and the files that ship with the package."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import BufferedWriter
from pathlib import Path


def make_private_dir(folder: Path) -> None:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)


def scratch_name(path: Path) -> Path:
    """Where `replacing` builds a file. Fixed, so that a crash leaves at most one."""
    return path.with_name(f".{path.name}.metadocs-tmp")


def write_atomically(path: Path, content: bytes) -> None:
    make_private_dir(path.parent)
    with replacing(path, path.stat().st_mode & 0o777 if path.exists() else 0o600) as out:
        out.write(content)


@contextmanager
def replacing(path: Path, mode: int = 0o600) -> Iterator[BufferedWriter]:
    """A file that takes the path's place once the block has written all of it."""
    scratch = scratch_name(path)
    scratch.unlink(missing_ok=True)
    try:
        with open(os.open(scratch, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as out:
            yield out
            out.flush()
            os.fchmod(out.fileno(), mode)
            os.fsync(out.fileno())
        scratch.replace(path)
    except BaseException as error:
        scratch.unlink(missing_ok=True)
        if isinstance(error, OSError):
            raise OSError(error.errno, error.strerror, str(path)) from error
        raise


def read_if_present(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None


@contextmanager
def try_lock(path: Path, wait: float) -> Iterator[bool]:
    """Yield whether the lock was won. It is never stale: the kernel frees it with the process."""
    # Most hooks take no lock, and should not wait for this import.
    from filelock import FileLock, Timeout

    make_private_dir(path.parent)
    lock = FileLock(path, mode=0o600)
    with suppress(Timeout):
        lock.acquire(wait, poll_interval=0.02)
    try:
        yield lock.is_locked
    finally:
        lock.release()


def bundled(folder: str) -> Path:
    """`prompts`, `launchd` or `systemd`: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).parents[1]
    installed = package / "_data" / folder
    return installed if installed.is_dir() else package.parent / folder
