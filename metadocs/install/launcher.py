"""The one small script that every agent is told to start.

Agents give their children little of the environment, and expand `$` in their own files. With the
details in a script those files stay plain, and need no change, or new trust, when Python moves.
"""

import os
import re
import shlex
import sys
from pathlib import Path

from metadocs.base import processes
from metadocs.base.errors import Failure
from metadocs.base.files import read_if_present, write_atomically
from metadocs.base.paths import Paths
from metadocs.scanner import Scanner
from metadocs.schedule.variables import (
    OTHERS_PLACES,
    OUR_FOLDERS,
    ROUTES,
    absolute_folders,
    absolute_place,
    holds_a_secret,
)
from metadocs.sources import all_sources

# Our wiring is known by this ending, so it can be removed even when our own record is lost.
_ENDING = "for-agents/metadocs"
_CHECK_SECONDS = 60


def path_in(paths: Paths) -> Path:
    return paths.data_dir / _ENDING


def is_ours(program: object) -> bool:
    return isinstance(program, str) and program.endswith(f"/{_ENDING}")


def require_plain_path(paths: Paths) -> None:
    path = str(path_in(paths))
    if not path.isprintable() or re.search(r"\$[\w{]|\{(?:env|file):", path):
        raise Failure(
            "install_failed",
            f"Agents would misread the path {path!r}: it has a variable or a control character.",
            "Set METADOCS_HOME to a folder with a plainer name.",
        )


def script(paths: Paths) -> str:
    fixed = {name: os.environ.get(name, "") for name in (*OUR_FOLDERS, "PYTHONUSERBASE")}
    fixed["METADOCS_HOME"] = str(paths.data_dir) if os.environ.get("METADOCS_HOME") else ""
    fixed["PYTHONPATH"] = absolute_folders(os.environ.get("PYTHONPATH", "").split(os.pathsep))
    # A run that a hook starts covers all projects, so no one project may say where prompts go.
    # A value with a password in it cannot be stored, and has to come from the agent.
    routes = [name for name in ROUTES if not holds_a_secret(os.environ.get(name, ""), Scanner())]
    fixed |= {name: os.environ.get(name, "") for name in routes}
    gateway = shlex.quote(fixed.get("ANTHROPIC_BASE_URL", ""))
    places = (*OTHERS_PLACES, *(name for source in all_sources() for name in source.variables))
    lines = [
        "#!/bin/sh",
        "# Written by `metadocs install` (version 1). Agents start metadocs through this script.",
        f"python={shlex.quote(sys.executable)}",
        'if [ ! -x "$python" ]; then',
        '    echo "metadocs: $python is gone. Run \\`metadocs install\\` again." >&2',
        "    exit 1",
        "fi",
        "# An agent's sandbox, or its project, may have other values for these.",
        f"unset PYTHONPATH PYTHONHOME {' '.join(OUR_FOLDERS)}",
        "# The credential for another address must not go to ours.",
        f'[ "$ANTHROPIC_BASE_URL" = {gateway} ] ||'
        " unset ANTHROPIC_AUTH_TOKEN ANTHROPIC_API_KEY ANTHROPIC_CUSTOM_HEADERS",
        f"unset {' '.join(routes)}",
        *(f"export {name}={shlex.quote(value)}" for name, value in fixed.items() if value),
        *(
            f'[ -n "${name}" ] || export {name}={shlex.quote(absolute_place(os.environ[name]))}'
            for name in dict.fromkeys(places)
            if os.environ.get(name)
        ),
        f'export PATH={shlex.quote(absolute_folders(os.get_exec_path()))}"${{PATH:+:$PATH}}"',
        "# -P keeps a folder called `metadocs` in the agent's project from being imported.",
        'exec "$python" -P -m metadocs "$@"',
    ]
    return "\n".join([*lines, ""])


def is_current(paths: Paths) -> bool:
    path = path_in(paths)
    return read_if_present(path) == os.fsencode(script(paths)) and os.access(path, os.X_OK)


def write(paths: Paths) -> str | None:
    """Or say why it would not work, and leave the one that is there."""
    draft = path_in(paths).with_suffix(".new")
    write_atomically(draft, os.fsencode(script(paths)))
    draft.chmod(0o700)
    if fault := fault_in(str(draft)):
        draft.unlink()
        return fault
    draft.replace(path_in(paths))
    return None


def fault_in(program: str) -> str | None:
    """Why an agent could not start it, found by starting it with as little as an agent gives."""
    try:
        result = processes.run(
            [program, "--version"],
            timeout=_CHECK_SECONDS,
            cwd=Path("/"),
            env={"HOME": str(Path.home())},
        )
    except processes.TimedOut:
        return "it did not answer in time"
    except OSError as error:
        return error.strerror
    return result.complaint.rstrip(".") if result.code else None
