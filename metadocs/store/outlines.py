"""Parsing a document once for each text. After that it is cut where its entries were found."""

import hashlib
from contextlib import suppress
from pathlib import Path
from weakref import WeakValueDictionary

import msgspec

from metadocs.entries import document
from metadocs.entries.document import Document, Fault
from metadocs.entries.entry import Entry
from metadocs.store.cache_folder import CacheFolder
from metadocs.store.oversize import why_too_large

# The lengths of an entry's `raw` and `after`, its occurrence, where its id is written, its hash.
_Section = tuple[int, int, int, int, int, bytes]
# The hash of the file, and the length of its preamble.
_OUTLINE = msgspec.msgpack.Decoder(tuple[bytes, int, list[_Section]])

# By path and content, for as long as some reader in this process has them.
_in_use: WeakValueDictionary[tuple[str, bytes], Document] = WeakValueDictionary()


def parsed(folder: CacheFolder, root: Path, path: str, content: bytes) -> Document:
    """What `document.parse` gives, unless the file is too large."""
    key = hashlib.sha256(content).digest()
    if not (found := _in_use.get((path, key)) or _from_outline(folder, path, content, key)):
        if excess := why_too_large(root, path, content):
            return Document(path, fault=Fault(1, excess))
        found = document.parse(path, content)
        if not found.fault:
            outline = key, len(found.preamble), [*map(_section_of, found.sections)]
            folder.write(found, "outline", msgspec.msgpack.encode(outline))
    if not found.fault:
        found.take_text_hash(key)
    _in_use[path, key] = found
    return found


def _section_of(entry: Entry) -> _Section:
    start = entry.raw.find(entry.id) if entry.has_written_id else -1
    id_span = (start, start + len(entry.id)) if start >= 0 else (0, 0)
    return len(entry.raw), len(entry.after), entry.occurrence, *id_span, entry.raw_hash


def _from_outline(folder: CacheFolder, path: str, content: bytes, key: bytes) -> Document | None:
    with suppress(msgspec.DecodeError):
        stored_key, preamble, sections = _OUTLINE.decode(folder.read(path, "outline"))
        if stored_key == key:
            text, start, entries = content.decode(), preamble, []
            for length, after, occurrence, id_start, id_end, raw_hash in sections:
                end = start + length
                entry = Entry(path, text[start:end], occurrence, text[end : end + after])
                entry.take_identity(entry.raw[id_start:id_end], raw_hash)
                entries.append(entry)
                start = end + after
            return Document(path, text[:preamble], tuple(entries))
    return None
