"""What has been read: the sessions in the index, and how each source stands."""

from metadocs.base.paths import Paths
from metadocs.base.text import counted
from metadocs.base.work import Work
from metadocs.config import Config
from metadocs.config.settings import AGENTS
from metadocs.index.bookmarks import files_by_source
from metadocs.index.schema import open_index
from metadocs.index.sessions import (
    Session,
    dialogue_of,
    find_session,
    list_sessions,
    sessions_by_source,
)
from metadocs.index.work import work_by_place
from metadocs.job.run import index_only


def indexed_sessions(paths: Paths, config: Config) -> list[Session]:
    with open_index(paths) as db:
        return list_sessions(db, config)


def session_dialogue(
    paths: Paths, config: Config, typed_id: str
) -> tuple[Session, list[tuple[str, str]], dict[int, Work]]:
    with open_index(paths) as db:
        session = find_session(list_sessions(db, config), typed_id)
        return session, dialogue_of(db, session.key), work_by_place(db, session.key)


def describe_sources(paths: Paths, config: Config) -> dict[str, str]:
    """Indexes first, since only reading a store shows its sessions and any drift."""
    index_only(paths, config, lambda *_: None)
    with open_index(paths) as db:
        sessions, files = sessions_by_source(db), files_by_source(db)
    described = {}
    for agent in AGENTS:
        found, troubled = files.get(agent, (0, 0))
        state = counted(found, "file") if config.value_of(f"sources.{agent}.enabled") else "off"
        trouble = f", {troubled:,} with a problem" if troubled else ""
        described[agent] = f"{counted(sessions.get(agent, 0), 'session')} ({state}{trouble})"
    return described
