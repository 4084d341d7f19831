"""The person's own quotes for entries in a team's repo, which gets its receipts without them.

Those of an entry that was once private are in the home repo's history. Any other is a file in the
home repo, which never changes, so two laptops cannot conflict.
"""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from metadocs.base import git, jsonfile
from metadocs.base.text import digest
from metadocs.entries import document, layout, records
from metadocs.entries.entry import MAX_RECEIPTS, Entry, Receipt
from metadocs.entries.similarity import are_twins
from metadocs.store.git_repo import OPERATION_TRAILER
from metadocs.store.repo import Repo
from metadocs.store.team import TeamRepo


@dataclass(frozen=True)
class KeptQuote:
    # Of the entry.
    id: str
    receipt: Receipt

    @property
    def path(self) -> str:
        return f"{layout.QUOTES}/{self.id}.{digest(self.receipt.render())[:12]}.json"


def bare(receipt: Receipt) -> Receipt:
    return replace(receipt, quote=None)


def kept_for(home: Repo, entry_ids: Collection[str]) -> list[KeptQuote]:
    files = (one for one in home.record_files(layout.QUOTES) if _entry_of(one.name) in entry_ids)
    return [records.read(file, KeptQuote) for file in files]


def own_receipts(repo: Repo, entry: Entry) -> tuple[Receipt, ...]:
    """The entry's receipts, with the quotes that were kept from its team. Never to be shared."""
    if not isinstance(repo, TeamRepo) or all(one.quote for one in entry.receipts):
        return entry.receipts
    ids = with_absorbed(repo, [entry.id])
    quotes = [*_before_sharing(repo.home, entry, ids), *_in_records(repo, ids)]
    return with_quotes(entry.receipts, quotes)


def with_absorbed(team: Repo, entry_ids: Collection[str]) -> set[str]:
    """These, and the ids of the entries that were merged into them."""
    stones = team.tombstones()
    merged = (key for key in stones if set(records.line_of_heirs(key, stones)) & set(entry_ids))
    return {*entry_ids, *merged}


def with_quotes(receipts: Iterable[Receipt], quotes: Collection[Receipt]) -> tuple[Receipt, ...]:
    """Several quotes of one day and speaker are one receipt to a team."""
    found: list[Receipt] = []
    for receipt in receipts:
        own = dict.fromkeys(one for one in quotes if one.quote and bare(one) == receipt)
        found += list(own)[-MAX_RECEIPTS:] or [receipt]
    return tuple(dict.fromkeys(found))


def _in_records(team: TeamRepo, ids: Collection[str]) -> list[Receipt]:
    kept = kept_for(team.home, ids)
    stones = team.tombstones()
    if not kept and any(key in stones and stones[key].state == "restored" for key in ids):
        # They went with the entry, and come back from where it did.
        home = git.Repository(team.home.root)
        changes = home.log.changes_to(layout.QUOTES)
        blobs = {one.before for one in changes if one.before and _entry_of(one.path) in ids}
        kept = [jsonfile.decode(one, KeptQuote) for one in home.contents(blobs).values()]
    return [one.receipt for one in kept]


def _before_sharing(home: Repo, entry: Entry, ids: Collection[str]) -> Iterator[Receipt]:
    """Also those of a twin, which `share` gave only as receipts to a teammate's entry."""
    repo, sessions = git.Repository(home.root), {one.session or "" for one in entry.receipts}
    shared = f"^{OPERATION_TRAILER}: share$"
    changes = [
        change
        for name in layout.PROJECT_FILES
        for change in repo.log.changes_to(f"{entry.project}/{name}", shared, in_any_folder=True)
        if change.before
    ]
    paths = {str(one.before): one.path for one in reversed(changes)}
    for blob, content in repo.contents(paths).items():
        if any(session.encode() in content for session in sessions):
            for one in document.parse(paths[blob], content).entries.values():
                is_near = any(session in one.raw for session in sessions)
                if one.id in ids or (is_near and are_twins(one.fingerprint, entry.fingerprint)):
                    yield from one.receipts


def _entry_of(path: str) -> str:
    return PurePosixPath(path).name.partition(".")[0]
