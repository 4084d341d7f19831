"""The person's word that an entry holds in spite of one piece of evidence against it.

Each is a file of its own in the home repo, and never changes, so two laptops cannot conflict.
"""

from dataclasses import dataclass

from metadocs.entries import layout
from metadocs.store.repo import Repo


@dataclass(frozen=True)
class Confirmation:
    id: str
    # A hash of what was missing, and of the commit that removed it.
    evidence: str

    @property
    def path(self) -> str:
        return f"{layout.CONFIRMED}/{self.id}.{self.evidence}.json"


def confirmed_in(home: Repo) -> dict[str, list[str]]:
    """The evidence, by entry. A file's name says it all."""
    found: dict[str, list[str]] = {}
    for file in home.record_files(layout.CONFIRMED):
        entry_id, _, evidence = file.stem.partition(".")
        found.setdefault(entry_id, []).append(evidence)
    return found
