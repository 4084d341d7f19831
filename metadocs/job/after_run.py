"""What follows a change of the memory: agents' preference blocks, and offers to me.md.

Both are options, so their modules are loaded only for those who use them.
"""

from metadocs.base.errors import Problem, collect_failures
from metadocs.base.files import try_lock
from metadocs.base.paths import Paths
from metadocs.config import Config
from metadocs.distill.report import RunReport
from metadocs.index import ledger
from metadocs.index.schema import open_index
from metadocs.opening import refresh_preferences

_LOCK_WAIT_SECONDS = 0.3


def after_run(paths: Paths, config: Config, report: RunReport) -> int:
    """Adds its problems to the report. Returns the number of proposals made to me.md."""
    failures, offers = refresh_preferences(paths, config), 0
    if not (failures or config.offer_to_me_md):
        return 0
    with try_lock(paths.run_lock, _LOCK_WAIT_SECONDS) as won:
        # If not, a run that began meanwhile will do the same when it ends.
        if won and config.offer_to_me_md:
            offers = _offer(paths, config, report.warnings, failures)
        failures = [one for one in failures if one not in report.failures]
        if won and failures:
            _add_to_last_run(paths, failures)
    report.failures += failures
    report.warnings = [one for one in report.warnings if one not in failures]
    return offers


def _offer(paths: Paths, config: Config, warnings: list[Problem], failures: list[Problem]) -> int:
    from metadocs.me_md.offering import Offered, offer

    offered, problems = Offered(), list[Problem]()
    with collect_failures(problems):
        offer(paths, config, offered)
    warnings += offered.warnings
    for problem in problems:
        # A newer store is no fault, and the format asks only that we say why nothing is written.
        (warnings if problem.code == "me_md_unsupported" else failures).append(problem)
    return offered.count


def _add_to_last_run(paths: Paths, failures: list[Problem]) -> None:
    """So that `status` names them."""
    with open_index(paths) as db:
        last, key = ledger.recent_runs(db)[0], db.value("SELECT max(key) FROM runs")
        ledger.finish_run(db, key, last.counts, [*last.failures, *failures], last.warnings)
