"""What the person does to the memory. Nothing of theirs is held, but the writer's gates apply."""

import time
from collections.abc import Callable, Container, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from metadocs.base import clock
from metadocs.base.errors import Failure
from metadocs.base.language import up_to_full_stop
from metadocs.base.text import one_line, shorten
from metadocs.entries import document, layout
from metadocs.entries.entry import Entry, Receipt, in_own_words
from metadocs.entries.ids import new_id, one_ending_in
from metadocs.entries.project import Project
from metadocs.entries.records import Pause, Pauses
from metadocs.index.schema import open_index
from metadocs.store.confirmations import Confirmation
from metadocs.store.memory import Located
from metadocs.store.repo import Repo
from metadocs.store.trust import is_withheld
from metadocs.writing.merge_undo import unmerge
from metadocs.writing.transaction import Transaction
from metadocs.writing.writer import Writer

_TITLE_CHARS = 80
_REASON_CHARS = 300


@dataclass(frozen=True)
class Note:
    text: str
    kind: str
    title: str | None
    tags: Sequence[str]
    expires: str | None


def remember(writer: Writer, note: Note, project: Project | None) -> tuple[Entry, bool]:
    """The entry, and whether it is new. With no project it is personal."""
    project = None if note.kind == "user" else project
    repo = writer.memory.repo_of(project)

    def change(transaction: Transaction) -> tuple[Entry, bool]:
        place = project and repo.as_recorded(project, writer.scanner)
        path = layout.path_for(note.kind, {}, place.label) if place else layout.USER_FILE
        meta = {
            "id": new_id(),
            "kind": note.kind,
            "origin": "person",
            "by": repo.record.owner,
            "date": clock.today(),
            "expires": note.expires or "",
        }
        first_line = up_to_full_stop(note.text.strip())
        title = one_line(note.title or "") or shorten(one_line(first_line), _TITLE_CHARS) or "Note"
        entry = transaction.fitted(in_own_words(path, meta, title, note.text, ",".join(note.tags)))
        for other in transaction.document(path).entries.values():
            if (other.kind, other.text_sum) == (entry.kind, entry.text_sum):
                return other, False
        transaction.put(entry, "add")
        if place and entry.project:
            transaction.register(place)
        return entry, True

    entry, is_new = writer.edit(repo, change)
    return vouch_for(writer, repo, entry), is_new


def edit(writer: Writer, before: Entry, typed: bytes, reason: str = "") -> Entry:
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
        removed = set(before.receipts) - set(current.receipts)
        saved = entry.without_receipts(lambda one: one in removed)
        if added := [one for one in current.receipts if one not in before.receipts]:
            saved = saved.with_receipts(added)
        return transaction.put(saved, "edit", reason=reason)

    holders = (one for one in writer.memory.repos if before.id in one.document(before.path).entries)
    repo = next(holders, writer.memory.home)
    return vouch_for(writer, repo, writer.edit(repo, change))


def _as_opened(entry: Entry) -> tuple[str, dict[str, str]]:
    """What must not have changed under an edit. Receipts may."""
    return entry.claim, {**entry.meta, "id": entry.id, "sum": ""}


def remove_receipts(writer: Writer, unwanted: Callable[[Receipt], bool], reason: str) -> None:
    def change(transaction: Transaction) -> None:
        for entry in transaction.repo.all_entries():
            if (bare := entry.without_receipts(unwanted)) is not entry:
                transaction.put(bare, "edit", reason=reason)

    for repo in writer.memory.repos:
        writer.edit(repo, change)


def forget(writer: Writer, typed_ids: Sequence[str], reason: str) -> list[Entry]:
    """An id that is not found stops all of them. A copy in another repo goes too."""
    wanted = {one.entry.id for one in writer.memory.find_all(typed_ids)}
    gone: dict[str, Entry] = {}
    for repo in writer.memory.repos:
        if any(entry.id in wanted for entry in repo.all_entries()):
            gone |= {entry.id: entry for entry in forget_in(writer, repo, wanted, reason)}
    return list(gone.values())


def forget_in(writer: Writer, repo: Repo, entry_ids: Container[str], reason: str) -> list[Entry]:
    def change(transaction: Transaction) -> list[Entry]:
        found = [entry for entry in repo.all_entries() if entry.id in entry_ids]
        transaction.remove_everywhere({entry.id for entry in found})
        for entry in found:
            transaction.forget(entry, reason)
        return found

    return writer.edit(repo, change)


def retire(writer: Writer, found: Located, reason: str) -> None:
    """Unlike a forgotten story, a retired one may be learned again from newer dialogue."""

    def change(transaction: Transaction) -> None:
        transaction.retire(still_as_shown(transaction, found.entry), reason, clock.today())

    writer.edit(found.repo, change)


def still_as_shown(transaction: Transaction, entry: Entry) -> Entry:
    """The entry as it is now, which may differ only in its receipts."""
    current = transaction.document(entry.path).entries.get(entry.id)
    if current is None or current.claim != entry.claim:
        raise Failure(
            "edit_stale", "Nothing was changed: the entry has just changed.", "Look at it again."
        )
    return current


def restore(writer: Writer, typed_id: str) -> Entry:
    gone = _removed_entries(writer.memory.repos)
    if not any(key.upper().endswith(typed_id.upper()) for key in gone):
        # What was only just deleted by hand has no tombstone yet.
        for repo in writer.memory.repos:
            writer.keep_hand_edits(repo)
        gone = _removed_entries(writer.memory.repos)
    key = _one_removed(gone, typed_id)

    def change(transaction: Transaction) -> Entry:
        stone = transaction.tombstones[_one_removed(_removed_entries([transaction.repo]), key)]
        entry = transaction.history.last_version(stone.id, stone.file, stone.fingerprint)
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
        unmerge(transaction, stone)
        return entry

    return writer.edit(gone[key], change)


def _removed_entries(repos: Sequence[Repo]) -> dict[str, Repo]:
    live = {entry.id for repo in repos for entry in repo.all_entries()}
    return {key: repo for repo in repos for key in repo.tombstones() if key not in live}


def _one_removed(gone: Iterable[str], typed_id: str) -> str:
    remedy = "`metadocs log` shows what was removed."
    return one_ending_in(gone, typed_id, "forgotten or retired entry", remedy)


def set_pinned(writer: Writer, typed_id: str, pinned: bool) -> Entry:
    """The pin is in the home repo, wherever the entry is."""
    memory = writer.memory

    def change(transaction: Transaction) -> Entry:
        repo, entry = memory.find(typed_id)
        if pinned != (entry.id in (memory.pins() if pinned else memory.home.pins())):
            if pinned and repo is not memory.home:
                transaction.pin_as_it_is(entry)
            else:
                transaction.pin(entry.id, pinned)
            transaction.note("pin" if pinned else "unpin", entry)
        return entry

    return writer.edit(writer.memory.home, change)


def confirm(writer: Writer, typed_id: str, evidence: Sequence[str], reason: str) -> Entry:
    """The record is in the home repo, wherever the entry is. The entry itself is not changed."""

    def change(transaction: Transaction) -> Entry:
        entry = writer.memory.find(typed_id).entry
        for one in evidence:
            confirmation = Confirmation(entry.id, one)
            transaction.record(confirmation.path, confirmation)
        transaction.note("confirm", entry, shorten(reason, _REASON_CHARS))
        return entry

    return writer.edit(writer.memory.home, change)


def set_paused(writer: Writer, paused: bool) -> bool:
    """Whether that changed anything."""

    def change(transaction: Transaction) -> dict[float, float]:
        if paused == transaction.repo.is_paused():
            return {}
        now, uptime = time.time(), clock.uptime()
        ended = [one.start for one in transaction.repo.pauses() if one.end is None]
        pauses = [replace(one, end=one.end or now) for one in transaction.repo.pauses()]
        record = Pauses((*pauses, *([Pause(now)] if paused else [])))
        transaction.record(layout.PAUSES, record)
        transaction.note("pause" if paused else "resume", None)
        return dict.fromkeys([now] if paused else ended, uptime)

    if switched := writer.edit(writer.memory.home, change):
        # Only here, since it loads every reader of transcripts.
        from metadocs.writing.pauses import PauseWatch

        # The pause itself must work with a damaged index, which the next run reports.
        with suppress(Failure), open_index(writer.paths) as db:
            PauseWatch(writer.paths, writer.config, db, writer.memory.home).spans(switched)
    return bool(switched)


def rule_on(writer: Writer, entry: Entry, approved: bool) -> Entry:
    writer.edit(writer.memory.home, lambda transaction: transaction.rule_on(entry, approved))
    return entry


def vouch_for(writer: Writer, repo: Repo, entry: Entry) -> Entry:
    """What the person has just written or approved needs no second approval, or new pin."""
    if repo is not writer.memory.home and entry.id in writer.memory.home.pins():
        set_pinned(writer, entry.id, True)
    return rule_on(writer, entry, True) if is_withheld(repo, entry) else entry


def _not_saved(cause: str) -> Failure:
    return Failure("edit_refused", f"The edit was not saved: {cause}.", "Edit the entry again.")
