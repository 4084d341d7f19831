"""The one error handler, for commands, the page, the MCP server and hooks."""

import logging
import traceback
from contextlib import suppress

from metadocs import __version__, config
from metadocs.base.errors import Failure, Problem, file_failure
from metadocs.base.paths import Paths
from metadocs.base.text import visible
from metadocs.diagnostics.logs import start_log
from metadocs.scanner import Scanner

log = logging.getLogger(__name__)
_OUT_OF_MEMORY = (
    "out_of_memory",
    "metadocs ran out of memory.",
    "Allow it more, or make the largest files of the memory repo smaller.",
)


def report(error: Exception, what: str, is_watched: bool = False) -> Problem:
    """A bug is always logged. An expected error is too, unless the person is there to read it."""
    failure = file_failure(error) if isinstance(error, OSError) else error
    if isinstance(error, MemoryError):
        # What filled the memory is still held by the frames of the traceback.
        traceback.clear_frames(error.__traceback__)
        failure = Failure(*_OUT_OF_MEMORY)
    paths, scanner = Paths.locate(), current_scanner()
    if isinstance(failure, Failure):
        problem, logged = failure.problem, failure.problem.code
    else:
        name = type(error).__name__
        remedy = f"Please report it, with the traceback in {paths.log_file}."
        problem = Problem("bug", f"metadocs has a bug ({name}).", remedy)
        logged = f"{name} in {__version__}\n{''.join(traceback.format_tb(error.__traceback__))}"
    if problem.code == "bug" or not is_watched:
        with suppress(OSError):
            start_log(paths, scanner)
            # Without the message, which may repeat a prompt or a query.
            log.warning("%s failed: %s", what, logged)
    return redacted_problem(problem, scanner)


def redacted_problem(problem: Problem, scanner: Scanner) -> Problem:
    words = (scanner.redact_message(visible(one)) for one in (problem.message, problem.remedy))
    return Problem(problem.code, *words)


def current_scanner() -> Scanner:
    """For messages, which must be printable even when the settings are not."""
    try:
        return Scanner.configured(config.load(Paths.locate().config_file))
    except (Failure, OSError):
        return Scanner()
