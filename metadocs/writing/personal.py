"""USER.md and the topics, edited as whole documents."""

import re
from difflib import SequenceMatcher

from metadocs.base.errors import Failure
from metadocs.base.text import digest
from metadocs.entries import document, layout
from metadocs.entries.document import Document
from metadocs.entries.entry import Entry
from metadocs.writing.survey import DELETED_BY_HAND
from metadocs.writing.transaction import Transaction
from metadocs.writing.writer import Writer

_BOM = "\ufeff"
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")


def topic_path(name: str) -> str:
    return f"{layout.TOPICS}/{name}.md"


def is_personal(path: str) -> bool:
    return path.isprintable() and layout.is_document(path) and layout.project_of(path) is None


def version_of(text: str) -> str:
    return digest(text)[:16]


def save(writer: Writer, path: str, version: str, typed: str) -> tuple[Document, Document]:
    """Replace a document that is still at `version`. Returns it as it was, and as it is now."""
    if not is_personal(path):
        raise _not_saved(f"{path} is neither {layout.USER_FILE} nor a topic")

    def change(transaction: Transaction) -> tuple[Document, Document]:
        before = transaction.document(path)
        if version_of(before.text) != version:
            raise Failure(
                "edit_stale",
                f"The edit was not saved: {path} has changed since it was opened.",
                "Take in what is new, then save again.",
            )
        after = document.parse(path, with_line_ends_of(before.text, typed).encode())
        if after.fault:
            raise _not_saved(f"line {after.fault.line}: {after.fault.cause}")
        if after.text != before.text:
            after = after.keeping_ids_of(before)
            transaction.documents[path] = after
            _record(transaction, before, after)
        return before, after

    return writer.edit(writer.memory.home, change)


def add_topic(writer: Writer, name: str) -> None:
    """Start a topic's file, unless it is there."""
    path = topic_path(name)
    if not is_personal(path):
        raise _not_saved(f"`{name}` cannot be a topic's name")

    def change(transaction: Transaction) -> None:
        if not transaction.document(path).text:
            transaction.documents[path] = Document(path, layout.heading_for(path))
            transaction.note("add", None, path)

    writer.edit(writer.memory.home, change)


def with_line_ends_of(original: str, typed: str) -> str:
    """A browser sends every line end as CRLF. Lines that were not changed get their own back."""
    bom = _BOM if original.startswith(_BOM) else ""
    old = _LINE.findall(original.removeprefix(_BOM))
    bare_old = [line.rstrip("\r\n") for line in old]
    bare_new = [line.rstrip("\r\n") for line in _LINE.findall(typed.removeprefix(_BOM))]
    newline = "\r\n" if old and old[0].endswith("\r\n") else "\n"
    lines = [line + newline for line in bare_new]
    for old_at, new_at, size in SequenceMatcher(None, bare_old, bare_new).get_matching_blocks():
        for offset, line in enumerate(old[old_at : old_at + size]):
            # A last line without an end needs one once another follows it.
            if line.endswith("\n") or (new_at + offset == len(lines) - 1 and line.strip()):
                lines[new_at + offset] = line
    return bom + "".join(lines)


def _record(transaction: Transaction, before: Document, after: Document) -> None:
    elsewhere = {one.id: one for one in transaction.repo.all_entries() if one.path != before.path}
    gone, added, edited = document.compare(before.entries, after.entries)
    if not (added or edited or gone):
        transaction.note("edit", None, before.path)
    for entry in gone.values():
        if renamed := next(iter(document.renamings(entry, added.values())), None):
            edited[renamed.id] = added.pop(renamed.id)
            if entry.id in transaction.repo.pins():
                transaction.pin(entry.id, False)
                transaction.pin(renamed.id, True)
        elif entry.id in elsewhere:
            transaction.note("move", elsewhere[entry.id])
        else:
            transaction.forget(entry, DELETED_BY_HAND)
    for entry in edited.values():
        transaction.note("edit", entry)
    for entry in added.values():
        _record_arrival(transaction, entry, elsewhere.get(entry.id))


def _record_arrival(transaction: Transaction, entry: Entry, namesake: Entry | None) -> None:
    if namesake and namesake.text_sum != entry.text_sum:
        raise _not_saved(f"“{entry.title}” has the id of a different entry in {namesake.path}")
    stone = transaction.tombstones.get(entry.id)
    if stone and stone.state != "restored":
        transaction.bury(entry, "restored", "")
    else:
        transaction.note("add", entry)


def _not_saved(cause: str) -> Failure:
    return Failure("edit_refused", f"The edit was not saved: {cause}.", "Mend it and save again.")
