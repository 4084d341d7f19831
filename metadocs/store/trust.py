"""Entries of a team repo that look like planted instructions, and the person's word on them."""

import os
from dataclasses import dataclass

from metadocs.base.text import digest
from metadocs.entries import layout, records
from metadocs.entries.entry import Entry
from metadocs.entries.records import Tombstone
from metadocs.store.repo import Repo


@dataclass(frozen=True)
class Ruling:
    id: str
    # Of the text that was ruled on. Any other text under that id needs a new ruling.
    text: str
    approved: bool


def ruling_on(home: Repo, entry: Entry) -> bool | None:
    """Whether the person approved this very text. None if they have not said."""
    file = home.root / ruling_path(entry)
    ruling = records.read(file, Ruling) if file.is_file() else None
    return ruling.approved if ruling and ruling.text == text_hash(entry) else None


def is_withheld(repo: Repo, entry: Entry) -> bool:
    """Whether no model or agent may have it. `by` can be forged, and does not count."""
    if repo is repo.home:
        return False
    is_suspect = bool(repo.planted.sign_in(entry)) and not ruling_on(repo.home, entry)
    return is_suspect or is_forgotten_at_home(repo, entry)


def is_forgotten_at_home(team: Repo, entry: Entry) -> bool:
    """Whether the person forgot a copy of it, and nobody has restored this one."""
    path = f"{layout.TOMBSTONES}/{entry.id}.json"
    if not os.path.isfile(f"{team.home.root}/{path}") or (team.root / path).is_file():
        return False
    return records.read(team.home.root / path, Tombstone).state == "forgotten"


def pinned_text(entry: Entry) -> str:
    return digest(entry.title, *entry.body.split())[:32]


def text_hash(entry: Entry) -> str:
    # Not `sum`, which is short enough to forge. A receipt without a quote changes nothing.
    quotes = (receipt.quote for receipt in entry.receipts if receipt.quote)
    keys = (value for key, value in entry.meta.items() if key not in ("sum", "date"))
    return digest(entry.title, entry.body, *quotes, *keys)[:32]


def ruling_path(entry: Entry) -> str:
    return f"{layout.APPROVED}/{entry.id}.json"
