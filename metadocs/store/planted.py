"""Which of a team's entries look like planted instructions. Each text is checked once."""

from collections.abc import Callable
from contextlib import suppress

import msgspec

from metadocs.entries.document import Document
from metadocs.entries.entry import Entry
from metadocs.entries.injection import looks_planted
from metadocs.store.cache_folder import CacheFolder

# By the hash of an entry's text, the name of the sign that it shows.
_Verdicts = dict[bytes, str | None]
_DECODER = msgspec.msgpack.Decoder(_Verdicts)


class PlantedChecks:
    def __init__(self, folder: CacheFolder, document_at: Callable[[str], Document]) -> None:
        self._folder = folder
        self._document_at = document_at
        self._checked: dict[str, tuple[Document, _Verdicts]] = {}

    def sign_in(self, entry: Entry) -> str | None:
        """It need not be one of this repo's."""
        _, verdicts = self._checked.get(entry.path, (None, {}))
        if entry.raw_hash not in verdicts:
            verdicts = self._in_document(self._document_at(entry.path))
        if entry.raw_hash not in verdicts:
            verdicts[entry.raw_hash] = looks_planted(entry)
        return verdicts[entry.raw_hash]

    def _in_document(self, document: Document) -> _Verdicts:
        checked, known = self._checked.get(document.path, (None, {}))
        if checked is document:
            return known
        stored: _Verdicts = {}
        with suppress(msgspec.DecodeError):
            stored = _DECODER.decode(self._folder.read(document.path, "signs"))
        known = known | stored
        verdicts = {
            one.raw_hash: known[one.raw_hash] if one.raw_hash in known else looks_planted(one)
            for one in document.sections
        }
        if verdicts != stored:
            self._folder.write(document, "signs", msgspec.msgpack.encode(verdicts))
        self._checked[document.path] = document, verdicts
        return verdicts
