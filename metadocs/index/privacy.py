"""What the person has asked to keep out of the index: private text, folders and projects."""

import os

from metadocs.base.text import visible
from metadocs.config import Config
from metadocs.entries.project import Project
from metadocs.scanner import Scanner
from metadocs.sources.private import without_private


def cleaned(text: str, scanner: Scanner) -> str:
    """The text to store: less what is private, what came from the memory, and secrets."""
    # Most text has nothing to hide, and that is much quicker to check than to mend.
    if not text.replace("\n", "").isprintable():
        text = visible(text)
    return scanner.redact(without_private(text))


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
