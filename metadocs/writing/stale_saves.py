"""Telling a file that was saved over newer changes, as by an editor left open, from a deletion."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from metadocs.entries.document import Document


class StaleSave(NamedTuple):
    # As it was saved, with the changes that it had missed.
    mended: Document
    missed: int


def stale_save(
    saved: Document,
    committed: Document,
    earlier: Iterable[Document],
    elsewhere: Collection[str],
    removed: Collection[str],
    is_old_file: bool,
) -> StaleSave | None:
    """A save is stale if it undoes all that metadocs wrote since one of the `earlier` versions.

    They come newest first. `elsewhere` are the ids in other files, and `removed` those that
    metadocs took out. An old file is one that was last written before metadocs last looked.
    """

    def unlike_committed(one: Document) -> set[str]:
        """What an editor that holds this version cannot know of. Hand edits came from it."""
        ours = {key: entry for key, entry in committed.entries.items() if not entry.hand_edited}
        lacking = {key for key in ours if key not in one.entries and key not in elsewhere}
        outdated = {
            key
            for key, entry in one.entries.items()
            if key in ours and key in saved.entries and not saved.entries[key].hand_edited
            if entry.text_sum != ours[key].text_sum
        }
        return lacking | outdated | (one.entries.keys() - committed.entries.keys()) & set(removed)

    if not (undone := unlike_committed(saved)):
        return None
    found = None
    for opened in earlier:
        missed = unlike_committed(opened)
        # An entry that came and went in between is no sign either way.
        if not missed & committed.entries.keys() <= undone:
            break
        if not missed or not missed <= undone or not _grew_from(saved, opened, missed):
            continue
        # Deleting just the newest entry also gives an earlier version, and is far more common.
        is_exact = saved.text == opened.text and (is_old_file or len(missed) > 1)
        if is_exact or _has_typing(saved, opened, committed):
            found = StaleSave(_with_changes(saved, committed, missed), len(missed))
        if missed == undone and found:
            break
    return found


def _grew_from(saved: Document, opened: Document, missed: set[str]) -> bool:
    if saved.text.startswith(opened.text) and opened.text.strip():
        rest = saved.text.removeprefix(opened.text)
        # Deleting from a heading to the end leaves the blank line above it.
        return not rest or bool(rest.strip())
    same = (
        saved.entries[key].text_sum == opened.entries[key].text_sum
        for key in missed & opened.entries.keys()
    )
    is_cut = saved.text.endswith("\n\n") and not opened.text.endswith("\n\n")
    return bool(saved.entries.keys() & opened.entries.keys()) and all(same) and not is_cut


def _has_typing(saved: Document, *versions: Document) -> bool:
    known = {line.strip() for one in versions for line in one.text.splitlines()}
    return any(line.strip() not in known for line in saved.text.splitlines() if line.strip())


def _with_changes(saved: Document, committed: Document, missed: set[str]) -> Document:
    for key in missed - committed.entries.keys():
        saved = saved.without(key)
    for key, entry in committed.entries.items():
        if key in missed:
            saved = saved.with_entry(entry)
    return saved
