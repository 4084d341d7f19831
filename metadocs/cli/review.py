import difflib
import sys
import textwrap
from typing import Any

import click

from metadocs.base.errors import Problem, collect_failures
from metadocs.base.text import utc_day
from metadocs.cli.asking import has_terminal
from metadocs.cli.context import json_option
from metadocs.cli.output import complain, iso_time, redact, remark, say, say_json, say_line
from metadocs.cli.pausing import stops_for_pause
from metadocs.cli.writing import named, writing
from metadocs.entries.basis import Basis
from metadocs.entries.entry import Entry
from metadocs.entries.ids import short_id
from metadocs.store.team import TeamRepo
from metadocs.writing import approval, dropped
from metadocs.writing.dropped import Dropped
from metadocs.writing.review import DROPPED_DAYS, Held, find_ids
from metadocs.writing.routing import repo_for
from metadocs.writing.unmerged import waiting_entries
from metadocs.writing.writer import Writer

_ids_argument = click.argument("held_ids", metavar="ID...", nargs=-1, required=True)


@click.command()
@click.option("--waiting", "for_work", is_flag=True, help="List what waits for a branch to land.")
@click.option("--dropped", "of_dropped", is_flag=True, help="List what was dropped, and why.")
@json_option
def review(for_work: bool, of_dropped: bool, as_json: bool) -> None:
    """Approve or reject each change that is held for you.

    With no terminal it only lists them, and why each is held.
    """
    if for_work and of_dropped:
        raise click.UsageError("Give --waiting or --dropped, and not both.")
    if stops_for_pause(as_json):
        return
    with writing() as writer:
        if for_work or of_dropped:
            (_list_unmerged if for_work else _list_dropped)(writer, as_json)
            return
        waiting = approval.waiting(writer)
        if as_json:
            say_json([_as_json(held) for held in waiting])
            return
        for number, held in enumerate(waiting, start=1):
            _show(writer, held, f"{number} of {len(waiting)}", f"Held because {held.reason}.")
            if has_terminal() and not _ask(writer, held):
                break
        left = len(approval.waiting(writer))
    remark(
        f"{left:,} held. `metadocs approve ID` and `reject ID` decide."
        if left
        else "Nothing is held."
    )


@click.command()
@_ids_argument
def approve(held_ids: tuple[str, ...]) -> None:
    """Apply changes that were held for review, or dropped.

    `metadocs review` and `review --dropped` show the ids. It refuses a held one whose entry has
    changed since.

    \b
    metadocs approve 4M2X9T5R
    """
    with writing() as writer:
        others = [one.id for one in writer.queue.dropped()]
        waiting = approval.waiting(writer)
        keys = find_ids(waiting, held_ids, others)
        held = {one.id: one for one in waiting}
        approved = [
            _approve(writer, held[key]) if key in held else _take(writer, key) for key in keys
        ]
    sys.exit(0 if all(approved) else 1)


@click.command()
@_ids_argument
def reject(held_ids: tuple[str, ...]) -> None:
    """Refuse held changes, and keep them from being proposed again.

    \b
    metadocs reject 4M2X9T5R
    """
    with writing() as writer:
        waiting = {held.id: held for held in approval.waiting(writer)}
        for key in find_ids(list(waiting.values()), held_ids):
            _reject(writer, waiting[key])


def _list_dropped(writer: Writer, as_json: bool) -> None:
    found = dropped.listed(writer)
    if as_json:
        say_json(list(map(_dropped_json, found)))
        return
    for one in found:
        held, when = one.held, f"{one.drop.code}, {utc_day(one.held.time)}"
        why = f"Dropped because {one.drop.text}." + (one.flaw and f" Also, {one.flaw}.")
        if not one.obstacle:
            _show(writer, held, when, why)
            continue
        what = f"{held.proposal.operation} {held.proposal.kind}"
        say_line(
            f"{short_id(held.id)}  {what} in {_project(one) or 'USER.md'}  ({when})", bold=True
        )
        if one.has_text:
            say(f"{why} It cannot be taken, since {one.obstacle}.\n")
            say(textwrap.indent(redact(f"{one.title}\n\n{one.text}".strip()), "  ") + "\n")
        else:
            say(f"{why} Its text is not kept.\n")
    period = f"in the last {DROPPED_DAYS} days"
    remark(
        f"{len(found):,} dropped {period}. `metadocs approve ID` takes one after all."
        if found
        else f"Nothing was dropped {period}."
    )


def _dropped_json(one: Dropped) -> dict[str, object]:
    proposal = one.held.proposal
    return {
        "id": one.held.id,
        "entry_id": proposal.entry_id,
        "operation": proposal.operation,
        "code": one.drop.code,
        "reason": one.drop.text,
        "flaw": one.flaw or None,
        "dropped": iso_time(one.held.time),
        "project": _project(one),
        "kind": proposal.kind,
        "title": one.title if one.has_text else None,
        "body": one.text if one.has_text else None,
        "quotes": [receipt.quote for receipt in proposal.receipts if receipt.quote],
        "obstacle": one.obstacle or None,
    }


def _project(one: Dropped) -> str | None:
    return one.held.entry.project if one.held.entry.path else one.held.proposal.project.label


def _take(writer: Writer, key: str) -> bool:
    failures: list[Problem] = []
    with collect_failures(failures):
        # Afresh, since the one before it may have changed the same entry.
        one = dropped.find(writer, key)
        say(f"Taken: {_done(one.held, dropped.take(writer, one))}")
    complain("Error", failures)
    return not failures


def _list_unmerged(writer: Writer, as_json: bool) -> None:
    rows = []
    for held in writer.queue.unmerged():
        proposal = held.proposal
        rows.append(_waiting_row(proposal.operation, held.entry, proposal.basis, proposal.fields))
    for bound in waiting_entries(writer.memory, writer.queue):
        rows.append(_waiting_row("share", bound.entry, bound.entry.basis, {}))
    if as_json:
        say_json(rows)
        return
    for row in rows:
        heading = f"{short_id(row['entry_id'])}  {row['operation']} {row['kind']}: {row['title']}"
        say_line(f"{heading}  (on {row['branch']}, {row['project']})", bold=True)
        for name, value in row["fields"].items():
            say(f"  {name}: {value}", hang=4)
    remark(
        f"{len(rows):,} waiting. The first run after a branch lands applies what waited for it."
        if rows
        else "Nothing waits for a branch."
    )


def _waiting_row(
    operation: str, entry: Entry, basis: Basis, fields: dict[str, str]
) -> dict[str, Any]:
    return {
        "entry_id": entry.id,
        "operation": operation,
        "project": entry.project,
        "branch": basis.branch,
        "kind": entry.kind,
        "title": entry.title,
        "fields": fields,
    }


def _approve(writer: Writer, held: Held) -> bool:
    failures: list[Problem] = []
    with collect_failures(failures):
        say(f"Approved: {_done(held, approval.approve(writer, held))}")
    complain("Error", failures)
    return not failures


def _done(held: Held, entry: Entry) -> str:
    return (
        f"{held.proposal.operation if entry.id == held.entry.id else 'merged into'} {named(entry)}"
    )


def _reject(writer: Writer, held: Held) -> None:
    approval.reject(writer, held)
    say(f"Rejected: {held.proposal.operation} {named(held.entry)}")


def _ask(writer: Writer, held: Held) -> bool:
    """Whether to go on to the next one."""
    click.secho("[a]pprove  [r]eject  [s]kip  [q]uit ", bold=True, nl=False)
    while (key := click.getchar().lower()) not in ("a", "r", "s", "q"):
        pass
    say(key)
    if key == "a":
        _approve(writer, held)
    elif key == "r":
        _reject(writer, held)
    say()
    return key != "q"


def _show(writer: Writer, held: Held, position: str, why: str) -> None:
    held = approval.as_it_would_go(writer, held)
    entry, operation, place = held.entry, held.proposal.operation, held.entry.path
    if writer.memory.teams and isinstance(team := repo_for(writer.memory, held), TeamRepo):
        place += f" of the team `{team.name}`"
    heading = f"{short_id(held.id)}  {operation} {entry.kind} in {place}  ({position})"
    say_line(heading, bold=True)
    say(f"{why}\n")
    target = approval.target_of(writer.memory, held) if operation in ("update", "merge") else None
    if target and _lines(target) != _lines(entry):
        changes = difflib.unified_diff(_lines(target), _lines(entry), lineterm="", n=1000)
        for line in list(changes)[3:]:
            say_line(line, color={"+": "green", "-": "red"}.get(line[0]))
    else:
        say("\n".join(f"  {line}".rstrip() for line in _lines(entry)))
    if operation == "retire":
        say(f"\nTo be retired because: {_body(held)}")
    if operation == "merge":
        absorbed = approval.absorbed_by(repo_for(writer.memory, held), held)
        say(f"\nIt takes in {short_id(held.proposal.absorbed_id)}, which goes:\n")
        lines = _lines(absorbed) if absorbed else ["It has changed since, or is gone."]
        say("\n".join(f"  {line}".rstrip() for line in lines))
    if held.proposal.reason:
        say(f"\nBecause {held.proposal.reason}")
    for receipt in held.proposal.receipts:
        say(f"\n  {receipt.render()}")
    for receipt in held.proposal.misquotes:
        say(f"\n  Not in the dialogue: {receipt.render().removeprefix('> ')}")
    say()


def _lines(entry: Entry) -> list[str]:
    marks = [f"{key}: {entry.meta[key]}" for key in ("tags", "expires") if key in entry.meta]
    # Redacted whole, since a secret can have several lines.
    return [entry.title, *marks, "", *redact(entry.body).split("\n")]


def _body(held: Held) -> str:
    retiring = held.proposal.operation == "retire"
    return held.proposal.fields["reason"] if retiring else held.entry.body


def _as_json(held: Held) -> dict[str, object]:
    return {
        "id": held.id,
        "entry_id": held.proposal.entry_id,
        "operation": held.proposal.operation,
        "reason": held.reason,
        "project": held.entry.project,
        "kind": held.entry.kind,
        "title": held.entry.title,
        "body": _body(held),
        **({"absorbed_id": held.proposal.absorbed_id} if held.proposal.absorbed_id else {}),
    }
