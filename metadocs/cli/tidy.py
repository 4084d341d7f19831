import click

from metadocs.base.text import counted
from metadocs.cli.context import json_option, load, scanner
from metadocs.cli.output import finish, problems_json, say, say_json, say_line, say_table
from metadocs.cli.progress import showing_progress
from metadocs.diagnostics.logs import start_log
from metadocs.distill.report import COUNTS
from metadocs.entries.ids import short_id
from metadocs.job import tidying
from metadocs.job.distilling import Options
from metadocs.status.log_wording import changes_in_words
from metadocs.status.quota_wording import quota_lines

_SIGNS = {
    "stale": "it is stale",
    "removed": "a later commit removed what it names",
    "changed": "a later commit speaks of it",
    "open": "it is open, and may have been solved",
    "twin": "a later entry may tell the same story",
    "conflict": "a later entry may contradict it",
    "missing": "it names something that never reached the code",
    "reworked": "a later entry tells of more work on its file",
    "instructions": "AGENTS.md or CLAUDE.md speaks of its subject",
}


@click.command()
@click.option("--dry-run", is_flag=True, help="List the suspects. Make no call and no commit.")
@click.option("--project", metavar="NAME", help="Tidy this project only.")
@json_option
def tidy(dry_run: bool, project: str | None, as_json: bool) -> None:
    """Update, retire or merge entries that may be out of date.

    Code picks the suspects and gathers evidence from git, and your engine judges them. Each run
    does this too, unless `tidy.in_run` is off.

    \b
    metadocs tidy --dry-run
    metadocs tidy --project shop
    """
    paths, config = load()
    start_log(paths, scanner())
    with showing_progress() as progress:
        done = tidying.tidy(paths, config, Options(dry_run, project), progress)
    report = done.report
    if as_json:
        say_json(_as_json(done, dry_run))
    elif report.paused and not done.suspects:
        say("Paused. `metadocs resume` goes on.")
    elif dry_run and done.suspects:
        _list_suspects(done)
    elif done.suspects or report.tally or not report.failures:
        say(_summary(done))
    if not as_json:
        _list_contradictions(done)
    finish(report.failures, report.warnings)


def _list_suspects(done: tidying.Tidied) -> None:
    rows = (
        (short_id(one.entry.id), one.entry.project, one.entry.title, _SIGNS[one.signs[0]])
        for one in done.suspects
    )
    say_table(["ID", "PROJECT", "TITLE", "WHY"], rows)
    say(
        f"{counted(len(done.suspects), 'suspect')}: {counted(done.estimated_calls, 'call')}, "
        f"about {done.estimated_tokens:,} input tokens."
    )


def _list_contradictions(done: tidying.Tidied) -> None:
    for entry, reason in done.contradictions:
        say_line(f"{short_id(entry.id)} {entry.title}: {reason}.")
    if done.contradictions:
        say("`metadocs approve ID` mends or retires the entry. If the file is wrong, `reject ID`.")


def _summary(done: tidying.Tidied) -> str:
    tally = done.report.tally
    changes = ", ".join(changes_in_words(tally))
    if not (done.suspects or changes):
        return "Nothing new to tidy." if done.contradictions else "Nothing to tidy."
    asked = f"{counted(len(done.suspects), 'suspect')}, {counted(tally['calls'], 'call')}"
    lines = [f"{asked}: {changes or 'no entries changed'}."]
    if done.pending:
        capped = ", because the cap on calls was reached" if done.report.reached_cap else ""
        lines.append(f"{counted(done.pending, 'suspect')} still pending{capped}.")
    lines += quota_lines(done.report.quota)
    if tally["held"]:
        lines.append("`metadocs review` lists what is held, and why.")
    if tally["updated"] or tally["retired"] or tally["merged"]:
        lines.append("`metadocs log` shows each change, and why.")
    return "\n".join(lines)


def _as_json(done: tidying.Tidied, dry_run: bool) -> dict[str, object]:
    report = done.report
    shown: dict[str, object] = {name: report.tally[name] for name in COUNTS if name != "parked"}
    shown["suspects"] = [
        {
            "id": one.entry.id,
            "project": one.entry.project,
            "title": one.entry.title,
            "signs": one.signs,
            "evidence": one.lines,
            "later": [entry.id for entry in one.later],
            "instructions": [excerpt._asdict() for excerpt in one.excerpts],
        }
        for one in done.suspects
    ]
    shown["contradictions"] = [
        {"id": entry.id, "project": entry.project, "title": entry.title, "reason": reason}
        for entry, reason in done.contradictions
    ]
    shown |= {"pending": done.pending, "paused": report.paused}
    if dry_run:
        shown["backlog"] = {
            "calls": done.estimated_calls,
            "estimated_tokens": done.estimated_tokens,
        }
    return shown | {"problems": problems_json([*report.failures, *report.warnings])}
