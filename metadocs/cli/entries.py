import textwrap
import time
from dataclasses import asdict

import click

from metadocs.base.errors import Failure
from metadocs.base.paths import Paths
from metadocs.base.text import shorten, utc_day
from metadocs.cli.context import json_option, load
from metadocs.cli.guidance import closest
from metadocs.cli.history import event_json, history_of, say_history
from metadocs.cli.output import complain, remark, say, say_json, say_line, say_table
from metadocs.distill.provenance import dialogue_around
from metadocs.entries.ids import short_id
from metadocs.entries.kinds import KINDS
from metadocs.index.schema import open_index
from metadocs.store.memory import Located, Memory
from metadocs.store.trust import is_withheld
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
    memory = Memory(*load())
    listed = memory.all_entries() if project is None else memory.entries_named(project)
    entries, about = [one for one in listed if kind in (None, one.entry.kind)], _About(memory)
    faults = (repo.fault_in(path) for repo in memory.repos for path in repo.all_paths())
    complain("Warning", [*memory.problems, *filter(None, faults)])
    if as_json:
        say_json([about.as_json(one) for one in entries])
    elif entries:
        say_table(["ID", "PROJECT", "KIND", "DATE", "TITLE"], map(about.as_row, entries))
    else:
        remark(_why_none(memory, project, is_named=bool(listed)))


@click.command()
@click.argument("entry_id", metavar="ID")
@json_option
def show(entry_id: str, as_json: bool) -> None:
    """Show an entry with its receipts, their dialogue, and its history.

    A receipt is a quote that the entry rests on. An id may be shortened to its end.

    \b
    metadocs show 6B1N0CW
    """
    paths, config = load()
    memory = Memory(paths, config)
    repo, entry = found = _find(paths, memory, entry_id)
    history = history_of(memory, entry.id)
    with open_index(paths) as db:
        contexts = [dialogue_around(db, receipt) for receipt in entry.receipts]
    if as_json:
        context = [[{"role": role, "text": text} for role, text in turns] for turns in contexts]
        say_json(
            entry_json(memory, found)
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
        *_About(memory).marks(found),
    ]
    say_line(entry.title, bold=True)
    say(f"{entry.id} in {repo.root / entry.path}")
    say(f"{', '.join(filter(None, (*about, *entry.tags)))}\n\n{entry.body}")
    for receipt, turns in zip(entry.receipts, contexts, strict=True):
        say(f"\n{receipt.render()}")
        for role, text in turns:
            say(textwrap.indent(f"[{role}] {text}", "    "))
    if history:
        say()
        say_history(history)


def entry_json(memory: Memory, found: Located) -> dict[str, object]:
    return _About(memory).as_json(found)


def _why_none(memory: Memory, project: str | None, is_named: bool) -> str:
    if not (entries := memory.all_entries()):
        return "No entries yet. `metadocs run` distils your sessions."
    if project is None or is_named:
        return "No entries match."
    labels = sorted({entry.project for _, entry in entries if entry.project})
    if meant := closest(project, labels):
        return f"No entries match the project `{project}`. Did you mean `{meant}`?"
    known = shorten(", ".join(labels), 300) or "none"
    return f"No entries match the project `{project}`. Projects with entries: {known}."


def _find(paths: Paths, memory: Memory, typed: str) -> Located:
    """`digest` and `log` also print the ids of what is held or gone."""
    try:
        return memory.find(typed)
    except Failure as failure:
        if failure.problem.code != "unknown_id" or not typed:
            raise
        message, end = failure.problem.message, typed.upper()
    with ReviewQueue(paths) as queue:
        is_held = any(held.id.upper().endswith(end) for held in queue.waiting())
    if is_held:
        remedy = "It is held for you. `metadocs review` shows it, and why."
    elif any(key.upper().endswith(end) for one in memory.repos for key in one.tombstones()):
        remedy = f"It was removed. `metadocs log {end}` says why, and `restore` brings it back."
    else:
        remedy = "`metadocs list` shows the ids, and `metadocs search` finds entries by words."
    raise Failure("unknown_id", message, remedy)


class _About:
    """What is said of an entry beside its text."""

    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._pins = memory.pins()
        self._ids = {repo: memory.project_ids(repo) for repo in memory.repos}

    def marks(self, found: Located) -> list[str]:
        entry, author = found.entry, self._memory.teammate(*found)
        marks = {
            f"by {author}": author,
            "draft": entry.is_draft,
            "pinned": entry.id in self._pins,
            "edited by hand": entry.hand_edited and entry.origin != "person",
            "expired": entry.has_expired(utc_day(time.time())),
            "kept from agents": is_withheld(*found),
        }
        return [mark for mark, applies in marks.items() if applies]

    def as_row(self, found: Located) -> tuple[str, ...]:
        entry = found.entry
        title = entry.title + "".join(f" ({mark})" for mark in self.marks(found))
        place = entry.project or "(personal)"
        return short_id(entry.id), place, entry.kind, entry.meta.get("date", ""), title

    def as_json(self, found: Located) -> dict[str, object]:
        repo, entry = found
        return {
            "id": entry.id,
            "project": entry.project,
            "project_id": self._ids[repo].get(entry.project),
            "kind": entry.kind,
            "title": entry.title,
            "body": entry.body,
            "origin": entry.origin,
            "author": self._memory.teammate(repo, entry),
            "pinned": entry.id in self._pins,
            "draft": entry.is_draft,
            "hand_edited": entry.hand_edited,
            "withheld": is_withheld(repo, entry),
            "date": entry.meta.get("date"),
            "expires": entry.meta.get("expires"),
            "tags": entry.tags,
            "repo": str(repo.root),
            "file": entry.path,
            "receipts": [asdict(receipt) for receipt in entry.receipts],
        }
