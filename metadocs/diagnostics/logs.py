"""The log file: private, rotated, and redacted."""

import logging
import os
from contextlib import suppress
from logging.handlers import RotatingFileHandler

from metadocs.base.files import make_private_dir
from metadocs.base.paths import Paths
from metadocs.base.text import visible
from metadocs.scanner import Scanner

MAX_BYTES = 2**20
FILES_KEPT = 3


class RedactingFormatter(logging.Formatter):
    def __init__(self, layout: str, scanner: Scanner) -> None:
        super().__init__(layout)
        self._scanner = scanner

    def format(self, record: logging.LogRecord) -> str:
        return self._scanner.redact_message(visible(super().format(record)))


def start_log(paths: Paths, scanner: Scanner) -> None:
    logger = logging.getLogger("metadocs")
    logger.setLevel(logging.DEBUG)
    if any(isinstance(handler, RotatingFileHandler) for handler in logger.handlers):
        return
    make_private_dir(paths.log_dir)
    handler = RotatingFileHandler(
        paths.log_file, maxBytes=MAX_BYTES, backupCount=FILES_KEPT, encoding="utf-8", delay=True
    )
    handler.setFormatter(RedactingFormatter("%(asctime)s %(levelname)s %(message)s", scanner))
    logger.addHandler(handler)
    # A full disk is reported by whatever needed the space, and not by a traceback from here.
    logging.raiseExceptions = False


def rotate_scheduler_log(paths: Paths) -> None:
    """That file takes what a scheduled run prints, which is only what goes wrong."""
    with suppress(FileNotFoundError):
        if paths.scheduler_log.stat().st_size > MAX_BYTES:
            os.replace(paths.scheduler_log, f"{paths.scheduler_log}.1")
            paths.scheduler_log.touch(mode=0o600)
