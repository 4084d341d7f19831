"""The addresses of remotes, as the person types them."""

import os
import re
from pathlib import Path

from metadocs.base.errors import Failure
from metadocs.base.git.remote import WITH_PASSWORD

_ADDRESS = re.compile(r"[a-zA-Z][\w+.-]*://.+|[^/\s]+:.+")


def no_remote(root: Path) -> Failure:
    return Failure(
        "sync_failed",
        f"{root} has no remote to sync with.",
        "Add one there with `git remote add origin URL`, or run `metadocs config push false`.",
    )


def is_address(typed: str) -> bool:
    """Whether it names a remote, and not a folder to work in."""
    folder = Path(os.path.expanduser(typed))
    if os.path.lexists(folder):
        return os.path.isfile(folder / "HEAD") and os.path.isdir(folder / "objects")
    return bool(_ADDRESS.fullmatch(typed))


def checked_address(typed: str) -> str:
    """An address that means the same in any folder, and that is safe to record."""
    remedy = "Give a URL, `host:path`, or the folder of a bare repository."
    if not typed.strip() or typed.startswith("-") or "::" in typed[:12] or not typed.isprintable():
        raise Failure("bad_remote", "That is not the address of a git remote.", remedy)
    if WITH_PASSWORD.match(typed):
        raise Failure(
            "bad_remote",
            "The address holds credentials, which would be stored with it.",
            "Leave them out, and use a git credential helper or an SSH key.",
        )
    is_url = _ADDRESS.fullmatch(typed) and not os.path.lexists(typed)
    return typed if is_url else os.path.abspath(os.path.expanduser(typed))
