import sys
from dataclasses import asdict
from datetime import datetime

import click

from metadocs.base.errors import Failure, Problem
from metadocs.base.text import counted, local_minute
from metadocs.base.usage import Usage
from metadocs.cli.context import json_option, load
from metadocs.cli.output import complain, iso_time, problems_json, say, say_fields, say_json
from metadocs.cli.quota import quota_json
from metadocs.config import Config
from metadocs.index.ledger import RunRecord
from metadocs.status.gather import RECENT_DAYS, Status, gather, is_warning
from metadocs.status.log_wording import (
    changes_in_words,
    describe_skipped,
    waiting_as_json,
    waiting_in_words,
)
from metadocs.status.quota_wording import used_in_words, wait_in_words
from metadocs.status.repos import RepoStatus
from metadocs.writing.review import DROPPED_DAYS


@click.command()
@json_option
def status(as_json: bool) -> None:
    """Show the backlog, the last and next run, cost and problems."""
    try:
        paths, config = load()
    except Failure as failure:
        if as_json:
            say_json(_as_json(Status(problems=[failure.problem]), Config()))
        raise
    found = gather(paths, config)
    if as_json:
        say_json(_as_json(found, config))
    else:
        say_fields(_fields(found, config))
        if found.problems:
            say()
        say_problems(found.problems)
    sys.exit(1 if found.incomplete else 0)


def say_problems(problems: list[Problem]) -> None:
    complain("Problem", [one for one in problems if not is_warning(one)], err=False)
    complain("Warning", list(filter(is_warning, problems)), err=False)


def _as_json(found: Status, config: Config) -> dict[str, object]:
    repos = [
        asdict(repo) | {"last_sync": repo.last_sync and iso_time(repo.last_sync)}
        for repo in found.repos
    ]
    if config.repo and not repos:
        unknown = dict.fromkeys(("entries", "remote", "last_sync", "unpushed"))
        repos = [{"path": config.repo, "role": "home", "name": "home", **unknown}]
    schedule = found.schedule and {
        "scheduler": found.schedule.scheduler,
        "daily_at": found.schedule.daily_at,
        "next_run": found.next_run and iso_time(found.next_run.timestamp()),
    }
    return {
        "repos": repos,
        "paused": found.paused,
        "engine": config.engine,
        "running": found.running,
        "schedule": schedule,
        "last_run": _run_json(found.runs[0]) if found.runs else None,
        "sessions": found.sessions,
        "skipped_sessions": found.skipped.total(),
        "pending_sessions": found.pending_sessions,
        "parked": found.parked,
        "held": found.held,
        "dropped": found.dropped,
        **waiting_as_json(found.waiting),
        "new_entries": found.new_entries,
        "spent": _spent_json(*found.spent),
        "quota": quota_json(found.quota),
        "problems": problems_json(found.problems),
    }


def _spent_json(calls: int, usage: Usage) -> dict[str, object]:
    return {
        "calls": calls,
        **{key: one for key, one in asdict(usage).items() if key != "allowances"},
    }


def _run_json(run: RunRecord) -> dict[str, object]:
    times = {"started": iso_time(run.started), "finished": run.finished and iso_time(run.finished)}
    return {**times, "ok": run.ok, "scheduled": run.scheduled, **run.counts}


def _fields(found: Status, config: Config) -> list[tuple[str, str]]:
    repos = [
        ("Memory repo" if repo.role == "home" else f"Team {repo.name}", _repo(repo))
        for repo in found.repos
    ]
    new = f"{found.new_entries:,} since you last looked (`metadocs digest`)"
    dropped = f"{found.dropped:,} in {DROPPED_DAYS} days, listed by `metadocs review --dropped`"
    fields = [
        *(repos or [("Memory repo", config.repo or "none")]),
        ("Paused", "yes, until `metadocs resume`" if found.paused else ""),
        ("New", new if found.new_entries else ""),
        ("Engine", config.repo and (config.engine if found.has_engine else "none chosen")),
        ("Last run", _last_run(found)),
        ("Next run", _next_run(found)),
        ("Quota used", used_in_words(found.quota)),
        ("Resumes", wait_in_words(found.quota)),
        ("Sessions", f"{found.sessions:,} indexed, {found.pending_sessions:,} pending"),
        ("Skipped", describe_skipped(found.skipped)),
        ("Parked", counted(found.parked, "batch", "batches") if found.parked else ""),
        ("Held", f"{found.held:,}, listed by `metadocs review`" if found.held else ""),
        ("Dropped", dropped if found.dropped else ""),
        ("Waiting", waiting_in_words(found.waiting) if found.waiting else ""),
        ("Spent", _spent(*found.spent) if found.spent[0] else "nothing yet"),
    ]
    if found.spent_recently != found.spent:
        fields.append((f"Last {RECENT_DAYS} days", _spent(*found.spent_recently)))
    return [(name, value) for name, value in fields if value]


def _repo(repo: RepoStatus) -> str:
    facts = [repo.path, counted(repo.entries, "entry", "entries")]
    if repo.last_sync:
        facts.append(f"synced {local_minute(repo.last_sync)}")
    if repo.unpushed:
        facts.append(f"{counted(repo.unpushed, 'commit')} not pushed")
    return ", ".join(facts)


def _last_run(found: Status) -> str:
    now = " (a run is in progress)" if found.running else ""
    if not found.runs:
        return f"never{now}"
    run = found.runs[0]
    outcome = "ok" if run.ok else "FAILED" if run.finished else "interrupted"
    parts = [outcome, counted(run.counts.get("calls", 0), "call"), *changes_in_words(run.counts)]
    parts += ["stopped to leave you your quota"] if run.stopped_for_quota else []
    return f"{local_minute(run.started)}: {', '.join(parts)}{now}"


def _next_run(found: Status) -> str:
    if not found.schedule or not found.next_run:
        return "not scheduled (`metadocs enable` schedules it)"
    due = found.next_run <= datetime.now()
    when = "due now" if due else local_minute(found.next_run.timestamp())
    return f"{when} ({found.schedule.scheduler}, daily at {found.schedule.daily_at})"


def _spent(calls: int, usage: Usage) -> str:
    tokens = f"{usage.input_tokens:,} tokens in, {usage.output_tokens:,} out"
    estimated = " (partly estimated)" if usage.estimated else ""
    return (
        f"{counted(calls, 'call')}, {tokens}{estimated}, cost ${usage.cost_usd:,.2f} at list price"
    )
