"""What the person does to the memory. Nothing of theirs is held, but the writer's gates apply."""

import re
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from metadocs.base.errors import Failure
from metadocs.base.text import one_line, shorten, utc_day
from metadocs.entries import document, layout, records
from metadocs.entries.entry import Entry, Receipt, in_own_words
from metadocs.entries.ids import new_id, one_ending_in
from metadocs.entries.project import Project
from metadocs.entries.records import Pause, Pauses
from metadocs.store.memory import Memory
from metadocs.writing.repo_writer import RepoWriter
from metadocs.writing.transaction import Transaction

_TITLE_CHARS = 80
# A full stop, but not that of "e.g.", "U.S." or "etc.".
_SENTENCE_END = re.compile(
    r"(?<!\b[a-z]\.[a-z])(?<!\b(?:vs|cf|mr|ms|dr))(?<!\b(?:etc|mrs))(?<!\bapprox)\.+(?:\s|$)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Note:
    text: str
    kind: str
    title: str | None
    tags: Sequence[str]
    expires: str | None


def remember(repo_writer: RepoWriter, note: Note, project: Project | None) -> tuple[Entry, bool]:
    """The entry, and whether it is new. With no project it is personal."""

    def change(transaction: Transaction) -> tuple[Entry, bool]:
        place = project and repo_writer.as_recorded(project)
        path = layout.path_for(note.kind, {}, place.label) if place else layout.USER_FILE
        meta = {
            "id": new_id(),
            "kind": note.kind,
            "origin": "person",
            "by": repo_writer.repo.record.owner,
            "date": utc_day(time.time()),
            "expires": note.expires or "",
        }
        first_line = _SENTENCE_END.split(note.text.strip().partition("\n")[0])[0]
        title = one_line(note.title or "") or shorten(one_line(first_line), _TITLE_CHARS) or "Note"
        entry = transaction.fitted(in_own_words(path, meta, title, note.text, ",".join(note.tags)))
        for other in transaction.document(path).entries.values():
            if other.text_sum == entry.text_sum:
                return other, False
        transaction.put(entry, "add")
        if place and entry.project:
            transaction.register(place)
        return entry, True

    return repo_writer.as_person(change)


def edit(repo_writer: RepoWriter, before: Entry, typed: bytes) -> Entry:
    """Replace an entry with what came back from the editor, as it was typed."""
    parsed = document.parse(before.path, typed)
    if parsed.fault:
        raise _not_saved(f"line {parsed.fault.line}: {parsed.fault.cause}")
    if len(parsed.sections) != 1 or parsed.preamble.strip("\ufeff \t\r\n"):
        raise _not_saved("it must be one entry, which starts with its `## ` heading")
    if parsed.sections[0].after:
        raise _not_saved("a `# ` heading would end the entry, so use `### ` or a code fence")
    entry = parsed.sections[0].keeping_identity_of(before)

    def change(transaction: Transaction) -> Entry:
        current = transaction.document(before.path).entries.get(before.id)
        if current is None or _as_opened(current) != _as_opened(before):
            raise _not_saved("the entry has changed since it was opened")
        saved = entry.without_receipts(lambda one: one in _only_in(before, current))
        if added := _only_in(current, before):
            saved = saved.with_receipts(added)
        return transaction.put(saved, "edit")

    return repo_writer.as_person(change)


def _as_opened(entry: Entry) -> tuple[str, dict[str, str]]:
    """What must not have changed under an edit. Receipts may."""
    return entry.claim, {**entry.meta, "id": entry.id, "sum": ""}


def _only_in(entry: Entry, other: Entry) -> list[Receipt]:
    return [receipt for receipt in entry.receipts if receipt not in other.receipts]


def remove_receipts(
    repo_writer: RepoWriter, unwanted: Callable[[Receipt], bool], reason: str
) -> None:
    def change(transaction: Transaction) -> None:
        for entry in repo_writer.repo.all_entries():
            if (bare := entry.without_receipts(unwanted)) is not entry:
                transaction.put(bare, "edit", reason=reason)

    repo_writer.as_person(change)


def forget(repo_writer: RepoWriter, typed_ids: Sequence[str], reason: str) -> list[Entry]:
    """All of them, or none."""

    def change(transaction: Transaction) -> list[Entry]:
        found = list({one.id: one for one in map(repo_writer.repo.find, typed_ids)}.values())
        for entry in found:
            for path in repo_writer.repo.all_paths():
                transaction.remove(entry.id, path)
            earlier = repo_writer.history.as_last_distilled(entry) if entry.hand_edited else None
            transaction.bury(entry, "forgotten", reason, earlier)
        return found

    return repo_writer.as_person(change)


def restore(repo_writer: RepoWriter, typed_id: str) -> Entry:
    def change(transaction: Transaction) -> Entry:
        live = {entry.id for entry in repo_writer.repo.all_entries()}
        gone = [key for key in transaction.tombstones if key not in live]
        what, remedy = "forgotten or retired entry", "`metadocs log` shows what was removed."
        stone = transaction.tombstones[one_ending_in(gone, typed_id, what, remedy)]
        entry = repo_writer.history.last_version(stone.id, stone.file, stone.fingerprint)
        if entry is None:
            raise Failure(
                "not_in_history",
                f"The text of {stone.id} is not in this repo's history.",
                f"Write it again with `metadocs remember`, or delete {stone.path} to let it be "
                "distilled again.",
            )
        # A typed entry's id follows its place, so it is fixed in writing before it moves.
        entry = entry.with_id(stone.id)
        transaction.put(entry, None)
        transaction.bury(entry, "restored", "")
        return entry

    return repo_writer.as_person(change)


def set_pinned(repo_writer: RepoWriter, memory: Memory, typed_id: str, pinned: bool) -> Entry:
    """`writer` is the home repo's, wherever the entry is."""

    def change(transaction: Transaction) -> Entry:
        repo, entry = memory.find(typed_id)
        if pinned != (entry.id in (memory.pins() if pinned else memory.home.pins())):
            if pinned and repo is not memory.home:
                transaction.pin_as_it_is(entry)
            else:
                transaction.pin(entry.id, pinned)
            transaction.note("pin" if pinned else "unpin", entry)
        return entry

    return repo_writer.as_person(change)


def set_paused(repo_writer: RepoWriter, paused: bool) -> bool:
    """Whether that changed anything."""

    def change(transaction: Transaction) -> bool:
        if paused == repo_writer.repo.is_paused():
            return False
        now = time.time()
        pauses = [replace(one, end=one.end or now) for one in repo_writer.repo.pauses()]
        record = Pauses((*pauses, *([Pause(now)] if paused else [])))
        transaction.record(layout.PAUSES, records.encode(record))
        transaction.note("pause" if paused else "resume", None)
        return True

    return repo_writer.as_person(change)


def _not_saved(cause: str) -> Failure:
    return Failure("edit_refused", f"The edit was not saved: {cause}.", "Edit the entry again.")
