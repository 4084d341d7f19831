"""The log file: private, rotated, and redacted."""

import logging
import os
from contextlib import suppress
from logging.handlers import RotatingFileHandler

from metadocs.base.files import make_private_dir
from metadocs.base.paths import Home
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


def start_log(home: Home, scanner: Scanner) -> None:
    logger = logging.getLogger("metadocs")
    logger.setLevel(logging.DEBUG)
    if any(isinstance(handler, RotatingFileHandler) for handler in logger.handlers):
        return
    make_private_dir(home.log_dir)
    handler = RotatingFileHandler(
        home.log_file, maxBytes=MAX_BYTES, backupCount=FILES_KEPT, encoding="utf-8", delay=True
    )
    handler.setFormatter(RedactingFormatter("%(asctime)s %(levelname)s %(message)s", scanner))
    logger.addHandler(handler)
    # A full disk is reported by whatever needed the space, and not by a traceback from here.
    logging.raiseExceptions = False


def rotate_scheduler_log(home: Home) -> None:
    """That file takes what a scheduled run prints, which is only what goes wrong."""
    with suppress(FileNotFoundError):
        if home.scheduler_log.stat().st_size > MAX_BYTES:
            os.replace(home.scheduler_log, f"{home.scheduler_log}.1")
            home.scheduler_log.touch(mode=0o600)
