"""What a guided start has to show and to offer. Nothing here calls a model or changes a thing."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass

from metadocs.base.paths import Paths
from metadocs.config import Config
from metadocs.distill.report import Estimate
from metadocs.index.schema import open_index
from metadocs.index.sessions import Session, list_sessions
from metadocs.index.titles import titles_of
from metadocs.job.distilling import Options, estimate
from metadocs.packs.markdown.agent_memories import AgentMemory, find_agent_memories
from metadocs.store.memory import Memory

_SESSIONS_TRIED = 5
_QUERY_WORDS = 2
# Shorter words are mostly those that every session has.
_TELLING_WORD = re.compile(r"(?<!\S)[^\W\d_]{6,20}(?![^\s.,?!])")


@dataclass(frozen=True)
class FirstLook:
    # Sessions that are not skipped, by agent.
    agents: Counter[str]
    # The same by project. Both the projects and their sessions have the latest first.
    projects: dict[str, list[Session]]
    # Words from the start of the latest sessions, to show a search with.
    queries: list[str]


def take_first_look(paths: Paths, config: Config) -> FirstLook:
    with open_index(paths) as db:
        sessions = [one for one in reversed(list_sessions(db, config)) if not one.skipped]
        titles = titles_of(db, config, [one.key for one in sessions[:_SESSIONS_TRIED]])
    projects = defaultdict(list)
    for session in sessions:
        projects[session.project].append(session)
    queries = sorted(filter(None, map(_query_for, titles.values())), key=lambda one: " " not in one)
    return FirstLook(Counter(one.agent for one in sessions), dict(projects), queries)


def backlog_of(paths: Paths, config: Config) -> tuple[Estimate, Estimate]:
    """Its recent part, and the whole."""
    with open_index(paths) as db:
        return estimate(db, config, Options(recent_only=True)), estimate(db, config, Options())


def notes_to_offer(paths: Paths, config: Config) -> list[AgentMemory]:
    """Of the agents whose own memory has not been imported before."""
    found = find_agent_memories(paths, config)
    origins = {entry.origin for _, entry in Memory(paths, config).all_entries()} if found else ()
    return [one for one in found if f"pack:{one.agent}" not in origins]


def _query_for(title: str) -> str:
    words = list(dict.fromkeys(_TELLING_WORD.findall(title.lower())))
    longest = sorted(words, key=len, reverse=True)[:_QUERY_WORDS]
    return " ".join(word for word in words if word in longest)
