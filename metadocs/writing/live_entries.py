"""The entries that the gate judges against, as a batch changes them.

No question costs a look at all of them for each proposal, since an import may have thousands.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, MutableMapping, ValuesView

from metadocs.entries.entry import Entry
from metadocs.entries.twin_finder import TwinFinder


class LiveEntries(MutableMapping[str, Entry]):
    """By id. Answers are in the order in which the ids came."""

    def __init__(self, entries: Mapping[str, Entry]) -> None:
        self._by_id = dict(entries)
        self._places = {key: place for place, key in enumerate(entries)}
        self._personal = {key: one for key, one in entries.items() if one.project is None}
        # Every version that there has been, and how many of them are filed by session.
        self._versions = list(entries.values())
        self._filed = 0
        self._by_session: defaultdict[str, list[Entry]] = defaultdict(list)
        self._twins = TwinFinder(self._versions, lambda entry: entry.fingerprint)
        # By day, how many each project has that have not expired.
        self._counts: dict[str, Counter[str | None]] = {}

    def __getitem__(self, key: str) -> Entry:
        return self._by_id[key]

    def __setitem__(self, key: str, entry: Entry) -> None:
        if old := self._by_id.get(key):
            self._drop(old)
        self._by_id[key] = entry
        self._places.setdefault(key, len(self._places))
        self._versions.append(entry)
        self._count(entry, 1)
        if entry.project is None:
            self._personal[key] = entry

    def __delitem__(self, key: str) -> None:
        self._drop(self._by_id.pop(key))

    def __iter__(self) -> Iterator[str]:
        return iter(self._by_id)

    def __len__(self) -> int:
        return len(self._by_id)

    def values(self) -> ValuesView[Entry]:
        return self._by_id.values()

    def personal(self) -> Iterable[Entry]:
        return self._personal.values()

    def like(self, entry: Entry, or_of_its_sessions: bool) -> Iterable[Entry]:
        """All of its twins, among others."""
        found = self._twins.candidates(entry.fingerprint)
        if len(found) == len(self._versions):
            return self.values()
        return self._current([*found, *(self.of_sessions(entry) if or_of_its_sessions else ())])

    def of_sessions(self, entry: Entry) -> list[Entry]:
        """Those with a receipt from one of the same sessions."""
        for one in self._versions[self._filed :]:
            for session in one.sessions:
                self._by_session[session].append(one)
        self._filed = len(self._versions)
        return self._current(one for key in entry.sessions for one in self._by_session[key])

    def count_in(self, project: str, today: str) -> int:
        """Less those that have expired."""
        if today not in self._counts:
            unexpired = (one for one in self.values() if not one.has_expired(today))
            self._counts[today] = Counter(one.project for one in unexpired)
        return self._counts[today][project]

    def _current(self, versions: Iterable[Entry]) -> list[Entry]:
        found = {one.id: one for one in versions if self._by_id.get(one.id) is one}
        return sorted(found.values(), key=lambda one: self._places[one.id])

    def _drop(self, entry: Entry) -> None:
        self._personal.pop(entry.id, None)
        self._count(entry, -1)

    def _count(self, entry: Entry, change: int) -> None:
        for today, counts in self._counts.items():
            counts[entry.project] += 0 if entry.has_expired(today) else change
