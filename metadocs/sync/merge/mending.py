"""Reading documents that were committed with conflict markers, an open fence or a copied id."""

import re
from dataclasses import replace

from metadocs.base.text import Fences
from metadocs.entries import document
from metadocs.entries.document import Document
from metadocs.entries.ids import derived_id

_CONFLICT = re.compile(
    r"^<{7}(?: [^\n]*|\r)?\n(?P<local>.*?)"
    r"(?:^\|{7}(?: [^\n]*|\r)?\n.*?)?"
    r"^={7}\r?\n(?P<remote>.*?)"
    r"^>{7}(?: [^\n]*|\r)?(?:\n|\Z)",
    re.MULTILINE | re.DOTALL,
)
_BEFORE_AN_ENTRY = re.compile(r"^(?=## [^\n]*\n<!-- metadocs id=)", re.MULTILINE)


def conflict_sides(path: str, content: bytes) -> tuple[bytes, bytes] | None:
    """The two texts that git wove into one, if the document has its markers."""
    if b"<<<<<<<" not in content or not document.parse(path, content).fault:
        return None
    text = content.decode(errors="surrogateescape")
    local, remote = (
        _CONFLICT.sub(rf"\g<{side}>", text).encode(errors="surrogateescape")
        for side in ("local", "remote")
    )
    return None if local == content else (local, remote)


def mended(found: Document) -> Document:
    """As it was surely meant. It may still have a fault."""
    found = _with_fences_closed(found) if found.fault else found
    return _with_distinct_ids(found) if found.fault else found


def _with_distinct_ids(faulty: Document) -> Document:
    """An entry that was copied to start another has the first one's id."""
    first: dict[str, str] = {}
    sections = tuple(
        one
        if first.setdefault(one.id, one.text_sum) == one.text_sum
        else one.with_id(derived_id(one.id, one.text_sum))
        for one in faulty.sections
    )
    if sections == faulty.sections:
        return faulty
    return document.parse(faulty.path, replace(faulty, sections=sections).text.encode())


def _with_fences_closed(faulty: Document) -> Document:
    """An open fence would swallow every entry after it, so it ends where the next one starts."""
    chunks = []
    for chunk in _BEFORE_AN_ENTRY.split(faulty.text):
        fences = Fences()
        for line in chunk.split("\n"):
            fences.holds(line)
        chunks.append(f"{chunk.rstrip()}\n{fences.open}\n\n" if fences.open else chunk)
    text = "".join(chunks)
    return faulty if text == faulty.text else document.parse(faulty.path, text.encode())
