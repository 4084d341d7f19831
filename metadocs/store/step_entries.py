"""The entries of many steps of history, read in one go and without parsing their whole files."""

import re
import sys
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise
from pathlib import Path

from metadocs.base import git
from metadocs.entries import document
from metadocs.entries.entry import Entry
from metadocs.store.history import to_documents
from metadocs.store.timeline import REMOVING, Step

_COMMENT = re.compile(rb"\n<!-- metadocs id=([\w-]+)")


def entries_of(steps: Sequence[Step]) -> list[Entry | None]:
    """What `Step.entry` gives for each."""
    # By repo, blob and path: the places of the steps that may find their entry there, by its id.
    sought: defaultdict[Path, defaultdict[tuple[str, str], dict[str, list[int]]]]
    sought = defaultdict(lambda: defaultdict(dict))
    by_commit: defaultdict[tuple[Path, str, bool], list[int]] = defaultdict(list)
    for place, step in enumerate(steps):
        by_commit[step.root, step.commit.id, step.operation in REMOVING].append(place)
    for (root, _, is_removal), places in by_commit.items():
        for change in to_documents(steps[places[0]].commit.changes):
            if blob := change.before if is_removal else change.after:
                for place in places:
                    ids = sought[root][blob, change.path]
                    ids.setdefault(steps[place].entry_id, []).append(place)
    found: dict[int, Entry] = {}
    for root, files in sought.items():
        contents = git.Repository(root).small_contents([blob for blob, _ in files], sys.maxsize)
        for ((_, path), ids), (_, content) in zip(files.items(), contents, strict=True):
            for entry in _cut_out(path, content, ids):
                found |= dict.fromkeys(ids[entry.id], entry)
    return [
        found.get(place) or (step.entry() if step.entry_id else None)
        for place, step in enumerate(steps)
    ]


def _cut_out(path: str, content: bytes, ids: Collection[str]) -> Iterator[Entry]:
    """Those that stand under a comment as we write it."""
    comments = list(_COMMENT.finditer(content))
    headings = [content.rfind(b"\n", 0, one.start()) + 1 for one in comments]
    for comment, (start, end) in zip(comments, pairwise([*headings, len(content)]), strict=True):
        if (key := comment[1].decode()) in ids:
            part = document.parse(path, content[start:end])
            if not (part.fault or part.preamble) and key in part.entries:
                yield part.entries[key]
