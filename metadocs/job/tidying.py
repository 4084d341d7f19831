"""Tidying as the end of a run, and as a command of its own."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from metadocs.base.database import Database
from metadocs.base.errors import Failure, collect_failures
from metadocs.base.files import try_lock
from metadocs.base.paths import Paths
from metadocs.base.usage import CHARS_PER_TOKEN
from metadocs.config import Config
from metadocs.distill.quota import Quota, standing
from metadocs.distill.report import Progress, RunReport
from metadocs.index.schema import open_index
from metadocs.job.distilling import Options, call_cap, selection_for
from metadocs.opening import open_writer
from metadocs.tidy.watching import has_moved
from metadocs.writing.writer import Writer

if TYPE_CHECKING:
    from metadocs.tidy.suspects import Suspect
    from metadocs.tidy.tidier import Contradiction


@dataclass
class Tidied:
    report: RunReport = field(default_factory=RunReport)
    suspects: list["Suspect"] = field(default_factory=list)
    # Suspects that the model has not answered for.
    pending: int = 0
    contradictions: list["Contradiction"] = field(default_factory=list)
    # Of a dry run.
    estimated_calls: int = 0
    estimated_tokens: int = 0


def tidy_in_run(
    db: Database,
    writer: Writer,
    options: Options,
    quota: Quota,
    progress: Progress,
    report: RunReport,
) -> None:
    config, cap = writer.config, call_cap(writer.config, options)
    is_wanted = options.may_tidy and config.tidy_in_run and config.engine_kind.uses_model
    if not is_wanted or report.paused or quota.has_stopped or report.tally["calls"] >= cap:
        return
    selection = selection_for(db, config, options)
    if has_moved(db, writer.memory, selection, config.tidy_instructions):
        from metadocs.tidy.tidier import Tidier

        tidier = Tidier(db, writer, selection, quota, report)
        tidier.work(cap, progress, retry=False)
        # A checkout that git cannot read loses no dialogue, and is looked at again.
        report.warnings += tidier.unseen


def tidy(paths: Paths, config: Config, options: Options, progress: Progress) -> Tidied:
    from metadocs.tidy.tidier import Tidier

    config.require_repo()
    if not (config.engine_kind.uses_model or options.dry_run):
        raise Failure(
            "tidy_needs_model",
            f"Tidying needs a model, and the {config.engine} engine has none.",
            "Choose another with `metadocs config engine NAME`. `metadocs verify` needs no model.",
        )
    done = Tidied()
    report = done.report
    with try_lock(paths.run_lock, wait=1) as won, open_index(paths) as db:
        if not won:
            raise Failure("run_in_progress", "A run is in progress.", "Let it finish, then tidy.")
        with open_writer(paths, config) as writer:
            quota = Quota(db, config, unattended=False)
            tidier = Tidier(db, writer, selection_for(db, config, options), quota, report)
            report.paused = writer.memory.is_paused()
            if report.paused:
                return done
            if options.dry_run:
                questions = tidier.estimate(tidier.survey(retry=True))
                chars = sum(len(question.prompt().whole) for question in questions)
                done.estimated_calls = len(questions)
                done.estimated_tokens = chars // CHARS_PER_TOKEN
            else:
                with collect_failures(report.failures), quota.watching():
                    report.warnings += writer.keep_hand_edits(writer.memory.home).values()
                    tidier.work(call_cap(config, options), progress, retry=True)
            report.quota = standing(db, config)
            done.contradictions = tidier.contradictions()
            report.failures += tidier.unseen
            report.warnings += writer.notices
    done.suspects = tidier.suspects
    done.pending = sum(one.entry.id not in tidier.answered for one in done.suspects)
    return done
