"""The job: index, distil, commit, push, and record how it went."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from metadocs.base.database import Database
from metadocs.base.errors import Problem, collect_failures
from metadocs.base.files import try_lock
from metadocs.base.paths import Paths, team_roots
from metadocs.base.text import counted, shorten
from metadocs.base.usage import CHARS_PER_TOKEN
from metadocs.config import Config
from metadocs.distill import batches
from metadocs.distill.budget import share
from metadocs.distill.calls import BatchCalls
from metadocs.distill.distiller import Distiller
from metadocs.distill.prompt import instructions
from metadocs.distill.report import Estimate, Progress, RunReport
from metadocs.engines import engine_for
from metadocs.engines.window import Window
from metadocs.entries.project import Project
from metadocs.index import ledger
from metadocs.index.backlog import Backlog, Batch, track_of
from metadocs.index.refresh import Refreshed, refresh
from metadocs.index.schema import open_index
from metadocs.index.selection import Selection, store_pauses
from metadocs.opening import open_writer
from metadocs.projects.registry import all_projects
from metadocs.scanner import Scanner
from metadocs.sources import Source
from metadocs.store.memory import Memory
from metadocs.teams.sync_all import sync_all
from metadocs.writing.review import ARCHIVE_AFTER_DAYS
from metadocs.writing.writer import Writer

# Long enough to outlast a `status` that is only looking at the lock.
_LOCK_WAIT_SECONDS = 0.3
# What known entries and the lead-in usually add to a call. An estimate, not a bound.
_TYPICAL_CONTEXT_CHARS = 6_000

log = logging.getLogger(__name__)


class UnknownProject(Exception):
    """Wrong usage, and so no failed run."""


@dataclass(frozen=True)
class Options:
    dry_run: bool = False
    project: str | None = None
    max_calls: int | None = None
    since: str | None = None
    retry: bool = False
    redo: bool = False
    scheduled: bool = False
    # In place of the configured ones.
    sources: tuple[Source, ...] | None = None


def run(paths: Paths, config: Config, options: Options, progress: Progress) -> RunReport:
    config.require_repo()
    report = RunReport()
    with try_lock(paths.run_lock, _LOCK_WAIT_SECONDS) as won, open_index(paths) as db:
        if not won:
            report.stepped_aside = True
        elif options.dry_run:
            with collect_failures(report.failures):
                update_index(paths, db, config, options, progress, report)
                with db.rehearsal():
                    report.backlog = _estimate(db, config, options)
        else:
            with _recorded(db, config, options, report):
                _run(paths, db, config, options, progress, report)
        report.pending_sessions = _pending_sessions(db, config)
    return report


def index_only(paths: Paths, config: Config, progress: Progress) -> Refreshed | None:
    """None if a run is in progress, which does the same."""
    with try_lock(paths.run_lock, _LOCK_WAIT_SECONDS) as won, open_index(paths) as db:
        return update_index(paths, db, config, Options(), progress, RunReport()) if won else None


def _run(
    paths: Paths,
    db: Database,
    config: Config,
    options: Options,
    progress: Progress,
    report: RunReport,
) -> None:
    # Transcripts expire, so they are indexed first, whatever the state of the repos.
    update_index(paths, db, config, options, progress, report)
    with open_writer(paths, config) as writer:
        syncs = config.push or bool(
            writer.memory.teams or writer.memory.problems or team_roots(paths)
        )
        if syncs and _take_in(writer, report):
            update_index(paths, db, config, options, progress, report)
        with collect_failures(report.failures):
            _distil(db, writer, config, options, progress, report)
        if config.review != "all" and (archived := writer.queue.archive_old()):
            waited = f"{counted(archived, 'held item')} waited over {ARCHIVE_AFTER_DAYS} days."
            report.warnings.append(Problem("archived", waited, "They have been archived."))
        if syncs:
            synced = sync_all(writer, with_home=config.push)
            report.pushed = any(repo.pushed for repo in synced.repos)
            report.warnings += synced.warnings
            report.failures += synced.failures
        report.warnings += writer.notices


def _take_in(writer: Writer, report: RunReport) -> bool:
    """Learn of others' entries before distilling. Whether pauses or projects have changed.

    A failure here stops nothing, and the sync that ends the run reports it.
    """
    before = (writer.memory.home.pauses(), writer.memory.own_projects())
    report.warnings += sync_all(writer, with_home=writer.config.push, push=False).warnings
    return before != (writer.memory.home.pauses(), writer.memory.own_projects())


def update_index(
    paths: Paths,
    db: Database,
    config: Config,
    options: Options,
    progress: Progress,
    report: RunReport,
) -> Refreshed:
    shared: list[Project] = []
    with collect_failures(report.failures):
        if config.repo:
            memory = Memory(paths, config)
            shared = memory.own_projects()
            store_pauses(db, [(pause.start, pause.end) for pause in memory.home.pauses()])
    result = refresh(
        db, config, options.sources, shared, lambda done, total: progress("Indexing", done, total)
    )
    report.warnings += result.warnings
    report.failures += result.failures
    return result


def _distil(
    db: Database,
    writer: Writer,
    config: Config,
    options: Options,
    progress: Progress,
    report: RunReport,
) -> None:
    engine = engine_for(config)
    calls = BatchCalls(db, writer, engine, config, report)
    report.warnings += writer.keep_hand_edits(writer.memory.home).values()
    selection = _selection(db, config, options)
    if calls.is_paused():
        return
    calls.apply_saved_replies()
    if options.redo:
        calls.backlog.requeue(selection)
    if options.retry:
        calls.backlog.release(calls.backlog.parked(selection))
    projects = {project.id: project for project in all_projects(db)}
    plan = []
    for planned in _plan(calls.backlog, selection, config.batch_chars):
        # A call would be wasted on a project whose files cannot be written.
        if unwritable := writer.unwritable(projects[planned[0].project]):
            report.failures += unwritable
        else:
            plan.append(planned)
    if not plan:
        return
    engine.locate()
    # Asked only now, so that a run with nothing to do needs no server.
    if (limit := calls.room().dialogue) < config.batch_chars:
        writable = {planned[0].project for planned in plan}
        plan = [one for one in _plan(calls.backlog, selection, limit) if one[0].project in writable]
    Distiller(calls, projects, _call_cap(config, options), report).work(plan, progress)


def _call_cap(config: Config, options: Options) -> int:
    if options.max_calls is not None:
        return options.max_calls
    # The default cap guards the person's quota, and this engine spends none.
    return sys.maxsize if config.engine == "extractive" else config.max_calls


def _plan(
    backlog: Backlog, selection: Selection, limit: int, with_parked: bool = False
) -> list[list[Batch]]:
    plan = batches.plan(backlog.pending(selection, with_parked), limit, backlog.text)
    return [[backlog.with_history(batch) for batch in planned] for planned in plan]


def _estimate(db: Database, config: Config, options: Options) -> Estimate:
    backlog = Backlog(db, track_of(config.engine))
    if options.redo:
        backlog.requeue(_selection(db, config, options))
    # Only the window in the settings counts here: a dry run asks no server.
    window = Window(config.context_tokens if config.engine == "openai" else 0)
    budget = share(window.room(instructions(config.topics)), config.batch_chars)
    plan = _plan(
        backlog, _selection(db, config, options), budget.dialogue, with_parked=options.retry
    )
    planned = [batch for project in plan for batch in project]
    pieces = [piece for batch in planned for piece in batch.pieces]
    chars = sum(piece.chars + batches.MARKER_CHARS for piece in pieces)
    context = min(_TYPICAL_CONTEXT_CHARS, budget.known + budget.lead_in)
    chars += len(planned) * (len(instructions(config.topics)) + context)
    return Estimate(len({one.session for one in pieces}), len(planned), chars // CHARS_PER_TOKEN)


def _selection(db: Database, config: Config, options: Options) -> Selection:
    selection = Selection.configured(db, config)
    if options.project is None:
        return selection.narrowed(None, options.since)
    projects = all_projects(db)
    project = next((one for one in projects if one.is_named(options.project)), None)
    if project is None:
        known = shorten(", ".join(one.label for one in projects), 300) or "none yet"
        raise UnknownProject(f"There is no project `{options.project}`. The projects: {known}.")
    if project.id not in selection.projects:
        raise UnknownProject(
            f"The project `{project.label}` is left out by the setting `projects` or "
            "`exclude.projects`. `metadocs sessions` says why."
        )
    return selection.narrowed(project.id, options.since)


def _pending_sessions(db: Database, config: Config) -> int:
    return Backlog(db, track_of(config.engine)).pending_sessions(Selection.configured(db, config))


@contextmanager
def _recorded(db: Database, config: Config, options: Options, report: RunReport) -> Iterator[None]:
    """Keep the run's outcome for `status`. A run that is killed stays on record as unfinished."""
    key = ledger.start_run(db, options.scheduled)
    try:
        with collect_failures(report.failures):
            yield
    except UnknownProject:
        ledger.forget_run(db, key)
        raise
    scanner = Scanner.configured(config)
    report.failures = [
        Problem(one.code, shorten(scanner.redact_message(one.message), 1000), one.remedy)
        for one in dict.fromkeys(report.failures)
    ]
    report.warnings = [one for one in dict.fromkeys(report.warnings) if one not in report.failures]
    report.pending_sessions = _pending_sessions(db, config)
    # A transcript's problems are kept with its file.
    notices = [one for one in report.warnings if not one.code.startswith("transcript_")]
    ledger.finish_run(db, key, report.counts, report.failures, notices)
    log.debug("Run finished: %s", report.counts)
