"""What a run is to distil: choosing the dialogue, planning the calls, and estimating them."""

import sys
from dataclasses import dataclass

from metadocs.base.database import Database
from metadocs.base.errors import Problem, WrongUse
from metadocs.base.text import counted
from metadocs.base.usage import CHARS_PER_TOKEN
from metadocs.config import Config
from metadocs.distill import batches
from metadocs.distill.budget import prompt_budget
from metadocs.distill.order import Stages, in_stages
from metadocs.distill.prompt import instructions
from metadocs.distill.quota import Quota
from metadocs.distill.report import Estimate, Progress, RunReport, parked_problem
from metadocs.distill.saved import apply_saved_replies
from metadocs.engines import engine_for
from metadocs.engines.window import Window
from metadocs.entries.project import unknown_project
from metadocs.index.backlog import Backlog, track_of
from metadocs.index.selection import Selection
from metadocs.projects.registry import all_projects
from metadocs.schedule import providers
from metadocs.sources import Source
from metadocs.writing.writer import Writer

# What known entries and the lead-in usually add to a call. An estimate, not a bound.
_TYPICAL_CONTEXT_CHARS = 6_000


@dataclass(frozen=True)
class Options:
    dry_run: bool = False
    project: str | None = None
    max_calls: int | None = None
    since: str | None = None
    retry: bool = False
    redo: bool = False
    scheduled: bool = False
    # Nobody is watching, so it stops at the quota's limits.
    unattended: bool = False
    recent_only: bool = False
    # False when the person has agreed to a number of calls.
    may_tidy: bool = True
    # By earlier tries of the same scheduled run.
    calls_spent: int = 0
    # In place of the configured ones.
    sources: tuple[Source, ...] | None = None


def distil(
    db: Database,
    writer: Writer,
    options: Options,
    quota: Quota,
    progress: Progress,
    report: RunReport,
) -> None:
    config = writer.config
    report.warnings += writer.keep_hand_edits(writer.memory.home).values()
    backlog, selection = Backlog(db, track_of(config.engine)), selection_for(db, config, options)
    report.paused = writer.memory.is_paused()
    if report.paused:
        return
    apply_saved_replies(backlog, writer, report)
    if options.redo:
        backlog.requeue(selection)
    if options.retry:
        backlog.release(backlog.parked(selection))
    if parked := backlog.newly_too_long(selection):
        report.tally["parked"] += len(parked)
        report.failures.append(parked_problem(len(parked), parked[-1].project, parked[-1].reason))
    projects = {project.id: project for project in all_projects(db)}
    plan = _plan(backlog, selection, config.batch_chars, options)
    writable = set()
    for project in dict.fromkeys(batch.project for batch in plan.batches):
        # A call would be wasted on a project whose files cannot be written.
        if unwritable := writer.unwritable(projects[project]):
            report.failures += unwritable
        else:
            writable.add(project)
    if not writable:
        return
    # Only now, so that a run with nothing to do needs no server, and loads no checks of replies.
    from metadocs.distill.distiller import Distiller

    engine = engine_for(config)
    engine.locate()
    providers.require_recorded(writer.paths, config, engine)
    if (limit := prompt_budget(engine.room, config).dialogue) < config.batch_chars:
        plan = _plan(backlog, selection, limit, options)
    plan = plan.keeping(lambda batch: batch.project in writable)
    cap = call_cap(config, options)
    if waiting := batches.over_ration(plan.batches, max(cap // 2, 1)):
        left_out = set(waiting)
        plan = plan.keeping(lambda batch: batch not in left_out)
        report.warnings.append(_long_turn_waits(projects[waiting[0].project].label, len(waiting)))
    Distiller(db, writer, engine, cap, quota, report).work(plan, progress)


def _long_turn_waits(project: str, calls: int) -> Problem:
    return Problem(
        "long_turn",
        f"Very long turns, such as one in {project}, get only half of a run's calls. "
        f"The rest of them stays pending, and needs {counted(calls, 'more call')}.",
        "Later runs go on with it. A higher `--max-calls` gets through it sooner.",
    )


def estimate(db: Database, config: Config, options: Options) -> Estimate:
    backlog, selection = Backlog(db, track_of(config.engine)), selection_for(db, config, options)
    # Only the window in the settings counts here: a dry run asks no server.
    tokens = config.context_tokens if "context_tokens" in config.engine_kind.settings else 0
    budget = prompt_budget(Window(tokens).room, config)
    with db.rehearsal():
        if options.redo:
            backlog.requeue(selection)
        planned = _plan(backlog, selection, budget.dialogue, options).batches
    pieces = [piece for batch in planned for piece in batch.pieces]
    chars = sum(piece.chars + batches.MARKER_CHARS for piece in pieces)
    context = min(_TYPICAL_CONTEXT_CHARS, budget.known + budget.lead_in)
    chars += len(planned) * (len(instructions(config.topics)) + context)
    return Estimate(len({one.session for one in pieces}), len(planned), chars // CHARS_PER_TOKEN)


def pending_sessions(db: Database, config: Config) -> int:
    return Backlog(db, track_of(config.engine)).pending_sessions(Selection.configured(db, config))


def call_cap(config: Config, options: Options) -> int:
    if options.max_calls is not None:
        return options.max_calls
    # The default cap guards the person's quota.
    left = max(config.max_calls - options.calls_spent, 0)
    return left if config.engine_kind.uses_model else sys.maxsize


def _plan(backlog: Backlog, selection: Selection, limit: int, options: Options) -> Stages:
    pending = backlog.pending(selection, with_parked=options.retry)
    recent, past = (
        [list(map(backlog.with_history, planned)) for planned in stage]
        for stage in in_stages(pending, limit, backlog.text, lambda: backlog.histories(selection))
    )
    return Stages(recent, [] if options.recent_only else past)


def selection_for(db: Database, config: Config, options: Options) -> Selection:
    selection = Selection.configured(db, config)
    if options.project is None:
        return selection.narrowed(None, options.since)
    projects = all_projects(db)
    project = next((one for one in projects if one.is_named(options.project)), None)
    if project is None:
        labels = [one.label for one in projects if one.id in selection.projects]
        raise WrongUse(str(unknown_project(options.project, labels, known=projects)))
    if project.id not in selection.projects:
        raise WrongUse(
            f"The project `{project.label}` is left out by the setting `projects` or "
            "`exclude.projects`. `metadocs sessions` says why."
        )
    return selection.narrowed(project.id, options.since)
