"""An error, in words for an agent or the person, and in the log."""

import logging
import traceback
from contextlib import suppress

from metadocs import config
from metadocs.base.errors import Failure, file_failure
from metadocs.base.paths import Paths
from metadocs.diagnostics.logs import start_log
from metadocs.scanner import Scanner

log = logging.getLogger(__name__)


def report(error: Exception, what: str) -> str:
    paths, scanner = Paths.locate(), Scanner()
    with suppress(Failure, OSError):
        scanner = Scanner.configured(config.load(paths.config_file))
    failure = file_failure(error) if isinstance(error, OSError) else error
    if isinstance(failure, Failure):
        said, logged = str(failure.problem), failure.problem.code
    else:
        name = type(error).__name__
        said = f"metadocs has a bug ({name}). Please report it, with {paths.log_file}."
        logged = f"{name}\n{''.join(traceback.format_tb(error.__traceback__))}"
    with suppress(OSError):
        start_log(paths, scanner)
        # Without the message, which may repeat a prompt or a query.
        log.warning("%s failed: %s", what, logged)
    return scanner.redact_message(said)
