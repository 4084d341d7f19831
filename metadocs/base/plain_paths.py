"""Relative paths that came from elsewhere, and are about to be written to."""

import re
import unicodedata

# With room for the scratch name that a file is written under.
_LONGEST_NAME = 240
_LONGEST_PATH = 700


def is_plain_path(path: str) -> bool:
    """It stays under the folder that it is joined to, and out of any `.git` there."""
    parts = folded(path).split("/")
    return not {"", ".", "..", ".git"}.intersection(parts) and "\0" not in path


def is_portable_path(path: str) -> bool:
    """A plain path that every clone can write too, whatever its system."""
    if any(unicodedata.category(char) in ("Cc", "Cs") for char in path):
        return False
    names = re.split(r"[/\\]", path)
    # Some file systems also ignore a dot or a space at the end.
    seen = [folded(name).rstrip(". ") for name in names]
    return not (
        len(path.encode()) > _LONGEST_PATH
        or any(len(name.encode()) > _LONGEST_NAME for name in path.split("/"))
        or any(name in ("", ".git", "git~1") or name.endswith(".metadocs-tmp") for name in seen)
        or (seen[0] == ".metadocs" and names[0] != ".metadocs")
    )


def folded(name: str) -> str:
    """As the least exact file system compares names."""
    if name.isascii():
        return name.lower()
    seen = "".join(one for one in name if unicodedata.category(one) != "Cf")
    return unicodedata.normalize("NFC", seen).casefold()
