"""What to do when the system or git will not let us into a folder."""

import errno
import os
import re
import shlex
import sys

_DISTRUSTED = re.compile(
    r"dubious ownership in repository at '(.*?)'(?: |$)|unsafe repository \('(.*?)' is owned"
)


def remedy_for(cause: str | None, otherwise: str) -> str:
    """`cause` is what the system or git said."""
    if distrusted := _DISTRUSTED.search(cause or ""):
        folder = shlex.quote(distrusted[1] or distrusted[2])
        return f"If you trust its owner, run `git config --global --add safe.directory {folder}`."
    if os.strerror(errno.EPERM) in (cause or ""):
        return f"On macOS, a scheduled run lacks the terminal's access. {full_disk_access()}"
    return otherwise


def full_disk_access() -> str:
    return (
        f"Give {os.path.realpath(sys.executable)} Full Disk Access, in System Settings under "
        "Privacy & Security, or move the files out of the protected folder."
    )


def exists(path: os.PathLike[str] | str) -> bool:
    """As `os.path.lexists`, but a denial is raised, and not taken for absence."""
    try:
        os.lstat(path)
    except PermissionError:
        raise
    except (OSError, ValueError):
        return False
    return True
