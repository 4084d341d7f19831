"""Telling a generated page from a person's file. Its first line holds a hash of the rest."""

import hashlib
import re

from metadocs.entries import layout

NAME = "README.md"
_START = "<!-- Made by metadocs"
_MARK = _START + " from {} as {}. If you edit it, it is yours and is no longer updated. -->"
_MARKED = re.compile(_MARK.format(r"(\w+)", r"(\w+)").encode())

DRIVER_NAME = "metadocs-page"
DRIVER_SETTING = f"merge.{DRIVER_NAME}.driver"
# For git's own merges and reverts. Of two generated pages either will do, since the next run
# makes it again. A person's text wins over one, and two of theirs are merged as usual.
GIT_DRIVER = (
    "made() { read -r mark <$1; "
    "sum=$({ read -r mark; cat; } <$1 | git --git-dir=/dev/null hash-object --stdin); "
    'case $mark in *" as $sum. "*) ;; *) false;; esac; }; '
    "made %B || if made %A; then cat %B >%A; "
    "else git merge-file -L ours -L base -L theirs %A %O %B; fi"
)


def path_of(label: str) -> str:
    return f"{label}/{NAME}"


def is_place(path: str) -> bool:
    folder, _, name = path.partition("/")
    return name == NAME and folder != layout.TOPICS and not folder.startswith(".")


def sealed(text: str, source: str) -> bytes:
    """`source` is a hash of what the page was made from."""
    rest = f"\n{text}".encode()
    return f"{_MARK.format(source, _hash(rest))}\n".encode() + rest


def source_of(content: bytes) -> str | None:
    """None unless it is a generated page that nobody has changed."""
    first, _, rest = content.replace(b"\r\n", b"\n").partition(b"\n")
    found = _MARKED.fullmatch(first)
    return found[1].decode() if found and found[2].decode() == _hash(rest) else None


def was_edited(content: bytes) -> bool:
    return _START.encode() in content and not source_of(content)


def _hash(rest: bytes) -> str:
    # The one that git gives a file, so that the driver needs no other program.
    return hashlib.sha1(b"blob %d\0%b" % (len(rest), rest), usedforsecurity=False).hexdigest()
