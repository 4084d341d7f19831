"""The arguments that several tools take."""

import os

from metadocs.base.errors import Failure
from metadocs.recall.checkouts import current_folder

# Set by agents that may start a server outside the project.
_FOLDER_VARIABLES = ("CLAUDE_PROJECT_DIR", "WORKSPACE_FOLDER_PATHS")


def require_query(query: str) -> None:
    if not query.strip():
        raise Failure("no_query", "The query is empty.", "Give keywords or an error's text.")


def folder_and_name(project: str) -> tuple[str, str | None]:
    """The `project` of a call is a name, an absolute path, or empty."""
    project = project.strip()
    if not project.startswith(("/", "~/")):
        return working_folder(), project or None
    if not os.path.isdir(folder := os.path.expanduser(project)):
        raise Failure("no_folder", f"{project} is not a folder.", "Give the project's name.")
    return folder, None


def working_folder() -> str:
    named = (os.environ.get(name, "") for name in _FOLDER_VARIABLES)
    folders = (folder for value in named for folder in (value, value.partition(",")[0]))
    return next(filter(os.path.isdir, folders), None) or current_folder()
