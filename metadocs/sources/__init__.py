"""One reader per agent: files in, sessions and turns out."""

from dataclasses import replace
from functools import cache, partial
from importlib import import_module

from metadocs.config.settings import AGENTS
from metadocs.sources.limits import read_within_limits
from metadocs.sources.model import Exchange, Message, Reading, Source, Store
from metadocs.sources.unread_records import read_and_watch

__all__ = ["Exchange", "Message", "Reading", "Source", "Store", "all_sources", "source_of"]


def all_sources() -> list[Source]:
    return [source_of(agent) for agent in AGENTS]


@cache
def source_of(agent: str) -> Source:
    source: Source = import_module(f"{__name__}.readers.{agent.replace('-', '_')}").SOURCE
    watched = partial(read_and_watch, source.read)
    return replace(source, read=partial(read_within_limits, watched))
