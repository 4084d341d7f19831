from collections.abc import Mapping
from functools import cache
from pathlib import Path

import click

from metadocs.base import git
from metadocs.base.text import local_minute, start_of_day
from metadocs.cli.context import json_option, load, setting_option
from metadocs.cli.output import iso_time, remark, say, say_json, say_lines, say_table
from metadocs.cli.pausing import stops_for_pause
from metadocs.entries.entry import Entry
from metadocs.entries.ids import one_ending_in, short_id
from metadocs.opening import open_writer
from metadocs.status.digest import gather_digest
from metadocs.status.log_wording import verb_of, without_repeats
from metadocs.store.memory import Memory
from metadocs.store.step_entries import entries_of
from metadocs.store.timeline import Step, Timeline
from metadocs.writing import approval

_EVENTS_SHOWN = 200
# The title of each section of the card, by its JSON key, and the command that undoes an item.
_SECTIONS = {
    "learned": ("Learned", "forget ID --reason …"),
    "decided": ("Decided", "forget ID --reason …"),
    "retired": ("Removed", "restore ID"),
    "left_open": ("Left open", "forget ID --reason …"),
    "waiting": ("Waiting for you", "approve ID, or reject ID"),
}


@click.command()
@click.argument("entry_id", metavar="[ID]", required=False)
@json_option
def log(entry_id: str | None, as_json: bool) -> None:
    """Show who added, changed or removed what, and why.

    With an id, that entry's whole history, even if it is gone. Otherwise the newest 200 events.

    \b
    metadocs log
    metadocs log 6B1N0CW
    """
    if stops_for_pause(as_json):
        return
    memory = Memory(*load())
    live = {entry.id: entry for _, entry in memory.all_entries()}
    if entry_id is None:
        every = Timeline().steps(memory)
        events, older = every[:_EVENTS_SHOWN], len(every[_EVENTS_SHOWN:])
    else:
        known = {*live, *(key for repo in memory.repos for key in repo.tombstones())}
        about = one_ending_in(known, entry_id, "entry", "`metadocs log` shows the ids.")
        told = {about, memory.heirs().get(about)}
        events, older = [one for one in Timeline().steps(memory) if one.entry_id in told], 0
    if as_json:
        say_json(events_json(events, live))
    else:
        rows = (
            (*when_and_who(step), short_id(step.entry_id), _what(step, entry))
            for step, entry in _with_entries(without_repeats(events), live)
        )
        say_table(["WHEN", "WHO", "DID", "ID", "WHAT"], rows)
        if older:
            remark(f"{older:,} older events are left out. `metadocs ui` pages through them all.")


@click.command()
@setting_option("--since", "since", "DATE", help="From this day on.")
@json_option
def digest(since: str | None, as_json: bool) -> None:
    """Show what is new, and what waits for you.

    It covers the last 24 hours, or all since you last looked if that is longer ago.

    \b
    metadocs digest --since 2026-11-01
    """
    if stops_for_pause(as_json):
        return
    paths, config = load()
    earliest = start_of_day(since) if since else None
    with open_writer(paths, config) as writer:
        card, waiting = gather_digest(paths, writer.memory, earliest), approval.waiting(writer)
    retired = _with_entries(card.retired, {})
    items = {
        "learned": [_item(entry.id, entry) for entry in card.learned],
        "decided": [_item(entry.id, entry) for entry in card.decided],
        "retired": [_item(one.entry_id, was, one.reason) for one, was in retired],
        "left_open": [_item(entry.id, entry) for entry in card.left_open],
        "waiting": [_item(held.id, held.entry, held.reason) for held in waiting],
    }
    if as_json:
        say_json({"since": iso_time(card.since) if card.since else None, **items})
        return
    start = local_minute(card.since) if card.since else ""
    if not any(items.values()):
        say(f"Nothing new since {start}." if start else "Nothing new so far.")
        return
    say(f"Since {start}" if start else "So far")
    for key, (title, undo) in _SECTIONS.items():
        if items[key]:
            click.echo(f"\n{click.style(title, bold=True)}  (metadocs {undo})")
            say_lines(map(_line_of, items[key]), hang=10)


def _line_of(item: Mapping[str, object]) -> str:
    why = f" ({item['reason']})" if item["reason"] else ""
    return f"  {short_id(str(item['id']))}  {item['project'] or 'personal'}: {item['title']}{why}"


def history_of(memory: Memory, entry_id: str) -> list[Step]:
    return [step for step in Timeline().steps(memory) if step.entry_id == entry_id]


def when_and_who(step: Step) -> tuple[str, str, str]:
    author = step.teammate or step.commit.author
    is_named = (step.actor == "person" or step.teammate) and author != "metadocs"
    who = f"{step.actor} ({author})" if is_named else step.actor
    # A teammate can have the person's own name.
    if step.teammate and step.teammate == _own_name(step.root):
        who = f"{step.actor} ({author}, a teammate)"
    return local_minute(step.time), who, step.operation


@cache
def _own_name(root: Path) -> str:
    return git.Repository(root).identity()[0]


def _with_entries(steps: list[Step], live: Mapping[str, Entry]) -> list[tuple[Step, Entry | None]]:
    """`live` names the entry of a step that touched no document, such as a pin."""
    found = zip(steps, entries_of(steps), strict=True)
    return [(step, entry or live.get(step.entry_id)) for step, entry in found]


def _what(step: Step, entry: Entry | None) -> str:
    what = entry.title if entry else verb_of(step)
    return f"{what} ({step.reason})" if step.reason else what


def events_json(steps: list[Step], live: Mapping[str, Entry]) -> list[dict[str, object]]:
    return [_event_json(*one) for one in _with_entries(steps, live)]


def _event_json(step: Step, entry: Entry | None) -> dict[str, object]:
    about = _item(step.entry_id or None, entry, step.reason)
    done = {"actor": step.actor, "author": step.commit.author, "operation": step.operation}
    return {"commit": step.commit.id, "time": iso_time(step.time), **done, **about}


def _item(key: str | None, entry: Entry | None, reason: str = "") -> dict[str, object]:
    return {
        "id": key,
        "project": entry and entry.project,
        "kind": entry and entry.kind,
        "title": entry and entry.title,
        "reason": reason or None,
    }
