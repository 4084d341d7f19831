"""What in a tool's call the memory may have something to say about."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from metadocs.hooks import shell
from metadocs.hooks.hosts import HookCall
from metadocs.projects.work_trees import tree_around

# The agents' names for their tools, in lower case.
_SHELLS = ("bash", "shell", "run_shell_command", "read_bash", "exec_command")
_FILE_TOOLS = (
    *("read", "view", "read_file"),
    *("edit", "multiedit", "notebookedit", "replace", "write", "write_file", "create"),
)
_MOST_FILES = 12


class Touched(NamedTuple):
    checkout: str
    # Relative to it.
    path: str


class Activity(NamedTuple):
    output: str = ""
    files: tuple[Touched, ...] = ()


def activity_of(call: HookCall, our_folders: Sequence[str]) -> Activity:
    """Nothing for what metadocs printed, or what was read in its folders: the agent has that."""
    ours = tuple(f"{form(one)}/" for one in our_folders for form in (str, os.path.realpath))
    folder, tool = os.path.abspath(call.folder), call.tool.lower()
    names, output = shell.patched_files(call.command), ""
    if tool in _FILE_TOOLS and call.file:
        names.append(call.file)
    if tool in _SHELLS:
        steps = shell.steps_of(call.command)
        names += shell.opened_files(steps, folder)
        words = (word for step in steps for word in (*step.arguments, *step.redirected))
        places = [folder, *(shell.absolute(word, folder) for word in words)]
        is_in_ours = any(f"{place}/".startswith(ours) for place in places)
        if not is_in_ours and all(step.program != "metadocs" for step in steps):
            output = shell.met_in(call.output, steps)
    paths = (os.path.realpath(shell.absolute(name, folder)) for name in names[:_MOST_FILES])
    files = (_placed(path, folder) for path in paths if not path.startswith(ours))
    return Activity(output, tuple(dict.fromkeys(filter(None, files))))


def _placed(path: str, folder: str) -> Touched | None:
    """In its own checkout, which need not be the session's, or else in the session's folder."""
    tree = tree_around(os.path.dirname(path))
    top = tree.top if tree else os.path.realpath(folder)
    return Touched(top, os.path.relpath(path, top)) if path.startswith(f"{top}/") else None
