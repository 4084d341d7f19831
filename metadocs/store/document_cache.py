"""What is slow to work out about a large document, kept from one process to the next.

Only hashes are kept, each under a hash of the text that it is about. So nothing here can be out of
date, and a file that is missing, damaged or of another version costs only time.
"""

import hashlib
import zlib
from contextlib import suppress
from pathlib import Path

import msgspec

from metadocs import __version__
from metadocs.base.files import write_atomically
from metadocs.base.text import digest
from metadocs.entries.document import Document
from metadocs.entries.entry import Entry, Hashes
from metadocs.scanner import Scanner

# Raise this when `Entry.hashes` changes.
FORMAT = 2
# Less than these is quicker to do again than to store.
FEWEST_ENTRIES = 20
FEWEST_CHARS = 20_000

_VERSION = f"{FORMAT} {__version__}"
_HASHES = msgspec.msgpack.Decoder(dict[bytes, Hashes])


class DocumentCache:
    def __init__(self, folder: Path, scanner: Scanner) -> None:
        self._folder = folder
        self._scanner = scanner
        self._filled: dict[str, Document] = {}

    def is_clean(self, document: Document) -> bool:
        """Whether these very rules have found no secret in this very text."""
        is_large = len(document.text) >= FEWEST_CHARS
        return is_large and self._read(document, "clean") == self._verdict(document)

    def note_clean(self, document: Document) -> None:
        if len(document.text) >= FEWEST_CHARS:
            self._write(document, "clean", self._verdict(document))

    def fill_in_hashes(self, clean: Document) -> None:
        """Give the entries their hashes. Never call it with a document that holds a secret."""
        if self._filled.get(clean.path) is clean:
            return
        self._filled[clean.path] = clean
        if sum(not entry.has_hashes for entry in clean.sections) < FEWEST_ENTRIES:
            return
        stored: dict[bytes, Hashes] = {}
        with suppress(msgspec.DecodeError):
            stored = _HASHES.decode(self._read(clean, "hashes"))
        entries = {_key(entry): entry for entry in clean.sections}
        for key in entries.keys() & stored.keys():
            entries[key].take_hashes(stored[key])
        if len(entries.keys() ^ stored.keys()) >= FEWEST_ENTRIES:
            current = {key: entry.hashes for key, entry in entries.items()}
            self._write(clean, "hashes", msgspec.msgpack.encode(current))

    def _verdict(self, document: Document) -> bytes:
        return digest(self._scanner.fingerprint, document.text).encode()

    def _read(self, document: Document, kind: str) -> bytes:
        with suppress(OSError):
            header, _, content = self._file(document, kind).read_bytes().partition(b"\n")
            if header == _header(content):
                return content
        return b""

    def _write(self, document: Document, kind: str, content: bytes) -> None:
        with suppress(OSError):
            write_atomically(self._file(document, kind), b"\n".join([_header(content), content]))

    def _file(self, document: Document, kind: str) -> Path:
        return self._folder / f"{digest(document.path)[:16]}.{kind}"


def _header(content: bytes) -> bytes:
    return f"{_VERSION} {zlib.crc32(content):08x}".encode()


def _key(entry: Entry) -> bytes:
    return hashlib.sha256(entry.raw.encode(errors="surrogatepass")).digest()[:16]
