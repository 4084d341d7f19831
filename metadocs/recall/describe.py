"""From an entry in a repo to the entry as it is shown. Nothing else makes a `Hit`."""

from collections.abc import Iterable

from metadocs.base.text import visible
from metadocs.entries.entry import Entry
from metadocs.entries.redaction import redacted, redacted_entry
from metadocs.recall.hit import Hit
from metadocs.scanner import Scanner
from metadocs.store.memory import Located, Memory
from metadocs.store.trust import is_withheld


def describe_all(memory: Memory, entries: Iterable[Located], scanner: Scanner) -> list[Hit]:
    pins, ids = memory.pins(), {repo: memory.project_ids(repo) for repo in memory.repos}
    hits = []
    for found in entries:
        hit, _ = describe(memory, found, ids[found.repo].get(found.entry.project), scanner)
        hits.append(hit._replace(pinned=found.entry.id in pins))
    return hits


def describe(
    memory: Memory,
    found: Located,
    project_id: str | None,
    scanner: Scanner,
    is_cleared: bool = False,
) -> tuple[Hit, Entry]:
    """Less its pin and freshness, which change without it. Also the redacted entry."""
    repo, entry = found
    clean, author = redacted_entry(entry, scanner, is_cleared), memory.teammate(repo, entry)
    hit = Hit(
        # An id that was typed may itself be a secret.
        id=entry.id if clean.meta.get("id") == entry.meta.get("id") else clean.id,
        project=clean.project,
        project_id=project_id,
        kind=clean.kind,
        title=clean.title,
        body=clean.body,
        origin=clean.origin,
        date=clean.day or None,
        author=author and visible(redacted(author, scanner)),
        receipts=clean.receipts,
        file=clean.path,
        repo=str(repo.root),
        draft=entry.is_draft,
        hand_edited=entry.hand_edited,
        expires=entry.last_day,
        tags=tuple(clean.tags),
        withheld=is_withheld(repo, entry),
        files=clean.basis.files,
        branch=clean.basis.branch or None,
        commits=clean.basis.commits,
        open=entry.kind == "note" and entry.meta.get("type") == "open",
        source=visible(clean.meta.get("source", "")) or None,
    )
    return hit, clean
