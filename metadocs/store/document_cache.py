"""Whether a document holds a secret, and its entries' hashes, worked out once for each text."""

from collections.abc import Iterator
from contextlib import suppress

import msgspec

from metadocs.base.text import short_hash
from metadocs.entries.document import Document
from metadocs.entries.entry import Hashes
from metadocs.scanner import Scanner
from metadocs.scanner.finding import Finding
from metadocs.store.cache_folder import CacheFolder

# Fewer than these are quicker to do again than to store.
FEWEST_ENTRIES = 20

_HASHES = msgspec.msgpack.Decoder(dict[bytes, Hashes])
# Both start with the scanner's fingerprint.
_VERDICT = msgspec.msgpack.Decoder(tuple[str, bytes, Finding | None])
_CLEARED = msgspec.msgpack.Decoder(tuple[str, frozenset[bytes]])


class DocumentCache:
    def __init__(self, folder: CacheFolder, scanner: Scanner) -> None:
        self._folder = folder
        self._scanner = scanner
        self._filled: dict[str, Document] = {}

    def secret_in(self, document: Document) -> Finding | None:
        """The first that a scan of its whole text would find."""
        with suppress(msgspec.DecodeError):
            rules, text_hash, secret = _VERDICT.decode(self._folder.read(document.path, "secret"))
            if (rules, text_hash) == (self._scanner.fingerprint, document.text_hash):
                return secret
        found = [] if self._is_clean_in_parts(document) else self._scanner.find(document.text)
        secret = found[0] if found else None
        self.note(document, secret)
        return secret

    def note(self, document: Document, secret: Finding | None) -> None:
        verdict = msgspec.msgpack.encode((self._scanner.fingerprint, document.text_hash, secret))
        if self._folder.read(document.path, "secret") != verdict:
            self._folder.write(document, "secret", verdict)

    def cleared(self, document: Document) -> frozenset[bytes]:
        """Hashes of texts in which these very rules have found no secret. Most are entries."""
        with suppress(msgspec.DecodeError):
            rules, hashes = _CLEARED.decode(self._folder.read(document.path, "cleared"))
            if rules == self._scanner.fingerprint:
                return hashes
        return frozenset()

    def fill_in_hashes(self, clean: Document) -> None:
        """Give the entries their hashes. Never call it with a document that holds a secret."""
        if self._filled.get(clean.path) is clean:
            return
        self._filled[clean.path] = clean
        if sum(not entry.has_hashes for entry in clean.sections) < FEWEST_ENTRIES:
            return
        stored: dict[bytes, Hashes] = {}
        with suppress(msgspec.DecodeError):
            stored = _HASHES.decode(self._folder.read(clean.path, "hashes"))
        entries = {entry.raw_hash: entry for entry in clean.sections}
        for key in entries.keys() & stored.keys():
            entries[key].take_hashes(stored[key])
        if len(entries.keys() ^ stored.keys()) >= FEWEST_ENTRIES:
            current = {key: entry.hashes for key, entry in entries.items()}
            self._folder.write(clean, "hashes", msgspec.msgpack.encode(current))

    def _is_clean_in_parts(self, document: Document) -> bool:
        known, parts = self.cleared(document), {short_hash(one): one for one in _parts(document)}
        cleared = {
            key for key, text in parts.items() if key in known or not self._scanner.find(text)
        }
        if cleared != known:
            stored = msgspec.msgpack.encode((self._scanner.fingerprint, cleared))
            self._folder.write(document, "cleared", stored)
        return len(cleared) == len(parts) and not self._scanner.may_cross_headings(document.text)


def _parts(document: Document) -> Iterator[str]:
    """Its text, cut wherever a heading follows a blank line."""
    texts = [document.preamble]
    for entry in document.sections:
        if texts[-1].endswith(("\n\n", "\n\r\n")):
            yield "".join(texts)
            texts = []
        texts.append(entry.raw + entry.after)
    yield "".join(texts)
