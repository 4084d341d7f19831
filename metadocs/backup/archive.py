"""The file: a gzipped tar of plain files, the first of which lists the rest."""

import gzip
import hashlib
import io
import json
import os
import shutil
import tarfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import IO

import msgspec

from metadocs.backup import contents
from metadocs.base.errors import Failure
from metadocs.base.files import make_private_dir, replacing
from metadocs.base.text import shorten

FORMAT = 1
MANIFEST = "metadocs-backup.json"
MOST_BYTES = 16 << 30
MOST_FILES = 200_000
# Gzip can expand a thousandfold. Real data stays far below this.
_MOST_EXPANSION = 100
_NEVER_A_BOMB = 64 << 20
_MOST_MANIFEST_BYTES = 64 << 20
_LAST_DATE = 1e11
_CHUNK = 1 << 15
# Room for a file's headers, or for the padding that ends the archive.
_HEADER_BYTES = 1 << 15
_UNREADABLE = (
    tarfile.TarError,
    gzip.BadGzipFile,
    zlib.error,
    EOFError,
    ValueError,
    OverflowError,
    RecursionError,
)


class Unfit(Exception):
    """Why an archive cannot be restored."""


@dataclass(frozen=True)
class Listed:
    size: int
    sha256: str


@dataclass(frozen=True)
class Manifest:
    format: int
    made: float = 0
    # The home folder as it was named, and with its links resolved.
    homes: tuple[str, ...] = ()
    files: dict[str, Listed] = field(default_factory=dict)
    # What `backup` warned of, to be said again where it is missed.
    left_out: tuple[str, ...] = ()

    @property
    def size(self) -> int:
        return sum(one.size for one in self.files.values())

    def is_bomb_in(self, archive_bytes: int) -> bool:
        return self.size > max(_NEVER_A_BOMB, _MOST_EXPANSION * archive_bytes)

    def check(self) -> None:
        if len(self.files) > MOST_FILES:
            raise Unfit(f"it holds over {MOST_FILES:,} files, which is the limit")
        if self.size > MOST_BYTES or any(one.size < 0 for one in self.files.values()):
            raise Unfit(f"it holds over {MOST_BYTES >> 30} GiB, which is the limit")
        if not 0 <= self.made < _LAST_DATE:
            raise Unfit("its date is not a date")
        if not all(home.startswith("/") and home.isprintable() for home in self.homes):
            raise Unfit("its home folder is not a path")
        for name, fault in contents.faults(self.files).items():
            raise Unfit(f"{quoted(name)} {fault}")


def quoted(text: str) -> str:
    return shorten(ascii(text), 200)


def listing_of(file: Path) -> Listed:
    with file.open("rb") as source:
        return Listed(file.stat().st_size, hashlib.file_digest(source, "sha256").hexdigest())


def write(file: Path, folder: Path, manifest: Manifest) -> None:
    """An earlier archive of that name stays whole until this one is."""
    with replacing(file) as out:
        _pack(out, folder, manifest, level=3)
        # A database that has been emptied is mostly zeros, and a restore would refuse it.
        if manifest.is_bomb_in(out.tell()):
            out.seek(0)
            out.truncate()
            _pack(out, folder, manifest, level=0)


def is_backup(file: Path) -> bool:
    try:
        with _opened(file) as (tar, _):
            first = tar.next()
            return first is not None and first.name == MANIFEST
    except Unfit:
        return False


def unpack(file: Path, folder: Path) -> Manifest:
    """Into an empty folder. `tarfile` only reads, so no link, device or owner is ever made."""
    with _opened(file) as (tar, stream):
        manifest = _manifest_in(tar, stream)
        if manifest.is_bomb_in(file.stat().st_size):
            raise Unfit(f"it would unpack to over {_MOST_EXPANSION} times its size")
        if manifest.size > (free := shutil.disk_usage(folder).free):
            raise Unfit(f"it needs {manifest.size >> 20:,} MiB, and {free >> 20:,} are free")
        missing = dict(manifest.files)
        while member := tar.next():
            if not (listed := missing.pop(member.name, None)):
                raise Unfit(f"{quoted(member.name)} is not in its list of files")
            if member.size != listed.size or _extract(tar, stream, member, folder) != listed:
                raise Unfit(f"{quoted(member.name)} is not as it was saved")
        if missing:
            raise Unfit(f"{quoted(next(iter(missing)))} is missing")
        # gzip's own checksum is at the very end.
        while stream.read(tarfile.BLOCKSIZE):
            pass
    return manifest


class _Rationed(gzip.GzipFile):
    """`tarfile` reads a header whole, and follows a chain of them, whatever they claim."""

    ration = _HEADER_BYTES

    def read(self, size: int | None = -1) -> bytes:
        if size is None or not 0 <= size <= self.ration:
            raise Unfit("it holds far more than its list of files says")
        self.ration -= size
        return super().read(size)


@contextmanager
def _opened(file: Path) -> Iterator[tuple[tarfile.TarFile, _Rationed]]:
    try:
        with _Rationed(file) as stream, tarfile.open(fileobj=stream, mode="r:") as tar:
            yield tar, stream
    except _UNREADABLE as error:
        cause = shorten(str(error), 100)
        raise Unfit(f"it is damaged, or not from `metadocs backup` ({cause})") from None


def _manifest_in(tar: tarfile.TarFile, stream: _Rationed) -> Manifest:
    first = tar.next()
    if not first or first.name != MANIFEST or first.size > _MOST_MANIFEST_BYTES:
        raise Unfit("it is not from `metadocs backup`")
    # Unlike msgspec, it reads back a file's name that is not UTF-8.
    said = json.loads(b"".join(_chunks(tar, stream, first)))
    if isinstance(said, dict) and said.get("format", FORMAT) != FORMAT:
        raise Failure("backup_newer", "The backup is from a newer metadocs.", "Upgrade metadocs.")
    manifest = msgspec.convert(said, Manifest)
    manifest.check()
    return manifest


def _chunks(tar: tarfile.TarFile, stream: _Rationed, member: tarfile.TarInfo) -> Iterator[bytes]:
    if member.type != tarfile.REGTYPE or member.issparse():
        raise Unfit(f"{quoted(member.name)} is a link, a device or some other special file")
    stream.ration = member.size + _HEADER_BYTES
    source = tar.extractfile(member)
    while source and (chunk := source.read(_CHUNK)):
        yield chunk
    stream.ration = _HEADER_BYTES
    # `tarfile` would keep it.
    member.pax_headers = {}


def _extract(
    tar: tarfile.TarFile, stream: _Rationed, member: tarfile.TarInfo, folder: Path
) -> Listed:
    file, sha = folder / member.name, hashlib.sha256()
    # Git tracks this bit. Nothing of git's own, or of ours, has a use for it.
    in_work_tree = member.name.startswith((f"{contents.REPO}/", f"{contents.STATE}/teams/"))
    is_program = member.mode & 0o100 and in_work_tree and "/.git/" not in member.name
    try:
        for parent in reversed(Path(member.name).parents):
            make_private_dir(folder / parent)
        made = os.open(file, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o700 if is_program else 0o600)
    except (FileExistsError, NotADirectoryError):
        raise Unfit(f"{quoted(member.name)} has the name of another of its files") from None
    with open(made, "wb") as out:
        for chunk in _chunks(tar, stream, member):
            out.write(chunk)
            sha.update(chunk)
    os.utime(file, (member.mtime, member.mtime))
    return Listed(member.size, sha.hexdigest())


def _pack(out: IO[bytes], folder: Path, manifest: Manifest, level: int) -> None:
    with tarfile.open("", "w:gz", out, compresslevel=level) as tar:
        listed = json.dumps(asdict(manifest)).encode()
        _add(tar, MANIFEST, io.BytesIO(listed), len(listed), manifest.made)
        for name, one in manifest.files.items():
            info = (folder / name).stat()
            with (folder / name).open("rb") as source:
                _add(tar, name, source, one.size, info.st_mtime, info.st_mode & 0o100)


def _add(
    tar: tarfile.TarFile, name: str, source: IO[bytes], size: int, time: float, may_run: int = 0
) -> None:
    member = tarfile.TarInfo(name)
    member.size, member.mtime, member.mode = size, time, 0o600 | may_run
    tar.addfile(member, source)
