import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict

import click

from metadocs.base.text import counted
from metadocs.base.work import Work
from metadocs.cli.context import json_option, load
from metadocs.cli.output import complain, finish, problems_json, remark, say, say_json, say_table
from metadocs.cli.pausing import stops_for_pause
from metadocs.cli.progress import showing_progress
from metadocs.cli.purge import purge_session
from metadocs.index.refresh import Refreshed
from metadocs.index.schema import open_index
from metadocs.index.sessions import Session, skipped_by_reason, unresolved_problem
from metadocs.index.titles import titles_of
from metadocs.job.run import index_only
from metadocs.status.log_wording import describe_skipped
from metadocs.status.sources import indexed_sessions, session_dialogue

_WAYS_IN = {
    "headless": "`metadocs config sessions.include_headless true` takes in headless sessions.",
    "not a git": "`metadocs config projects all` takes in folders that are not git checkouts.",
}


@click.command()
@json_option
def index(as_json: bool) -> None:
    """Read new dialogue into the session index. `run` does this too."""
    paths, config = load()
    with showing_progress() as progress:
        result = index_only(paths, config, progress)
    if result is None:
        remark("A run is in progress and is indexing already, so this steps aside.")
        result = Refreshed()
    found = indexed_sessions(paths, config)
    skipped = skipped_by_reason(found)
    warnings = result.warnings + unresolved_problem(found)
    complain("Warning", warnings)
    if as_json:
        say_json(
            {
                "files": result.files,
                "files_read": result.files_read,
                "new_turns": result.new_turns,
                "sessions": len(found),
                "skipped_sessions": skipped.total(),
                "problems": problems_json([*result.failures, *warnings]),
            }
        )
    else:
        say(
            f"Read {result.files_read:,} of {counted(result.files, 'transcript')}: "
            f"{counted(result.new_turns, 'new turn')}. "
            f"The index has {counted(len(found), 'session')}."
        )
        if skipped:
            say(f"Skipped: {describe_skipped(skipped)}.")
    finish(result.failures)


@click.command()
@click.argument("session_id", metavar="[ID]", required=False)
@click.option("--purge", is_flag=True, help="Erase its dialogue, and offer to forget its entries.")
@click.option("--yes", is_flag=True, help="With --purge: say yes to both.")
@click.option("--keep-entries", is_flag=True, help="With --purge: forget nothing.")
@json_option
def sessions(
    session_id: str | None, purge: bool, yes: bool, keep_entries: bool, as_json: bool
) -> None:
    """List the indexed sessions, or show one's dialogue.

    An id may be shortened to its start, as receipts show it, or to its end.

    \b
    metadocs sessions
    metadocs sessions 6513270e
    metadocs sessions 6513270e --purge
    """
    if purge and (not session_id or as_json):
        raise click.UsageError("--purge needs a session's ID, and prints no JSON.")
    if (yes or keep_entries) and not purge:
        raise click.UsageError("--yes and --keep-entries go with --purge. Nothing was erased.")
    if purge and session_id:
        purge_session(session_id, yes, keep_entries)
    elif stops_for_pause(as_json):
        return
    elif session_id is not None:
        _show(*session_dialogue(*load(), session_id), as_json)
    else:
        _list(indexed_sessions(*load()), as_json)


def _list(found: list[Session], as_json: bool) -> None:
    titles = _titles(found)
    if as_json:
        say_json([_as_json(session, titles[session.key]) for session in found])
        return
    if not found:
        remark("No sessions are indexed. `metadocs index` reads the transcripts.")
        return
    ids = _short_ids(found) if sys.stdout.isatty() else {}
    rows = [
        (
            *(ids.get(one.id, one.id), one.agent, one.date, one.project, one.turns),
            *(one.skipped or "", titles[one.key]),
        )
        for one in found
    ]
    say_table(["ID", "AGENT", "DATE", "PROJECT", "TURNS", "SKIPPED", "TITLE"], rows)
    for way in ways_to_take_in(skipped_by_reason(found)):
        remark(way)


def _titles(found: list[Session]) -> dict[int, str]:
    paths, config = load()
    with open_index(paths) as db:
        return titles_of(db, config, [session.key for session in found])


def ways_to_take_in(skipped: Counter[str]) -> list[str]:
    """For the reasons that come from a default, which the person never chose."""
    return [way for why, way in _WAYS_IN.items() if any(why in one for one in skipped)]


def why_none_is_pending(skipped: Counter[str]) -> str:
    ways = "\n".join(ways_to_take_in(skipped))
    return ways or "`metadocs doctor` shows which agents' sessions were found."


def _short_ids(found: list[Session]) -> dict[str, str]:
    """The shortest start of each id, cut where a UUID has a dash, that names no other session."""
    ids = {one.id for one in found}
    short: dict[str, str] = {}
    for length in (18, 13, 8):
        uses = Counter(part for key in ids for part in {key[:length], key[-length:]})
        short |= {key: key[:length] for key in ids if uses[key[:length]] == 1}
    return short


def _show(
    session: Session, dialogue: list[tuple[str, str]], work: dict[int, Work], as_json: bool
) -> None:
    if as_json:
        turns = [{"role": role, "text": text} for role, text in dialogue]
        done = [
            asdict(one) | {"after": place, "commits": [made._asdict() for made in one.commits]}
            for place, one in sorted(work.items())
        ]
        say_json(
            _as_json(session, _titles([session])[session.key]) | {"dialogue": turns, "work": done}
        )
        return
    say(f"{session.agent} {session.id}, {session.date}, {session.project} ({session.folder})")
    if session.skipped:
        say(f"Skipped: {session.skipped}.")
    for place, (role, text) in enumerate(dialogue):
        click.secho(f"\n[{role}]", bold=True)
        say(text)
        if place in work:
            click.secho("\n[work]", bold=True)
            say("\n".join(_work_lines(work[place])))


def _work_lines(work: Work) -> Iterator[str]:
    if work.branch:
        yield f"Branch: {work.branch}"
    if work.files:
        yield f"Edited: {', '.join(work.files)}"
    for commit in work.commits:
        yield "Committed: " + " ".join(filter(None, commit))
    for failure in work.failures:
        yield f"{'Failed, then passed' if failure.passed else 'Failed'}: {failure.command}"
        yield from (f"  {line}" for line in failure.errors)
    for command in work.now_passing:
        yield f"Now passes: {command}"


def _as_json(session: Session, title: str) -> dict[str, object]:
    keys = ("agent", "id", "project", "turns", "skipped", "date", "folder")
    return {key: getattr(session, key) for key in keys} | {"title": title}
