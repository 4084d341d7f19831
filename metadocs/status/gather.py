"""Gathering the status. A part that cannot be read becomes a problem, and hides no other part."""

import os
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import takewhile

from metadocs.base import clock
from metadocs.base.database import Database
from metadocs.base.errors import Problem, collect_failures
from metadocs.base.files import try_lock
from metadocs.base.paths import Paths
from metadocs.base.text import local_minute
from metadocs.base.usage import Usage
from metadocs.config import Config
from metadocs.distill.quota import Standing, standing
from metadocs.distill.report import parked_problem
from metadocs.engines import choice
from metadocs.entries.hold import HoldCode
from metadocs.index import ledger, unreadable
from metadocs.index.backlog import Backlog, track_of
from metadocs.index.bookmarks import standing_problems
from metadocs.index.ledger import RunRecord
from metadocs.index.schema import open_index
from metadocs.index.selection import Selection
from metadocs.index.sessions import list_sessions, skipped_by_reason, unresolved_problem
from metadocs.opening import open_writer
from metadocs.schedule import manager, timing
from metadocs.status.news import kept_so_far, last_looked, undecided
from metadocs.status.repos import RepoStatus, look_at_repo
from metadocs.store.timeline import Timeline
from metadocs.writing import approval, rules
from metadocs.writing.limits import Limits
from metadocs.writing.review import ReviewQueue
from metadocs.writing.routing import repo_for
from metadocs.writing.unmerged import WaitingBranch, waiting_branches
from metadocs.writing.writer import Writer

RECENT_DAYS = 30
_WARNINGS_KEPT_DAYS = 7
# Looked at afresh below, so the last run's word on them may be out of date.
_CHECKED_AFRESH = (
    "parked",
    "checkout_unreadable",
    "sync_failed",
    "team_missing",
    "local_path",
    "transcript_",
    "document_",
    "secret_in_document",
    "bulk_removal",
    "repo_detached",
    "repo_other_branch",
)
_WARNINGS = (
    "wiring_outdated",
    *("rule_missing", "rule_lifted", "rules_changed", "rule_private"),
    *("transcript_broken_line", "transcript_half_written", "folder_not_found"),
    *("deleted_by_hand", "archived", "brought_back", "stale_save", "text_in_no_entry"),
)


@dataclass
class Status:
    repos: list[RepoStatus] = field(default_factory=list)
    schedule: manager.Schedule | None = None
    next_run: datetime | None = None
    has_engine: bool = True
    running: bool = False
    paused: bool = False
    new_entries: int = 0
    runs: list[RunRecord] = field(default_factory=list)
    sessions: int = 0
    skipped: Counter[str] = field(default_factory=Counter)
    pending_sessions: int = 0
    parked: int = 0
    held: int = 0
    dropped: int = 0
    waiting: list[WaitingBranch] = field(default_factory=list)
    spent: tuple[int, Usage] = (0, Usage())
    spent_recently: tuple[int, Usage] = (0, Usage())
    quota: Standing = field(default_factory=Standing)
    problems: list[Problem] = field(default_factory=list)
    # A database of ours could not be read, so some figures are missing.
    incomplete: bool = False


def gather(paths: Paths, config: Config) -> Status:
    status = Status()
    with try_lock(paths.run_lock, wait=0) as won:
        status.running = not won
    with collect_failures(status.problems):
        _look_at_repos(status, paths, config)
    with _own_database(status), open_index(paths) as db:
        _look_at_index(status, db, config)
    with _own_database(status), ReviewQueue(paths) as queue:
        status.held += queue.count()
        status.dropped = queue.count_dropped()
    with collect_failures(status.problems):
        _look_at_schedule(status, paths, config)
    with collect_failures(status.problems):
        if config.repo:
            _look_at_engine(status, paths, config)
    status.problems = list(dict.fromkeys(status.problems))
    return status


def is_warning(problem: Problem) -> bool:
    """Whether it is worth knowing, but runs succeed in spite of it."""
    return problem.code in _WARNINGS


@contextmanager
def _own_database(status: Status) -> Iterator[None]:
    failures: list[Problem] = []
    with collect_failures(failures):
        yield
    status.problems += failures
    status.incomplete |= bool(failures)


def _look_at_repos(status: Status, paths: Paths, config: Config) -> None:
    with open_writer(paths, config) as writer:
        memory = writer.memory
        live = {entry.id for _, entry in memory.all_entries()}
        kept = kept_so_far(paths)
        unread = replace(kept, until=max(kept.until, last_looked(paths)))
        status.new_entries = len(undecided(unread, Timeline().steps(memory), live))
        status.paused = memory.is_paused()
        status.problems += memory.problems + _cap_problems(writer)
        status.held += len(approval.untrusted(writer.memory))
        status.waiting = waiting_branches(memory, writer.queue)
        with collect_failures(status.problems):
            status.problems += rules.standing_problems(paths, config, memory.home)
        for repo in memory.repos:
            with collect_failures(status.problems):
                look_at_repo(writer, repo, status.repos, status.problems)


def _cap_problems(writer: Writer) -> list[Problem]:
    limits, today = Limits.configured(writer.config), clock.today()
    capped = {
        held.entry.path: held for held in writer.queue.waiting() if held.hold.code is HoldCode.CAP
    }
    advice = (
        limits.advice(held.entry, repo_for(writer.memory, held).all_entries(), today)
        for held in capped.values()
    )
    return list(filter(None, advice))


def _look_at_index(status: Status, db: Database, config: Config) -> None:
    status.runs = ledger.recent_runs(db)[status.running :]
    status.problems += _run_problems(status.runs) + _unseen_warnings(status.runs)
    backlog, selection = Backlog(db, track_of(config.engine)), Selection.configured(db, config)
    status.pending_sessions = backlog.pending_sessions(selection)
    # A run that made no call does not show that the engine is mended.
    called = next((run for run in status.runs if run.counts.get("calls")), None)
    if called and status.pending_sessions and status.runs[0].ok:
        status.problems += [one for one in called.failures if one.code.startswith("engine_")]
    if parked := list(backlog.parked(selection).values()):
        status.parked = len(parked)
        status.problems.append(parked_problem(len(parked), parked[-1].project, parked[-1].reason))
    sessions = list_sessions(db, config)
    status.sessions = len(sessions)
    status.skipped = skipped_by_reason(sessions)
    status.problems += (
        standing_problems(db) + unreadable.recorded(db) + unresolved_problem(sessions)
    )
    status.quota = standing(db, config)
    status.spent = ledger.spent(db)
    status.spent_recently = ledger.spent(db, since=time.time() - RECENT_DAYS * 86_400)


def _unseen_warnings(runs: list[RunRecord]) -> list[Problem]:
    """Nobody watches a scheduled run, so what it said stays until a run by hand, or for a week."""
    kept = _WARNINGS_KEPT_DAYS * 86_400
    unwatched = takewhile(lambda run: run.scheduled and clock.is_recent(run.started, kept), runs)
    said_once = (
        "bulk_removal",
        "deleted_by_hand",
        "archived",
        "unfit_files",
        "pull_repaired",
        "team_left",
        "brought_back",
        "entries_missing",
        "stale_save",
        "text_in_no_entry",
        "rules_changed",
        "rule_private",
    )
    return [one for run in unwatched for one in run.warnings if one.code in said_once]


def _run_problems(runs: list[RunRecord]) -> list[Problem]:
    failed = list(takewhile(lambda run: not run.ok, runs))
    if not failed:
        return []
    problems = [one for one in failed[0].failures if not one.code.startswith(_CHECKED_AFRESH)]
    if failed[0].finished is None:
        problems.append(
            Problem(
                "run_interrupted",
                "The last run was stopped before it finished.",
                "Nothing is lost: `metadocs run` carries on from there.",
            )
        )
    if len(failed) > 1:
        since = local_minute(failed[-1].started)
        problems.append(
            Problem(
                "runs_failing",
                f"The last {len(failed)} runs have failed, since {since}.",
                "Mend the cause, then check with `metadocs run`.",
            )
        )
    return problems


def _look_at_engine(status: Status, paths: Paths, config: Config) -> None:
    status.has_engine = choice.is_chosen(paths, config)
    if not status.has_engine:
        # A run knows only that the default is missing.
        status.problems[:] = [one for one in status.problems if one.code != "engine_missing"]
    choice.require_engine(paths, config)


def _look_at_schedule(status: Status, paths: Paths, config: Config) -> None:
    schedule = status.schedule = manager.installed(paths)
    if schedule is None:
        return
    now = datetime.fromtimestamp(time.time())
    status.next_run = timing.next_run(schedule.daily_at, status.runs, now, status.quota.resumes_at)
    stale = ""
    if not manager.SCHEDULERS[schedule.scheduler].is_installed():
        stale = f"The job is no longer installed in {schedule.scheduler}."
    elif not os.path.exists(schedule.python):
        stale = f"The scheduled job runs {schedule.python}, which is gone."
    elif schedule.daily_at != config.daily_at:
        stale = (
            f"The job is scheduled for {schedule.daily_at}, but `daily_at` is {config.daily_at}."
        )
    if stale:
        status.problems.append(Problem("schedule_stale", stale, "Run `metadocs enable` again."))
    if timing.is_overdue(schedule.enabled_at, status.runs, now) and not status.running:
        status.problems.append(
            Problem(
                "run_overdue",
                f"The scheduled run is overdue: none has started for {timing.OVERDUE_HOURS} hours.",
                f"If this machine was on, check that {schedule.scheduler} is running and read "
                f"{paths.scheduler_log}, then run `metadocs enable` again.",
            )
        )
