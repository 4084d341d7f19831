"""A run, from start to end. Sync and me.md are options, loaded only for those who use them."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import datetime
from functools import partial

from metadocs.backup.draft import clear_abandoned_draft
from metadocs.base.database import Database
from metadocs.base.errors import Problem, WrongUse, collect_failures
from metadocs.base.files import try_lock
from metadocs.base.paths import Paths, team_roots
from metadocs.base.text import counted, shorten
from metadocs.config import Config
from metadocs.distill.quota import Quota, standing
from metadocs.distill.report import Progress, RunReport
from metadocs.entries.project import Project
from metadocs.index import ledger
from metadocs.index.refresh import Refreshed, refresh
from metadocs.index.schema import open_index
from metadocs.index.selection import store_pauses
from metadocs.job.distilling import Options, distil, estimate, pending_sessions
from metadocs.job.tidying import tidy_in_run
from metadocs.opening import open_writer, refresh_preferences
from metadocs.recall import ask
from metadocs.scanner import Scanner
from metadocs.schedule import manager, timing
from metadocs.sources import Source
from metadocs.store import shortfall
from metadocs.store.memory import Memory
from metadocs.writing import rules
from metadocs.writing.drop_record import clear_out
from metadocs.writing.pauses import PauseWatch
from metadocs.writing.review import ARCHIVE_AFTER_DAYS
from metadocs.writing.unmerged import bound_for_teams, waiting_branches
from metadocs.writing.writer import Paused, Writer

# Long enough to outlast a `status` that is only looking at the lock.
_LOCK_WAIT_SECONDS = 0.3

log = logging.getLogger(__name__)


def run(paths: Paths, config: Config, options: Options, progress: Progress) -> RunReport:
    if options.scheduled:
        if not (due := _if_due(paths, config, options)):
            # The hourly look also catches an edit by hand, a pull and an expiry.
            return RunReport(warnings=[] if options.dry_run else refresh_preferences(paths, config))
        options = due
    config.require_repo()
    report = RunReport()
    with try_lock(paths.run_lock, _LOCK_WAIT_SECONDS) as won, open_index(paths) as db:
        if not won:
            return RunReport(stepped_aside=True, pending_sessions=pending_sessions(db, config))
        if options.dry_run:
            with collect_failures(report.failures):
                update_index(paths, db, config, progress, report, options.sources)
                report.backlog = estimate(db, config, options)
            report.quota = standing(db, config)
            report.pending_sessions = pending_sessions(db, config)
            return report
        with _recorded(db, lambda: config, options, report):
            with collect_failures(report.failures):
                try:
                    config = _take_in(paths, config, report)
                finally:
                    # Transcripts expire, so they are indexed whatever the state of the repos.
                    update_index(paths, db, config, progress, report, options.sources)
                with open_writer(paths, config) as writer:
                    syncs = _has_remotes(writer)
                    with collect_failures(report.failures):
                        report.warnings += rules.send(writer)
                    with collect_failures(report.failures):
                        report.warnings += shortfall.report_once(paths, writer.memory)
                    with collect_failures(report.failures):
                        _apply_landed(writer, report)
                    _make_calls(db, writer, options, progress, report)
                    report.waiting = waiting_branches(writer.memory, writer.queue)
                    _archive(writer, report)
                    with collect_failures(report.failures):
                        writer.update_front_pages(writer.memory.home)
                    if syncs:
                        _sync(writer, report)
                    report.warnings += writer.notices
                ask(paths, config, lambda recall: recall.checker.catch_up())
            report.failures += refresh_preferences(paths, config)
            if config.offer_to_me_md:
                _offer_to_me_md(paths, config, report)
    return report


def index_only(paths: Paths, config: Config, progress: Progress) -> Refreshed | None:
    """None if a run is in progress, which does the same."""
    with try_lock(paths.run_lock, _LOCK_WAIT_SECONDS) as won, open_index(paths) as db:
        return update_index(paths, db, config, progress, RunReport()) if won else None


def update_index(
    paths: Paths,
    db: Database,
    config: Config,
    progress: Progress,
    report: RunReport,
    sources: tuple[Source, ...] | None = None,
) -> Refreshed:
    """The caller holds the run lock."""
    clear_abandoned_draft(paths)
    shared: list[Project] = []
    with collect_failures(report.failures):
        if config.repo:
            memory = Memory(paths, config)
            shared = memory.own_projects()
            spans = PauseWatch(paths, config, db, memory.home).spans()
            store_pauses(db, [(span.start, span.end) for span in spans])
    result = refresh(db, config, sources, shared, partial(progress, "Indexing"))
    report.warnings += result.warnings
    report.failures += result.failures
    return result


def _if_due(paths: Paths, config: Config, options: Options) -> Options | None:
    schedule = manager.installed(paths)
    with open_index(paths) as db:
        runs, resumes_at = ledger.recent_runs(db), standing(db, config).resumes_at
    daily_at, now = (schedule or config).daily_at, datetime.fromtimestamp(time.time())
    if not timing.is_due(daily_at, runs, now, resumes_at):
        return None
    return replace(options, unattended=True, calls_spent=timing.calls_spent(daily_at, runs, now))


def _make_calls(
    db: Database, writer: Writer, options: Options, progress: Progress, report: RunReport
) -> None:
    quota = Quota(db, writer.config, options.unattended)
    with collect_failures(report.failures), quota.watching():
        distil(db, writer, options, quota, progress, report)
        tidy_in_run(db, writer, options, quota, progress, report)
    report.stopped_for_quota, report.quota = quota.has_stopped, standing(db, writer.config)


def _has_remotes(writer: Writer) -> bool:
    """The spare copy counts as one, while it has what the home repo lacks."""
    memory = writer.memory
    has_teams = memory.teams or memory.problems or team_roots(writer.paths)
    return bool(writer.config.push or has_teams or writer.has_gone_back())


def _take_in(paths: Paths, config: Config, report: RunReport) -> Config:
    """Learn of others' entries, pauses and rules before indexing. Returns the settings in force.

    A failure to fetch stops nothing, and the sync that ends the run reports it.
    """
    with open_writer(paths, config) as writer:
        if _has_remotes(writer):
            from metadocs.teams.sync_all import sync_all

            report.warnings += sync_all(writer, with_home=config.push, push=False).warnings
            report.warnings += writer.notices
    config, warnings = rules.receive(paths, config)
    report.warnings += warnings
    return config


def _apply_landed(writer: Writer, report: RunReport) -> None:
    """Before new dialogue, which may build on it."""
    if not (writer.queue.unmerged() or bound_for_teams(writer.memory)):
        writer.queue.drop_traces_except(())
        return
    from metadocs.teams.after_landing import apply_landed

    unmerged = writer.unmerged()
    with suppress(Paused):
        for verdict in apply_landed(writer, unmerged, report.failures):
            report.count(verdict)
    report.warnings += unmerged.failures


def _archive(writer: Writer, report: RunReport) -> None:
    clear_out(writer.queue, writer.memory)
    if writer.config.review != "all" and (archived := writer.queue.archive_old()):
        waited = f"{counted(archived, 'held item')} waited over {ARCHIVE_AFTER_DAYS} days."
        remedy = "They have been archived. `metadocs review --dropped` lists them."
        report.warnings.append(Problem("archived", waited, remedy))
    writer.queue.note_run()


def _sync(writer: Writer, report: RunReport) -> None:
    from metadocs.teams.sync_all import sync_all

    synced = sync_all(writer, with_home=writer.config.push)
    report.pushed = any(repo.pushed for repo in synced.repos)
    report.warnings += synced.warnings
    report.failures += synced.failures


def _offer_to_me_md(paths: Paths, config: Config, report: RunReport) -> None:
    from metadocs.me_md.offering import Offered, offer

    offered, problems = Offered(), list[Problem]()
    with collect_failures(problems):
        offer(paths, config, offered)
    report.offered = offered.count
    report.warnings += offered.warnings
    for problem in problems:
        # A newer store is no fault, and the format asks only that we say why nothing is written.
        if problem.code == "me_md_unsupported":
            report.warnings.append(problem)
        else:
            report.failures.append(problem)


@contextmanager
def _recorded(
    db: Database, settings: Callable[[], Config], options: Options, report: RunReport
) -> Iterator[None]:
    """Keep the run's outcome for `status`. A run that is killed stays on record as unfinished."""
    key = ledger.start_run(db, options.scheduled)
    try:
        yield
    except WrongUse:
        ledger.forget_run(db, key)
        raise
    config = settings()
    scanner = Scanner.configured(config)
    report.failures = [
        Problem(one.code, shorten(scanner.redact_message(one.message), 1000), one.remedy)
        for one in dict.fromkeys(report.failures)
    ]
    report.warnings = [one for one in dict.fromkeys(report.warnings) if one not in report.failures]
    report.pending_sessions = pending_sessions(db, config)
    # A transcript's problems are kept with its file.
    notices = [one for one in report.warnings if not one.code.startswith("transcript_")]
    counts = report.counts | ({ledger.STOPPED_FOR_QUOTA: True} if report.stopped_for_quota else {})
    ledger.finish_run(db, key, counts, report.failures, notices)
    log.debug("Run finished: %s", report.counts)
