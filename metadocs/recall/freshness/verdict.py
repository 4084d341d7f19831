"""What git showed about an entry, and the freshness that follows from it."""

import json
from collections.abc import Container
from typing import NamedTuple

from metadocs.base.text import digest, valid_unicode
from metadocs.recall.hit import CONFIRMED, FRESH, STALE, UNCOMMITTED, UNKNOWN, UNMERGED, Freshness

GONE, NEVER, REVERTED = "gone", "never", "reverted"
CITES_NOTHING = Freshness(UNKNOWN, "it cites no name, file or commit of the project")
# An entry takes the first of these codes that it has.
_GRAVEST_FIRST = (UNMERGED, REVERTED, GONE, NEVER, UNCOMMITTED)


class Doubt(NamedTuple):
    code: str
    # The name, path, commit or branch, as it is shown.
    about: str
    # The rest of the sentence, which doubts with one cause share.
    cause: str
    # The commit that did it, if any.
    commit: str = ""

    @property
    def evidence(self) -> str:
        """The same on every clone. A confirmation holds for as long as this does."""
        return digest(self.code, valid_unicode(self.about), self.commit)[:16]


class CodeCheck(NamedTuple):
    doubts: tuple[Doubt, ...] = ()
    # Why it would be fresh without them. Empty if git knows nothing that it cites.
    support: str = ""
    # The cited files that HEAD has.
    files: tuple[str, ...] = ()
    # The branch of its work, while that has not landed.
    unmerged: str = ""
    # Whether HEAD has that work.
    has_its_work: bool = False

    def as_json(self) -> str:
        return json.dumps(self)

    @classmethod
    def from_json(cls, stored: str) -> "CodeCheck":
        doubts, support, files, unmerged, has_its_work = json.loads(stored)
        listed = tuple(Doubt(*one) for one in doubts)
        return cls(listed, support, tuple(files), unmerged, has_its_work)

    def open_doubts(self, confirmed: Container[str]) -> list[Doubt]:
        doubts = self.doubts
        if self.unmerged and not self.has_its_work:
            # That explains whatever is missing here.
            doubts = (Doubt(UNMERGED, f"its work on the branch {self.unmerged}", "is not merged"),)
        return [doubt for doubt in doubts if doubt.evidence not in confirmed]

    def freshness(self, confirmed: Container[str]) -> Freshness:
        if doubts := self.open_doubts(confirmed):
            code = min((doubt.code for doubt in doubts), key=_GRAVEST_FIRST.index)
            return Freshness(STALE, reason_for(doubts), code)
        if self.open_doubts(()):
            return Freshness(FRESH, "the person confirmed that it still holds", CONFIRMED)
        if self.unmerged:
            reason = f"its work on the branch {self.unmerged} is here, but is not merged yet"
            return Freshness(FRESH, reason, UNMERGED)
        return Freshness(FRESH, valid_unicode(self.support)) if self.support else CITES_NOTHING


def reason_for(doubts: list[Doubt]) -> str:
    by_cause: dict[str, list[str]] = {}
    for doubt in sorted(doubts, key=lambda doubt: _GRAVEST_FIRST.index(doubt.code)):
        by_cause.setdefault(doubt.cause, []).append(doubt.about)
    parts = []
    for cause, (*others, last) in by_cause.items():
        if others:
            verb, _, rest = cause.partition(" ")
            plural = {"is": "are", "was": "were"}[verb]
            parts.append(f"{', '.join(others)} and {last} {plural} {rest}")
        else:
            parts.append(f"{last} {cause}")
    return valid_unicode("; ".join(parts))
