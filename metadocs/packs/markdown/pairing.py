"""Which entry came from which note, after files were edited, moved or deleted.

The repo holds all that this needs, so it works from any clone. An entry has its `source` and the
`source_sum` of its note. Its id starts in the same way as all ids of that import, which is how a
tombstone is known to be the import's.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Container, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import filterfalse

from metadocs.entries.entry import Entry
from metadocs.entries.ids import derived_id
from metadocs.entries.project import Project, id_by_name
from metadocs.entries.records import Tombstone
from metadocs.entries.similarity import are_twins
from metadocs.packs.markdown.notes import SourceNote

_SHARED_CHARS = 10

Earlier = Entry | Tombstone


@dataclass(frozen=True)
class ImportIds:
    name: str
    project_id: str
    # Of a merged project's other parts: where this source went, and where another of its name did.
    same_source: tuple[str, ...] = ()
    other_sources: tuple[str, ...] = ()

    @property
    def prefix(self) -> str:
        return prefix_of(self.name, self.project_id)

    @cached_property
    def prefixes(self) -> tuple[str, ...]:
        return tuple(prefix_of(self.name, one) for one in (self.project_id, *self.same_source))

    @cached_property
    def others_prefixes(self) -> tuple[str, ...]:
        return tuple(prefix_of(self.name, one) for one in self.other_sources)

    def of(self, note: SourceNote, taken: Container[str] = ()) -> str:
        """The same on every clone, so that two that import a note give it one entry."""
        key = self._from(note.source, note.title, str(note.occurrence))
        while key in taken:
            key = self._from(key)
        return key

    def _from(self, *parts: str) -> str:
        return self.prefix + derived_id(self.prefix, *parts)[_SHARED_CHARS:]


def prefix_of(name: str, project_id: str) -> str:
    return derived_id("import", project_id, name)[:_SHARED_CHARS]


def prefix_in(entry: Entry) -> str:
    return entry.id[:_SHARED_CHARS]


def ids_in(
    project: Project,
    name: str,
    checkout_ids: Container[str] | None,
    entries: Iterable[Entry],
    sources: Container[str],
) -> ImportIds:
    """A merged project may have two checkouts, each with its own `docs/adr` under one name.

    `checkout_ids` are those that the files' checkout could have as a project by itself. With no
    checkout the paths are whole, and so tell the sources apart.
    """
    parts = [project.id, *sorted(project.absorbed)]
    if checkout_ids is None:
        return ImportIds(name, project.id, tuple(parts[1:]))
    is_read = defaultdict(list)
    for entry in entries:
        is_read[prefix_in(entry)].append(entry.meta.get("source") in sources)
    only_named = set(map(id_by_name, [project.label, *(one.label for one in project.former)]))

    def is_same(part: str) -> bool:
        # One repository can have become two projects. Most of the other's files are then here too.
        found = is_read[prefix_of(name, part)]
        return part in checkout_ids or part in only_named or 2 * sum(found) > len(found)

    own = next((part for part in parts if part in checkout_ids), project.id)
    rest = [part for part in parts if part != own]
    return ImportIds(name, own, tuple(filter(is_same, rest)), tuple(filterfalse(is_same, rest)))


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
