"""The caps that keep a memory small, and what to prune when one is reached."""

from collections.abc import Collection
from dataclasses import dataclass

from metadocs.base.errors import Problem
from metadocs.config import Config
from metadocs.entries.entry import Entry
from metadocs.entries.ids import short_id
from metadocs.writing.live_entries import LiveEntries

_SUGGESTED = 5


@dataclass(frozen=True)
class Limits:
    entry_chars: int
    project_entries: int
    personal_chars: int

    @classmethod
    def configured(cls, config: Config) -> "Limits":
        return cls(config.entry_chars, config.project_entries, config.personal_chars)

    def exceeded_by(self, entry: Entry, live: Collection[Entry], today: str) -> str:
        """Which cap the entry would pass, if it joined these or replaced one of them."""
        if entry.project and len(live) < self.project_entries and _size(entry) <= self.entry_chars:
            return ""
        old = next((other for other in live if other.id == entry.id), None)
        if old and old.path == entry.path and _size(entry) <= _size(old):
            return ""
        if _size(entry) > self.entry_chars:
            return f"it has over {self.entry_chars:,} characters (`limits.entry_chars`)"
        others = [one for one in _counted(live, today) if one.id != entry.id]
        if entry.project:
            joins = not old or old.project != entry.project
            count = sum(other.project == entry.project for other in others)
            full = joins and count >= self.project_entries
        else:
            size = sum(_size(other) for other in (entry, *others) if other.path == entry.path)
            full = size > self.personal_chars
        return self._at_cap(entry) if full else ""

    def exceeded_by_new(
        self, entry: Entry, live: LiveEntries, replaced: Collection[Entry], today: str
    ) -> str:
        """The same for one that is not among them, without a look at each."""
        if not entry.project or _size(entry) > self.entry_chars:
            return self.exceeded_by(
                entry, [one for one in live.personal() if one not in replaced], today
            )
        if len(live) < self.project_entries:
            return ""
        count = live.count_in(entry.project, today) - len(_counted(replaced, today))
        return self._at_cap(entry) if count >= self.project_entries else ""

    def advice(self, waiting: Entry, live: Collection[Entry], today: str) -> Problem | None:
        """What to prune so that a held entry fits. None if it fits now, or never could."""
        if self.exceeded_by(waiting, live, today) != self._at_cap(waiting):
            return None
        crowd = [one for one in _counted(live, today) if _place(one) == _place(waiting)]
        # Drafts, then what was confirmed longest ago.
        crowd.sort(
            key=lambda one: (
                not one.is_draft,
                one.last_held if "date" in one.meta else "9",
            )
        )
        candidates = " ".join(short_id(one.id) for one in crowd[:_SUGGESTED])
        return Problem(
            "at_cap",
            f"New entries are held because {self._at_cap(waiting)}.",
            f"Raise that setting or prune it, then approve them. Drafts and the oldest: "
            f"`metadocs forget {candidates} --reason pruned`.",
        )

    def _at_cap(self, entry: Entry) -> str:
        if entry.project:
            cap = f"{self.project_entries:,} entries (`limits.project_entries`)"
        else:
            cap = f"{self.personal_chars:,} characters (`limits.personal_chars`)"
        return f"{_place(entry)} is at its cap of {cap}"


def _place(entry: Entry) -> str:
    return entry.project or entry.path


def _size(entry: Entry) -> int:
    return len(entry.title) + len(entry.body)


def _counted(entries: Collection[Entry], today: str) -> list[Entry]:
    return [entry for entry in entries if not entry.has_expired(today)]
