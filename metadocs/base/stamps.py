"""Telling by `stat` alone whether a file has changed, or anything in the repos."""

import os
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from metadocs.base.text import digest

_RECORDS = ".metadocs"
# These change no entry, so the documents need not be read again for them.
_SWITCHES = (f"{_RECORDS}/pins/", f"{_RECORDS}/confirmed/", f"{_RECORDS}/pauses.json")
_TOMBSTONES = f"{_RECORDS}/tombstones/"
_TICK_NS = 20_000_000
_SECOND_NS = 1_000_000_000


class FileStamp(NamedTuple):
    inode: int
    size: int
    modified_ns: int
    # No program can set this one back.
    changed_ns: int

    @classmethod
    def of(cls, info: os.stat_result) -> "FileStamp":
        return cls(info.st_ino, info.st_size, info.st_mtime_ns, info.st_ctime_ns)

    def __str__(self) -> str:
        return " {} {} {} {}".format(*self)

    @property
    def written(self) -> str:
        """For other programs' files, where a backup or a `chmod` must not count as a change."""
        return f"{self.size}:{self.modified_ns}"


class Stamps(NamedTuple):
    # Of each markdown file, by its repo's root and its path there.
    documents: dict[tuple[str, str], str]
    # Of the records, but for tombstones, that decide whose an entry is and whether it is given out.
    records: str
    # Of each tombstone, by its repo's root and its path there.
    tombstones: dict[tuple[str, str], str]
    whole: str
    newest_ns: int

    def let_settle(self) -> None:
        """Wait out the file clock's tick, within which a second change would get the same stamp."""
        tick = _TICK_NS if self.newest_ns % _SECOND_NS else 2 * _SECOND_NS
        if 0 < (left := self.newest_ns + tick - time.time_ns()) <= tick:
            time.sleep(left / _SECOND_NS)


def take(roots: Iterable[Path], salt: str) -> Stamps:
    documents: dict[tuple[str, str], str] = {}
    tombstones: dict[tuple[str, str], str] = {}
    switches: list[str] = []
    records, newest = [salt], 0
    for root in map(str, roots):
        records.append(f"{root} {os.path.lexists(f'{root}/.git')}")
        for path, info in _files(root, ""):
            newest = max(newest, info.st_ctime_ns)
            if not path.startswith(f"{_RECORDS}/"):
                documents[root, path] = str(FileStamp.of(info))
            elif path.startswith(_TOMBSTONES):
                tombstones[root, path] = str(FileStamp.of(info))
            else:
                (switches if path.startswith(_SWITCHES) else records).append(
                    path + str(FileStamp.of(info))
                )
    of_records = digest(*records)
    listed = (path + stamp for (_, path), stamp in (documents | tombstones).items())
    whole = digest(of_records, *switches, *listed)
    return Stamps(documents, of_records, tombstones, whole, newest)


def of_file(path: str | Path) -> FileStamp | None:
    """None if it cannot be seen."""
    try:
        return FileStamp.of(os.stat(path))
    except OSError:
        return None


def _files(root: str, folder: str) -> Iterator[tuple[str, os.stat_result]]:
    """Every record, and the markdown files that are at most one folder deep."""
    in_records = folder.startswith(_RECORDS)
    try:
        with os.scandir(f"{root}/{folder}") as listing:
            found = sorted(listing, key=lambda one: one.name)
    except OSError:
        return
    for one in found:
        if one.name.startswith(".") and folder + one.name != _RECORDS:
            continue
        try:
            if one.is_dir(follow_symlinks=one.name == _RECORDS):
                if in_records or not folder:
                    yield from _files(root, f"{folder}{one.name}/")
            elif in_records or one.name.endswith(".md"):
                yield folder + one.name, one.stat(follow_symlinks=False)
        except OSError:
            continue
