import logging
from contextlib import nullcontext
from dataclasses import asdict

import click

from metadocs.base.paths import Paths
from metadocs.base.text import counted
from metadocs.cli.context import json_option, load, scanner, setting_option
from metadocs.cli.output import complain, finish, problems_json, remark, say, say_json
from metadocs.cli.progress import showing_progress
from metadocs.cli.quota import quota_json
from metadocs.config import Config
from metadocs.diagnostics.logs import rotate_scheduler_log, start_log
from metadocs.distill.report import Estimate, RunReport
from metadocs.job import run as job
from metadocs.job.distilling import Options
from metadocs.status.log_wording import changes_in_words, waiting_as_json, waiting_in_words
from metadocs.status.quota_wording import quota_lines

log = logging.getLogger(__name__)


@click.command()
@click.option("--dry-run", is_flag=True, help="Show the backlog. Make no call and no commit.")
@click.option("--project", metavar="NAME", help="Distil this project only.")
@click.option("--max-calls", type=click.IntRange(min=0), metavar="N", help="Stop after N calls.")
@setting_option("--since", "since", "DATE", help="Leave older dialogue pending.")
@click.option("--retry", is_flag=True, help="Try parked batches again.")
@click.option("--redo", is_flag=True, help="Distil again. Needs --project or --since.")
@click.option("--scheduled", is_flag=True, help="For schedulers: run quietly, and only if due.")
@click.option("--unattended", is_flag=True, help="Stop at the quota's limits, as the job does.")
@json_option
def run(
    dry_run: bool,
    project: str | None,
    max_calls: int | None,
    since: str | None,
    retry: bool,
    redo: bool,
    scheduled: bool,
    unattended: bool,
    as_json: bool,
) -> None:
    """Distil new dialogue and commit it to the memory repo.

    \b
    metadocs run --dry-run
    metadocs run --project shop --max-calls 5
    """
    if redo and not (project or since):
        raise click.UsageError("--redo spends calls again, so it needs --project or --since.")
    if scheduled:
        rotate_scheduler_log(Paths.locate())
    paths, config = load()
    start_log(paths, scanner())
    options = Options(dry_run, project, max_calls, since, retry, redo, scheduled, unattended)
    with nullcontext(lambda *_: None) if scheduled else showing_progress() as progress:
        report = job.run(paths, config, options, progress)
    for problem in report.warnings:
        log.warning("%s", problem)
    for problem in report.failures:
        log.error("%s", problem)
    if report.stopped_for_quota:
        log.debug("%s", " ".join(quota_lines(report.quota)))
    if report.stepped_aside and not scheduled:
        remark("Another run is in progress, so this one steps aside.")
    if not scheduled:
        complain("Warning", report.warnings)
    if as_json:
        say_json(_as_json(report, config))
    elif not scheduled and not report.stepped_aside:
        say(describe_backlog(report.backlog, config) if report.backlog else summarise(report))
        if report.offered:
            say(f"Offered {counted(report.offered, 'preference')} to your me.md store.")
    finish(report.failures)


def summarise(report: RunReport) -> str:
    tally = report.tally
    done = ", ".join(changes_in_words(tally))
    lines = []
    if not (tally["calls"] or done or report.pending_sessions or report.failures or report.paused):
        lacked = any(one.code in ("brought_back", "entries_missing") for one in report.warnings)
        lines.append("No new dialogue." if lacked else "Nothing new.")
    elif tally["calls"] or not report.paused:
        lines.append(f"{counted(tally['calls'], 'call')}: {done or 'no entries changed'}.")
    if report.paused:
        lines.append("Paused. `metadocs resume` goes on.")
    if report.pending_sessions:
        why = ", because the cap on calls was reached" if report.reached_cap else ""
        why = ", to leave you your quota" if report.stopped_for_quota else why
        lines.append(f"{counted(report.pending_sessions, 'session')} still pending{why}.")
    if tally["calls"] or report.stopped_for_quota:
        lines += quota_lines(report.quota)
    if tally["held"]:
        lines.append("`metadocs review` lists what is held, and why.")
    if tally["dropped"]:
        lines.append("`metadocs review --dropped` lists what was dropped, and why.")
    if report.waiting:
        lines.append(f"Waiting for work to land: {waiting_in_words(report.waiting)}.")
    if report.pushed:
        lines.append("Pushed.")
    return "\n".join(lines)


def describe_backlog(backlog: Estimate, config: Config) -> str:
    text = (
        f"Backlog: {counted(backlog.sessions, 'session')}, {counted(backlog.calls, 'call')}, "
        f"about {backlog.estimated_tokens:,} input tokens."
    )
    if not config.engine_kind.uses_model:
        return f"{text} The {config.engine} engine spends none."
    if backlog.calls > config.max_calls:
        text += f" A run makes at most {counted(config.max_calls, 'call')} (`max_calls`)."
    return text


def _as_json(report: RunReport, config: Config) -> dict[str, object]:
    shown: dict[str, object] = {**report.counts, **waiting_as_json(report.waiting)}
    if report.backlog:
        shown["backlog"] = asdict(report.backlog)
    shown["quota"] = quota_json(report.quota) | {"stopped": report.stopped_for_quota}
    shown["problems"] = problems_json([*report.failures, *report.warnings])
    if config.offer_to_me_md:
        shown["offered"] = report.offered
    return shown
