"""An entry as every front end shows it: redacted, and with what is known about it."""

import time
from dataclasses import asdict
from typing import Any, NamedTuple

from metadocs.base.text import utc_day
from metadocs.entries.receipt import Receipt

FRESH, STALE, UNKNOWN = "fresh", "stale", "unknown"


class Freshness(NamedTuple):
    state: str
    reason: str
    # Why it is stale, for programs.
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
    freshness: Freshness = Freshness(UNKNOWN, "only `search` and `verify` check that")
    draft: bool = False
    hand_edited: bool = False
    expires: str | None = None
    tags: tuple[str, ...] = ()
    withheld: bool = False
    files: tuple[str, ...] = ()
    branch: str | None = None
    commits: tuple[str, ...] = ()

    @property
    def short_id(self) -> str:
        return self.id[-8:]

    @property
    def is_stale(self) -> bool:
        return self.freshness.state == STALE

    @property
    def expired(self) -> bool:
        return self.expires is not None and self.expires < utc_day(time.time())

    @property
    def marks(self) -> list[str]:
        marks = {
            f"by {self.author}": self.author,
            "pinned": self.pinned,
            "draft": self.draft,
            "edited by hand": self.hand_edited and self.origin != "person",
            "expired": self.expired,
            "withheld from agents": self.withheld,
        }
        return [mark for mark, applies in marks.items() if applies]

    def as_json(self) -> dict[str, Any]:
        receipts = [asdict(receipt) for receipt in self.receipts]
        return self._asdict() | {"receipts": receipts, "freshness": self.freshness._asdict()}

    @classmethod
    def from_json(cls, shown: dict[str, Any], **changes: Any) -> "Hit":
        parts: dict[str, Any] = {
            "receipts": tuple(Receipt(**receipt) for receipt in shown["receipts"]),
            "freshness": Freshness(**shown["freshness"]),
            **{key: tuple(shown[key]) for key in ("tags", "files", "commits")},
        }
        return cls(**shown | parts | changes)
