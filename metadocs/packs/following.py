"""Which entry came from which note, after files were edited, moved or deleted.

The repo holds all that this needs, so it works from any clone. An entry has its `source` and the
`source_sum` of its note. Its id starts in the same way as all ids of that import, which is how a
tombstone is known to be the import's.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Container, Hashable, Sequence
from dataclasses import dataclass

from metadocs.entries.entry import Entry
from metadocs.entries.ids import derived_id
from metadocs.entries.records import Tombstone
from metadocs.entries.similarity import are_twins
from metadocs.packs.notes import SourceNote

_SHARED_CHARS = 10

Earlier = Entry | Tombstone


@dataclass(frozen=True)
class ImportIds:
    name: str
    project_id: str

    @property
    def prefix(self) -> str:
        return derived_id("import", self.project_id, self.name)[:_SHARED_CHARS]

    def of(self, note: SourceNote, taken: Container[str] = ()) -> str:
        """The same on every clone, so that two that import a note give it one entry."""
        key = self._from(note.source, note.title, str(note.occurrence))
        while key in taken:
            key = self._from(key)
        return key

    def _from(self, *parts: str) -> str:
        return self.prefix + derived_id(self.prefix, *parts)[_SHARED_CHARS:]


def pair_up(
    notes: Sequence[SourceNote],
    ids: ImportIds,
    entries: Sequence[Entry],
    stones: Sequence[Tombstone],
) -> list[Earlier | None]:
    """For each note, what it became before. The surest signs are tried first."""
    paired: list[Earlier | None] = [None] * len(notes)
    taken: set[str] = set()

    def pair(
        earlier: Sequence[Earlier],
        key: Callable[..., Hashable],
        key_of_note: Callable[[SourceNote], Hashable],
        twins_only: bool = False,
    ) -> None:
        free = defaultdict(list)
        for one in earlier:
            if one.id not in taken:
                free[key(one)].append(one)
        for place, note in enumerate(notes):
            for one in () if paired[place] or not free else free.get(key_of_note(note), ()):
                if one.id in taken or (isinstance(one, Entry) and not _fits(one, note)):
                    continue
                if not twins_only or are_twins(one.fingerprint, note.as_entry.fingerprint):
                    paired[place] = one
                    taken.add(one.id)
                    break

    def source(entry: Entry) -> str:
        return entry.meta["source"]

    def text_sum(entry: Entry) -> str:
        return entry.meta.get("source_sum", "")

    def title(one: Earlier) -> tuple[int, ...]:
        return one.fingerprint.title

    pair(entries, lambda one: (source(one), text_sum(one)), lambda it: (it.source, it.text_sum))
    pair(entries, lambda one: (source(one), one.title), lambda it: (it.source, it.title))
    pair(entries, text_sum, lambda it: it.text_sum)
    pair([*entries, *stones], lambda one: one.id, ids.of)
    pair(entries, lambda one: one.title, lambda it: it.title)
    pair(stones, title, lambda it: title(it.as_entry) or None)
    pair(entries, lambda one: one.kind, lambda it: it.kind, twins_only=True)
    # A file's only note is the same one, however it is retitled and rewritten.
    counts = Counter(note.source for note in notes)
    pair(entries, source, lambda it: counts[it.source] == 1 and it.source)
    return paired


def _fits(entry: Entry, note: SourceNote) -> bool:
    """An update changes neither an entry's kind nor its file."""
    is_same_sort = entry.kind == note.kind and (entry.project is None) == note.is_personal
    return is_same_sort or entry.meta.get("source_sum") == note.text_sum
