"""Relative paths that came from elsewhere, and are about to be written to."""

import unicodedata


def is_plain_path(path: str) -> bool:
    """It stays under the folder that it is joined to, and out of any `.git` there."""
    parts = folded(path).split("/")
    return not {"", ".", "..", ".git"}.intersection(parts) and "\0" not in path


def folded(name: str) -> str:
    """As the least exact file system compares names."""
    if name.isascii():
        return name.lower()
    seen = "".join(one for one in name if unicodedata.category(one) != "Cf")
    return unicodedata.normalize("NFC", seen).casefold()
