from collections.abc import Sequence
from dataclasses import asdict

import click

from metadocs.base.text import counted, start_of_day, utc_day
from metadocs.cli.context import json_option, setting_option
from metadocs.cli.output import iso_time, remark, say, say_json, say_table
from metadocs.cli.recall import open_outlet
from metadocs.recall import PERSONAL, Hit, Outlet, ask
from metadocs.recall.deliveries import deliveries_since
from metadocs.recall.wrapper import index_line
from metadocs.status.stats import Stats, count_up
from metadocs.store.memory import Located, Memory
from metadocs.store.project_names import not_among_projects

_LISTED = 10

_Counted = Sequence[tuple[Hit, int]]


@click.command()
@setting_option("--since", "since", "DATE", help="From this day on.")
@click.option("--project", metavar="NAME", help="This project only.")
@json_option
def stats(since: str | None, project: str | None, as_json: bool) -> None:
    """Show what agents were given, when, and for how many tokens.

    Also known errors that were met again, searches that found nothing, and entries never used.

    \b
    metadocs stats --since 2026-11-01 --project shop
    """
    outlet = open_outlet()
    memory = Memory(outlet.paths, outlet.config)
    deliveries = deliveries_since(outlet.paths.data_dir, start_of_day(since) if since else 0)
    entries = memory.all_entries()
    if project is not None:
        project_id = _id_of(outlet, project)
        merged = (key for one in memory.projects() if one.id == project_id for key in one.absorbed)
        ids = {project_id, *merged}
        deliveries = [one for one in deliveries if one.project in ids]
        entries = memory.entries_named(project)
    found = count_up(deliveries, entries)

    def described(listed: Sequence[tuple[Located, int]]) -> _Counted:
        shown = listed if as_json else listed[:_LISTED]
        hits = outlet.entries(memory, [one for one, _ in shown], as_read=index_line)
        return list(zip(hits, (times for _, times in shown), strict=True))

    if as_json:
        say_json(_as_json(found, described(found.errors_met_again), described(found.never_used)))
    elif deliveries:
        _say(found, described(found.errors_met_again), described(found.never_used))
    else:
        remark("No delivery is recorded. `metadocs install` gives the memory to your agents.")


def _id_of(outlet: Outlet, name: str) -> str:
    if found := ask(outlet.paths, outlet.config, lambda recall: recall.project_named(name)):
        return found
    raise not_among_projects(outlet.paths, outlet.config, name)


def _as_json(found: Stats, errors: _Counted, unused: _Counted) -> dict[str, object]:
    def item(hit: Hit) -> dict[str, object]:
        return {"id": hit.id, "project": hit.project, "kind": hit.kind, "title": hit.title}

    return {
        "first": iso_time(found.first) if found.first else None,
        "sessions": found.sessions,
        "deliveries": found.deliveries,
        "tokens": found.tokens,
        "moments": [asdict(one) for one in found.moments],
        "searches": found.searches,
        "found_nothing": found.found_nothing,
        "errors_met_again": [item(hit) | {"times": times} for hit, times in errors],
        "entries": found.entries,
        "never_used": [item(hit) | {"given_at_start": times} for hit, times in unused],
    }


def _say(found: Stats, errors: _Counted, unused: _Counted) -> None:
    say(
        f"Since {utc_day(found.first or 0)}: {counted(found.deliveries, 'delivery', 'deliveries')} "
        f"of about {counted(found.tokens, 'token')} in all.\n"
    )
    if found.moments:
        rows = (
            (one.words, f"{one.deliveries:,}", f"{one.entries:,}", f"{one.tokens:,}")
            for one in found.moments
        )
        say_table(["MOMENT", "TIMES", "ENTRIES", "TOKENS"], rows)
    say(f"\nSearches that found nothing: {found.found_nothing:,} of {found.searches:,}")
    say(f"\nKnown errors met again: {len(found.errors_met_again):,}")
    _say_entries(errors, "TIMES", len(found.errors_met_again))
    say(f"\nEntries never used in this time: {len(found.never_used):,} of {found.entries:,}")
    _say_entries(unused, "AT START", len(found.never_used))


def _say_entries(listed: _Counted, column: str, total: int) -> None:
    if listed:
        rows = ((hit.short_id, hit.project or PERSONAL, times, hit.title) for hit, times in listed)
        say_table(["ID", "PROJECT", column, "TITLE"], rows)
    if more := total - len(listed):
        say(f"`--json` lists the other {more:,}.")
