"""How each source stands, for `doctor`."""

from metadocs.base.paths import Paths
from metadocs.base.text import counted
from metadocs.config import Config
from metadocs.config.settings import AGENTS
from metadocs.index.schema import open_index
from metadocs.job.run import index_only


def describe_sources(paths: Paths, config: Config) -> dict[str, str]:
    """Indexes first, since only reading a store shows its sessions and any drift."""
    index_only(paths, config, lambda *_: None)
    with open_index(paths) as db:
        sessions = dict(map(tuple, db.rows("SELECT source, count(*) FROM sessions GROUP BY 1")))
        query = "SELECT source, count(*), count(problems) FROM files GROUP BY 1"
        files = {source: counts for source, *counts in db.rows(query)}
    described = {}
    for agent in AGENTS:
        found, troubled = files.get(agent, (0, 0))
        state = counted(found, "file") if config.value_of(f"sources.{agent}.enabled") else "off"
        trouble = f", {troubled:,} with a problem" if troubled else ""
        described[agent] = f"{counted(sessions.get(agent, 0), 'session')} ({state}{trouble})"
    return described
