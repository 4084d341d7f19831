"""What the person has asked to keep out of the index: private text, folders and projects."""

import json
import os
import sys
import unicodedata
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache

from metadocs.base.database import Database
from metadocs.base.text import visible
from metadocs.config import Config
from metadocs.entries.project import Project
from metadocs.projects.labels import without_suffix
from metadocs.scanner import Scanner
from metadocs.sources.private import without_private


def cleaned(text: str, scanner: Scanner) -> str:
    """The text to store: less what is private, what came from the memory, and secrets."""
    return scanner.redact(without_private(visible(text)))


class ExcludedFolders:
    """Compares paths as the file system does. Where that cannot be asked, it keeps more out."""

    def __init__(self, folders: Iterable[str]) -> None:
        forms = {form for folder in folders for form in _forms(folder)}
        # Each with a slash at the end, and with whether its case is ignored.
        self.prefixes = tuple(sorted((f"{one.rstrip('/')}/", _ignores_case(one)) for one in forms))
        self._compared = [(_comparable(one, loose), loose) for one, loose in self.prefixes]
        self._forms = lru_cache(maxsize=256)(_forms)

    def holds(self, path: str) -> bool:
        """Whether an absolute path, as it is written, is one of the folders or under one."""
        return any(_comparable(f"{path}/", loose).startswith(one) for one, loose in self._compared)

    def covers(self, folder: str) -> bool:
        """The same for a folder that may be reached through a link."""
        is_path = folder.startswith("/") and "\0" not in folder
        return bool(self.prefixes) and is_path and any(map(self.holds, self._forms(folder)))

    def lie_within(self, top: str) -> bool:
        return any(one.startswith(_comparable(f"{top}/", loose)) for one, loose in self._compared)

    def are_named_in(self, text: str, top: str) -> bool:
        """By the whole path, or by the one from the top of a checkout."""
        return any(
            (one.removeprefix(_comparable(f"{top}/", loose)) or one) in _comparable(text, loose)
            for one, loose in self._compared
        )

    def in_index(self, db: Database) -> str:
        """The folders of stored turns that are covered, as a JSON list for a query."""
        rows = db.rows("SELECT DISTINCT folder FROM turns") if self.prefixes else []
        return json.dumps([folder for (folder,) in rows if self.covers(folder)])


def is_excluded(project: Project, config: Config) -> bool:
    # A folder that has had to give its name to a checkout is still meant by that name.
    former = project if project.aliases else replace(project, label=without_suffix(project))
    return any(
        one.is_or_was_named(name) for one in (project, former) for name in config.excluded_projects
    )


def _forms(folder: str) -> tuple[str, str]:
    return os.path.normpath(folder), os.path.realpath(folder)


def _comparable(path: str, ignoring_case: bool) -> str:
    composed = unicodedata.normalize("NFC", path)
    return unicodedata.normalize("NFC", composed.casefold()) if ignoring_case else composed


def _ignores_case(folder: str) -> bool:
    """False only for a folder that is there, on a file system that is seen to heed case."""
    if sys.platform == "darwin" or not os.path.isdir(folder):
        return True
    while os.path.basename(folder):
        parent, name = os.path.split(folder)
        if name.swapcase() != name:
            try:
                return os.path.samefile(folder, os.path.join(parent, name.swapcase()))
            except OSError as error:
                return not isinstance(error, FileNotFoundError)
        folder = parent
    return False
