"""The work of a helper process: reading stores and redacting their dialogue. It writes nothing."""

import gc
import pickle
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

import msgspec

from metadocs.index.cleaning import cleaned
from metadocs.scanner import Scanner
from metadocs.sources import Exchange, Message, Reading, Store, source_of

# An answer is held in memory. A store with more is read by the caller, a session at a time.
MAX_STORE_CHARS = 8_000_000


class ReadRequest(NamedTuple):
    # Each one's agent, the store, and its cursor.
    stores: list[tuple[str, Store, str]]
    now: float
    scanner: Scanner
    include_headless: bool

    def packed(self) -> bytes:
        return pickle.dumps(self)


class Prepared(NamedTuple):
    readings: list[Reading]
    # For each message: its clean text, True if it is clean as it is, False if nobody looked.
    outcomes: list[str | bool]

    def clean_texts(self) -> dict[str, str]:
        return {
            said.text: said.text if outcome is True else outcome
            for (_, said), outcome in zip(_messages(self.readings), self.outcomes, strict=True)
            if outcome is not False
        }


_PREPARED = msgspec.msgpack.Decoder(Prepared)


def start() -> Callable[[bytes], bytes]:
    # Records make no cycles, so looking for them often is wasted.
    gc.set_threshold(100_000)
    return answer


def answer(request: bytes) -> bytes:
    job: ReadRequest = pickle.loads(request)
    parts = [b""] * len(job.stores)
    for place, (agent, store, cursor) in enumerate(job.stores):
        # The caller reads such a store itself, and so meets the error first-hand.
        with suppress(Exception):
            parts[place] = _prepare(job, agent, store, cursor)
    return pickle.dumps(parts)


def unpack(answered: bytes) -> Iterator[Prepared | None]:
    """For each store of the job. None if it is left to the caller."""
    for part in pickle.loads(answered):
        try:
            yield _PREPARED.decode(part)
        except msgspec.DecodeError:
            yield None


def _prepare(job: ReadRequest, agent: str, store: Store, cursor: str) -> bytes:
    readings, chars = [], 0
    for reading in source_of(agent).read(store, cursor, job.now):
        readings.append(reading)
        chars += sum(len(said.text) for _, said in _messages([reading]))
        if chars > MAX_STORE_CHARS:
            return b""
    outcomes: list[str | bool] = []
    for exchange, said in _messages(readings):
        if exchange.attended or job.include_headless:
            text = cleaned(said.text, job.scanner)
            outcomes.append(text == said.text or text)
        else:
            outcomes.append(False)
    return msgspec.msgpack.encode(Prepared(readings, outcomes))


def _messages(readings: list[Reading]) -> list[tuple[Exchange, Message]]:
    exchanges = (exchange for reading in readings for exchange in reading.exchanges)
    return [(exchange, said) for exchange in exchanges for said in exchange.messages]
