"""The tool that searches what was said in earlier sessions."""

from metadocs.base.paths import Paths
from metadocs.config import Config
from metadocs.mcp.arguments import folder_and_name, require_query
from metadocs.recall import PAUSED, Outlet
from metadocs.recall.dialogue.search import (
    NOTHING_SAID,
    DialogueQuery,
    search_dialogue,
    wrap_excerpts,
)

_MOST_EXCERPTS = 10


def search_sessions(
    paths: Paths, config: Config, query: str, project: str, all_projects: bool
) -> str:
    require_query(query)
    outlet = Outlet(paths, config, moment="search_sessions")
    folder, name = folder_and_name(project)
    asked = DialogueQuery(query, folder, name, all_projects, _MOST_EXCERPTS)
    found = search_dialogue(outlet, asked)
    return PAUSED if outlet.paused else wrap_excerpts(found) or NOTHING_SAID
