"""An entry as every front end shows it: redacted, and with what is known about it."""

from typing import Any, NamedTuple

from metadocs.base import clock
from metadocs.entries.receipt import Receipt

FRESH, STALE, UNKNOWN = "fresh", "stale", "unknown"
UNMERGED, UNCOMMITTED, CONFIRMED = "unmerged", "uncommitted", "confirmed"


class Freshness(NamedTuple):
    state: str
    reason: str
    # Why it is stale, for programs. `unmerged` stays where that work is checked out, and is fresh.
    code: str = ""


class Hit(NamedTuple):
    id: str
    # The label. None for a personal entry.
    project: str | None
    project_id: str | None
    kind: str
    title: str
    body: str
    origin: str = "person"
    date: str | None = None
    pinned: bool = False
    # The teammate who wrote it.
    author: str | None = None
    receipts: tuple[Receipt, ...] = ()
    # Relative to `repo`, the root of the repo that holds it.
    file: str = ""
    repo: str = ""
    freshness: Freshness = Freshness(UNKNOWN, "it was not checked")
    draft: bool = False
    hand_edited: bool = False
    expires: str | None = None
    tags: tuple[str, ...] = ()
    withheld: bool = False
    files: tuple[str, ...] = ()
    branch: str | None = None
    commits: tuple[str, ...] = ()
    # Whether it tells of an open problem.
    open: bool = False
    # The markdown file that it was imported from.
    source: str | None = None

    @property
    def short_id(self) -> str:
        return self.id[-8:]

    @property
    def is_stale(self) -> bool:
        return self.freshness.state == STALE

    @property
    def expired(self) -> bool:
        return self.expires is not None and self.expires < clock.today()

    @property
    def is_old(self) -> bool:
        """An open problem that has expired. It is given only to those who ask."""
        return self.open and self.expired

    @property
    def cautions(self) -> list[str]:
        """The marks that an agent must see too."""
        waits = self.branch and self.freshness.code == UNMERGED
        marks = {"old": self.is_old, f"unmerged: {self.branch}": waits}
        return [mark for mark, applies in marks.items() if applies]

    @property
    def marks(self) -> list[str]:
        marks = {
            f"by {self.author}": self.author,
            "pinned": self.pinned,
            "draft": self.draft,
            "edited by hand": self.hand_edited and self.origin != "person",
            "expired": self.expired and not self.is_old,
            "withheld from agents": self.withheld,
        }
        return [mark for mark, applies in marks.items() if applies] + self.cautions

    def as_json(self) -> dict[str, Any]:
        receipts = [
            {key: value for key, value in vars(receipt).items() if value or key != "who"}
            for receipt in self.receipts
        ]
        more = {"receipts": receipts, "freshness": self.freshness._asdict(), "old": self.is_old}
        return self._asdict() | more

    @classmethod
    def from_json(cls, shown: dict[str, Any], **changes: Any) -> "Hit":
        parts: dict[str, Any] = {
            "receipts": tuple(Receipt(**receipt) for receipt in shown["receipts"]),
            "freshness": Freshness(**shown["freshness"]),
            **{key: tuple(shown[key]) for key in ("tags", "files", "commits")},
        }
        return cls(**{name: shown[name] for name in cls._fields} | parts | changes)
