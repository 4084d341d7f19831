"""What a worker process does: read stores and redact their dialogue. It writes nothing."""

import gc
import os
import signal
import threading
from contextlib import suppress
from typing import NamedTuple

from metadocs.index.privacy import cleaned
from metadocs.scanner import Scanner
from metadocs.sources import Reading, Store, source_of

# An answer is held in memory. A store with more is read by the caller, a session at a time.
MAX_STORE_CHARS = 8_000_000


class ReadRequest(NamedTuple):
    # Each one's agent, the store, and its cursor.
    stores: list[tuple[str, Store, str]]
    now: float
    scanner: Scanner
    include_headless: bool


class Prepared(NamedTuple):
    readings: list[Reading]
    clean_texts: dict[str, str]


def start() -> None:
    # Records make no cycles, so looking for them often is wasted.
    gc.set_threshold(100_000)
    # Ctrl-C reaches the parent too, which ends the pool.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def answer(request: ReadRequest) -> list[Prepared | None]:
    """None for a store that is left to the caller."""
    answers: list[Prepared | None] = [None] * len(request.stores)
    for place, (agent, store, cursor) in enumerate(request.stores):
        # The caller reads such a store itself, and so meets the error first-hand.
        with suppress(Exception):
            answers[place] = _prepare(request, agent, store, cursor)
    return answers


def _prepare(request: ReadRequest, agent: str, store: Store, cursor: str) -> Prepared | None:
    prepared, chars = Prepared([], {}), 0
    for reading in source_of(agent).read(store, cursor, request.now):
        prepared.readings.append(reading)
        for exchange in reading.exchanges:
            texts = [said.text for said in exchange.messages]
            chars += sum(map(len, texts))
            if chars > MAX_STORE_CHARS:
                return None
            if exchange.attended or request.include_headless:
                prepared.clean_texts.update((one, cleaned(one, request.scanner)) for one in texts)
    return prepared


def _end_with_parent() -> None:
    """A pool's workers would outlive a parent that is killed."""
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)
