"""What becomes of entries, files and tombstones when they pass to another project's folder."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import replace
from itertools import count
from pathlib import PurePosixPath

from metadocs.entries import document, layout
from metadocs.entries.document import Document
from metadocs.entries.entry import Entry
from metadocs.entries.kinds import PROJECT_KINDS
from metadocs.entries.records import Tombstone


def in_folder(path: str, label: str) -> str:
    return f"{label}/{path.partition('/')[2]}"


def moved_entry(entry: Entry, label: str) -> Entry:
    path = in_folder(entry.path, label)
    if not entry.project:
        path = f"{label}/{PROJECT_KINDS.get(entry.kind, PROJECT_KINDS['note']).file}"
    # A typed entry's id follows its place, so it is fixed in writing before it moves.
    return Entry(path, entry.with_id(entry.id).raw)


def moved_document(content: bytes, path: str, new_path: str) -> bytes:
    """With every id in writing, and under the new name if it had our heading."""
    found = document.parse(path, content)
    if found.fault:
        return content
    for entry in [one for one in found.entries.values() if not one.has_written_id]:
        found = found.with_entry(entry.with_id(entry.id))
    text = found.text
    if _has_heading(found, path):
        text = text.replace(_heading(path), _heading(new_path), 1)
    return text.encode()


def joined_documents(stays: bytes, comes: bytes, path: str) -> bytes:
    """Two documents that are both to be at `path`. What was typed above the entries is kept."""
    other = document.parse(path, comes)
    if other.fault:
        return stays + b"\n" + comes
    text, preamble = (one.removeprefix("\ufeff") for one in (other.text, other.preamble))
    if preamble.strip() in ("", _heading(path)):
        text = text.removeprefix(preamble)
    elif not text.startswith("# "):
        # Only a level-1 heading keeps it from being read as the end of the entry above.
        text = f"{_heading(path)}\n\n{text}"
    return stays.rstrip(b"\r\n") + b"\n\n" + text.encode() if text else stays


def free_path(path: str, label: str, taken: Container[str]) -> str:
    """For a file that is not ours: `plan.txt`, or beside a namesake `plan.shop.txt`."""
    wanted, origin = PurePosixPath(in_folder(path, label)), path.partition("/")[0]
    marks = ("", f".{origin}")
    names = (marks[number] if number < 2 else f".{origin}.{number}" for number in count())
    paths = (str(wanted.with_name(f"{wanted.stem}{mark}{wanted.suffix}")) for mark in names)
    return next(one for one in paths if one not in taken)


def following(stone: Tombstone, labels: Mapping[str, str], ids: Mapping[str, str]) -> Tombstone:
    """`labels` and `ids` give the new for the old."""
    if stone.project is None:
        return stone
    folder = stone.file.partition("/")[0]
    project = ids.get(stone.project) or labels.get(stone.project) or stone.project
    return replace(stone, project=project, file=in_folder(stone.file, labels.get(folder, folder)))


def renamed_folders(
    lost: Mapping[str, Sequence[Document]], found: Mapping[str, Sequence[Document]]
) -> dict[str, str]:
    """For each project whose folder was renamed by hand, that folder's name now.

    `lost` are the projects with no folder, and what each last held. `found` are the folders that
    are no project's. One that was copied twice, or joined with another, has not been renamed.
    """
    matches = {
        label: [folder for folder, now in found.items() if _is_same_folder(label, before, now)]
        for label, before in lost.items()
        if before
    }
    claimed = [folder for folders in matches.values() for folder in folders]
    return {
        label: folders[0]
        for label, folders in matches.items()
        if len(folders) == 1 and claimed.count(folders[0]) == 1
    }


def _is_same_folder(label: str, before: Sequence[Document], now: Sequence[Document]) -> bool:
    """It has most of the entries, or some of them under the heading that we gave it."""
    had = _marks(before)
    kept = had & _marks(now)
    is_headed = any(_has_heading(one, in_folder(one.path, label)) for one in now)
    return 2 * len(kept) > len(had) or (is_headed and bool(kept or not had))


def _marks(documents: Sequence[Document]) -> set[str]:
    """A typed entry's id changes with its folder, and may just have been written in."""
    sections = (one for each in documents for one in each.sections)
    return {one.id if "kind" in one.meta else one.heading for one in sections}


def _has_heading(found: Document, path: str) -> bool:
    return found.preamble.removeprefix("\ufeff").partition("\n")[0].rstrip() == _heading(path)


def _heading(path: str) -> str:
    return layout.heading_for(path).rstrip()
