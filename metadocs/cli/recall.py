import re
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import click

from metadocs.base.text import counted, one_line, shorten
from metadocs.cli.context import json_option, load
from metadocs.cli.output import complain, remark, say, say_json, say_table, say_unscanned
from metadocs.cli.pausing import stops_for_pause
from metadocs.cli.standard_input import read_input
from metadocs.entries.kinds import KINDS
from metadocs.recall import PAUSED, Hit, Outlet, Recall, ask
from metadocs.recall.checkouts import current_folder
from metadocs.recall.freshness.verdict import CITES_NOTHING
from metadocs.recall.hit import FRESH, STALE, UNKNOWN

if TYPE_CHECKING:
    from metadocs.recall.dialogue.search import Excerpt

MAX_INPUT_BYTES = 16 * 2**20
_EXCERPT_CHARS = 180


class _TakesAnyText(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # No option's name has a space, so a pasted `--- FAIL: TestX` is text.
        text = [f" {one}" if re.match(r"-[^=]*\s", one) else one for one in args]
        return super().parse_args(ctx, text)


@click.command(cls=_TakesAnyText)
@click.argument("query", nargs=-1, metavar="QUERY")
@click.option("--project", metavar="NAME", help="This project only.")
@click.option("--kind", type=click.Choice(list(KINDS)), help="This kind only.")
@click.option("--limit", type=click.IntRange(1), default=10, metavar="N", help="Default: 10.")
@click.option("--file", "path", metavar="PATH", help="Instead of a query: a file's history.")
@click.option("--sessions", is_flag=True, help="Search the dialogue instead of the entries.")
@click.option("--all-projects", is_flag=True, help="With --sessions: the default on a terminal.")
@json_option
def search(
    query: tuple[str, ...],
    project: str | None,
    kind: str | None,
    limit: int,
    path: str | None,
    sessions: bool,
    all_projects: bool,
    as_json: bool,
) -> None:
    """Find entries, those of the current project first.

    Any text is a query. `-` reads standard input, and `--` goes before a word with a leading dash.

    \b
    metadocs search reminders sent twice
    pytest 2>&1 | metadocs search -
    metadocs search --file export/rows.py
    metadocs search --sessions why signed cookies
    """
    if path is None and not query:
        raise click.UsageError("Missing argument 'QUERY'.")
    if path is not None and (query or project or sessions):
        raise click.UsageError("--file takes one PATH, and no QUERY, --project or --sessions.")
    if sessions and kind:
        raise click.UsageError("Only entries have a kind, so --kind does not go with --sessions.")
    if all_projects and (project or not sessions):
        raise click.UsageError("--all-projects goes with --sessions, and not with --project.")
    text = " ".join(query)
    if query == ("-",):
        text = read_input(MAX_INPUT_BYTES, "Give it the end, with `tail`.").decode(errors="replace")
    outlet = open_outlet("search_sessions" if sessions else "search")
    if sessions:
        _search_sessions(outlet, text, project, all_projects, limit, as_json)
    elif path is not None:
        _show_hits(outlet, lambda recall: _about_file(recall, path, kind, limit), as_json)
    else:
        _search_entries(outlet, text, project, kind, limit, as_json)
    if outlet.paused:
        remark(PAUSED)


def _search_entries(
    outlet: Outlet, text: str, project: str | None, kind: str | None, limit: int, as_json: bool
) -> None:
    unknown: list[str] = []

    def find(recall: Recall) -> list[Hit]:
        hits = recall.search(text, recall.project_at(current_folder()), project, kind, limit)
        if project and not hits and not recall.knows_project(project):
            unknown[:] = [str(recall.unknown_project(project))]
        return hits

    _show_hits(outlet, find, as_json, unknown)


def _about_file(recall: Recall, path: str, kind: str | None, limit: int) -> list[Hit]:
    from metadocs.recall.file_history import history_of

    hits = history_of(recall, path, current_folder(), sys.maxsize if kind else limit)
    return [hit for hit in hits if kind in (None, hit.kind)][:limit]


def _show_hits(
    outlet: Outlet, find: Callable[[Recall], list[Hit]], as_json: bool, why_none: Sequence[str] = ()
) -> None:
    hits = outlet.hits(
        find, as_printed=lambda hit: str(hit.as_json()) if as_json else _described(hit)
    )
    complain("Warning", outlet.notices)
    for reason in why_none:
        remark(reason)
    if as_json:
        say_json([hit.as_json() for hit in hits], is_redacted=True)
    elif hits:
        say_unscanned("\n\n".join(map(_described, hits)))
    elif not outlet.paused and not why_none:
        remark("No entries match.")


def say_excerpts(found: Sequence["Excerpt"]) -> None:
    for number, one in enumerate(found):
        say(
            "\n" * bool(number)
            + f"{one.session}  {one.project}, {one.agent}, {one.date}, {one.role}"
        )
        say_unscanned(f"  {one.snippet}")


def _search_sessions(
    outlet: Outlet, text: str, project: str | None, all_projects: bool, limit: int, as_json: bool
) -> None:
    # A search for entries should not wait for the index's modules.
    from metadocs.recall.dialogue import search as dialogue

    everywhere = all_projects or outlet.to_person
    asked = dialogue.DialogueQuery(text, current_folder(), project, everywhere, limit)
    found = dialogue.search_dialogue(outlet, asked)
    if as_json:
        say_json([excerpt._asdict() for excerpt in found], is_redacted=True)
    elif found and outlet.to_person:
        say_excerpts(found)
        say()
        remark("`metadocs sessions ID` shows a whole session.")
    elif found:
        say_unscanned(dialogue.wrap_excerpts(found))
    elif not outlet.paused:
        wider = "" if everywhere or project else " --all-projects searches beyond this project."
        remark(f"{dialogue.NOTHING_SAID} `metadocs index` reads new ones.{wider}")


@click.command()
@click.option("--project", metavar="NAME", help="Default: the current folder's.")
def brief(project: str | None) -> None:
    """Print what an agent's session should start with."""

    def compose(recall: Recall) -> str:
        here = recall.project_at(current_folder())
        chosen = here if project is None else _named(recall, project)
        recall.checker.look_at(chosen)
        return recall.brief(chosen)

    outlet = open_outlet("brief")
    text = outlet.text(compose)
    complain("Warning", outlet.notices)
    if text:
        say_unscanned(text)
    else:
        remark("There is nothing to tell a session here yet.")


@click.command()
@click.option("--project", metavar="NAME", help="This project only.")
@json_option
def verify(project: str | None, as_json: bool) -> None:
    """List entries that the code has left behind.

    It asks git in each project's checkout. It calls no model and changes no entry.
    """
    if stops_for_pause(as_json):
        return

    def check(recall: Recall) -> list[Hit]:
        recall.project_at(current_folder())
        hits = recall.verify(None if project is None else _named(recall, project))
        complain("Warning", recall.notices)
        return hits

    hits = ask(*load(), check)
    doubtful = [
        hit for hit in hits if hit.freshness.state != FRESH and hit.freshness != CITES_NOTHING
    ]
    if as_json:
        say_json([hit.as_json() for hit in sorted(doubtful, key=lambda hit: not hit.is_stale)])
        return
    if stale := [hit for hit in doubtful if hit.is_stale]:
        rows = ((hit.short_id, hit.project, hit.title, hit.freshness.reason) for hit in stale)
        say_table(["ID", "PROJECT", "TITLE", "STALE BECAUSE"], rows)
    unchecked = Counter((hit.project, hit.freshness.reason) for hit in doubtful if not hit.is_stale)
    for (label, reason), number in sorted(unchecked.items()):
        say(f"{label}: {counted(number, 'entry', 'entries')} unknown, since {reason}.")
    states = Counter(hit.freshness.state for hit in hits)
    remark(", ".join(f"{states[state]:,} {state}" for state in (STALE, FRESH, UNKNOWN)) + ".")


def open_outlet(moment: str | None = None) -> Outlet:
    """What goes to no terminal may be going to an agent."""
    return Outlet(*load(), to_person=sys.stdout.isatty(), moment=moment)


def _described(hit: Hit) -> str:
    lines = [", ".join(filter(None, (hit.project or "personal", hit.kind, hit.date, *hit.marks)))]
    if hit.is_stale:
        lines.append(f"Stale: {hit.freshness.reason}")
    if (excerpt := one_line(hit.body.replace("**", ""))).rstrip(".") not in ("", hit.title):
        lines.append(shorten(excerpt, _EXCERPT_CHARS))
    indent = " " * (len(hit.short_id) + 2)
    return "\n".join([f"{hit.short_id}  {hit.title}", *(indent + one_line(one) for one in lines)])


def _named(recall: Recall, name: str) -> str:
    if project := recall.project_named(name):
        return project
    raise recall.unknown_project(name)
