"""What the person has asked to keep out of the index: private text, folders and projects."""

import os
import re

from metadocs.base.text import visible
from metadocs.config import Config
from metadocs.entries.project import Project
from metadocs.entries.wrapper_tags import without_recalled
from metadocs.scanner import Scanner

# A tag in backticks is being talked about, not used.
_TAG = re.compile(r"`</?private>`|<(/?)private>", re.IGNORECASE)


def cleaned(text: str, scanner: Scanner) -> str:
    """The text to store: less what is private, what came from the memory, and secrets."""
    # Most text has nothing to hide, and that is much quicker to check than to mend.
    if not text.replace("\n", "").isprintable():
        text = visible(text)
    return scanner.redact(without_private(text))


def without_private(text: str) -> str:
    return without_recalled(_without_tagged(text))


def _without_tagged(text: str) -> str:
    """A tag that is never closed hides the rest of its message."""
    kept, position, depth = [], 0, 0
    for tag in _TAG.finditer(text):
        if tag[1] == "":
            if not depth:
                kept.append(text[position : tag.start()])
            depth += 1
        elif tag[1] == "/" and depth:
            depth -= 1
            position = tag.end()
    if not kept:
        return text
    if not depth:
        kept.append(text[position:])
    return "".join(kept).strip()


def excluded_prefixes(config: Config) -> tuple[str, ...]:
    """Each excluded folder, as written and as it really is, with a slash at the end."""
    forms = (
        form(one)
        for one in config.excluded_folders
        for form in (os.path.normpath, os.path.realpath)
    )
    return tuple(sorted({folder.rstrip("/") + "/" for folder in forms}))


def is_excluded(project: Project, config: Config) -> bool:
    return any(map(project.is_named, config.excluded_projects))
