"""The tool that searches what was said in earlier sessions."""

from metadocs.base.errors import Failure
from metadocs.base.paths import Paths
from metadocs.config import Config
from metadocs.mcp.place import folder_and_name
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
    if not query.strip():
        raise Failure("no_query", "The query is empty.", "Give keywords or an error's text.")
    outlet = Outlet(paths, config, moment="search_sessions")
    folder, name = folder_and_name(project)
    asked = DialogueQuery(query, folder, name, all_projects, _MOST_EXCERPTS)
    found = search_dialogue(outlet, asked)
    return PAUSED if outlet.paused else wrap_excerpts(found) or NOTHING_SAID
