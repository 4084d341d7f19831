import textwrap
import time
from dataclasses import asdict

import click

from metadocs.base.errors import Failure
from metadocs.base.paths import Home
from metadocs.base.text import shorten, utc_day, visible
from metadocs.cli.context import json_option, load
from metadocs.cli.guidance import closest
from metadocs.cli.history import event_json, history_of, say_history
from metadocs.cli.output import complain, remark, say, say_json, say_table
from metadocs.distill.provenance import dialogue_around
from metadocs.entries.ids import short_id
from metadocs.entries.kinds import KINDS
from metadocs.index.schema import open_index
from metadocs.store.memory import Shelf, Shelved
from metadocs.writing.review import ReviewQueue


@click.command("list")
@click.option("--project", metavar="NAME", help="This project only.")
@click.option("--kind", type=click.Choice(list(KINDS)), help="This kind only.")
@json_option
def list_entries(project: str | None, kind: str | None, as_json: bool) -> None:
    """List the entries, with their ids.

    \b
    metadocs list --project shop --kind bug
    """
    shelf = Shelf(*load())
    listed = shelf.all_entries() if project is None else shelf.entries_named(project)
    entries, about = [one for one in listed if kind in (None, one.entry.kind)], _About(shelf)
    faults = (memory.fault_in(path) for memory in shelf.memories for path in memory.all_paths())
    complain("Warning", [*shelf.problems, *filter(None, faults)])
    if as_json:
        say_json([about.as_json(one) for one in entries])
    elif entries:
        say_table(["ID", "PROJECT", "KIND", "DATE", "TITLE"], map(about.as_row, entries))
    else:
        remark(_why_none(shelf, project, is_named=bool(listed)))


@click.command()
@click.argument("entry_id", metavar="ID")
@json_option
def show(entry_id: str, as_json: bool) -> None:
    """Show an entry with its receipts, their dialogue, and its history.

    A receipt is a quote that the entry rests on. An id may be shortened to its end.

    \b
    metadocs show 6B1N0CW
    """
    home, config = load()
    shelf = Shelf(home, config)
    memory, entry = found = _find(home, shelf, entry_id)
    history = history_of(shelf, entry.id)
    with open_index(home) as db:
        contexts = [dialogue_around(db, receipt) for receipt in entry.receipts]
    if as_json:
        context = [[{"role": role, "text": text} for role, text in turns] for turns in contexts]
        say_json(
            entry_json(shelf, found)
            | {
                "context": context,
                "history": [event_json(step, {entry.id: entry}) for step in history],
            }
        )
        return
    about = [
        entry.kind,
        entry.meta.get("date", ""),
        f"origin {entry.origin}",
        *_About(shelf).marks(found),
    ]
    click.secho(visible(entry.title), bold=True)
    say(f"{entry.id} in {memory.root / entry.path}")
    say(f"{', '.join(filter(None, (*about, *entry.tags)))}\n\n{entry.body}")
    for receipt, turns in zip(entry.receipts, contexts, strict=True):
        say(f"\n{receipt.render()}")
        for role, text in turns:
            say(textwrap.indent(f"[{role}] {text}", "    "))
    if history:
        say()
        say_history(history)


def entry_json(shelf: Shelf, found: Shelved) -> dict[str, object]:
    return _About(shelf).as_json(found)


def _why_none(shelf: Shelf, project: str | None, is_named: bool) -> str:
    if not (entries := shelf.all_entries()):
        return "No entries yet. `metadocs run` distils your sessions."
    if project is None or is_named:
        return "No entries match."
    labels = sorted({entry.project for _, entry in entries if entry.project})
    if meant := closest(project, labels):
        return f"No entries match the project `{project}`. Did you mean `{meant}`?"
    known = shorten(", ".join(labels), 300) or "none"
    return f"No entries match the project `{project}`. Projects with entries: {known}."


def _find(home: Home, shelf: Shelf, typed: str) -> Shelved:
    """`digest` and `log` also print the ids of what is held or gone."""
    try:
        return shelf.find(typed)
    except Failure as failure:
        if failure.problem.code != "unknown_id" or not typed:
            raise
        message, end = failure.problem.message, typed.upper()
    with ReviewQueue(home) as queue:
        is_held = any(held.id.upper().endswith(end) for held in queue.waiting())
    if is_held:
        remedy = "It is held for you. `metadocs review` shows it, and why."
    elif any(key.upper().endswith(end) for one in shelf.memories for key in one.tombstones()):
        remedy = f"It was removed. `metadocs log {end}` says why, and `restore` brings it back."
    else:
        remedy = "`metadocs list` shows the ids, and `metadocs search` finds entries by words."
    raise Failure("unknown_id", message, remedy)


class _About:
    """What is said of an entry beside its text."""

    def __init__(self, shelf: Shelf) -> None:
        self._shelf = shelf
        self._pins = shelf.pins()
        self._ids = {memory: shelf.project_ids(memory) for memory in shelf.memories}

    def marks(self, found: Shelved) -> list[str]:
        entry, author = found.entry, self._shelf.teammate(*found)
        marks = {
            f"by {author}": author,
            "draft": entry.is_draft,
            "pinned": entry.id in self._pins,
            "edited by hand": entry.hand_edited and entry.origin != "person",
            "expired": entry.has_expired(utc_day(time.time())),
            "kept from agents": self._shelf.is_withheld(*found),
        }
        return [mark for mark, applies in marks.items() if applies]

    def as_row(self, found: Shelved) -> tuple[str, ...]:
        entry = found.entry
        title = entry.title + "".join(f" ({mark})" for mark in self.marks(found))
        place = entry.project or "(personal)"
        return short_id(entry.id), place, entry.kind, entry.meta.get("date", ""), title

    def as_json(self, found: Shelved) -> dict[str, object]:
        memory, entry = found
        return {
            "id": entry.id,
            "project": entry.project,
            "project_id": self._ids[memory].get(entry.project),
            "kind": entry.kind,
            "title": entry.title,
            "body": entry.body,
            "origin": entry.origin,
            "author": self._shelf.teammate(memory, entry),
            "pinned": entry.id in self._pins,
            "draft": entry.is_draft,
            "hand_edited": entry.hand_edited,
            "withheld": self._shelf.is_withheld(memory, entry),
            "date": entry.meta.get("date"),
            "expires": entry.meta.get("expires"),
            "tags": entry.tags,
            "repo": str(memory.root),
            "file": entry.path,
            "receipts": [asdict(receipt) for receipt in entry.receipts],
        }
