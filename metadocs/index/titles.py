"""A title for each session: the start of the first prompt that says something."""

import json
import re
from collections.abc import Iterable

from metadocs.base.database import Database
from metadocs.base.text import one_line, shorten
from metadocs.config import Config
from metadocs.index.privacy import ExcludedFolders, is_excluded
from metadocs.index.selection import IN_A_PAUSE, IN_EXCLUDED_FOLDER
from metadocs.projects.registry import all_projects
from metadocs.scanner import Scanner

_TITLE_CHARS = 72
_PROMPTS_TRIED = 4
# Longer than a greeting, a "go on" or a bare command.
_TELLING_CHARS = 16
_READ_CHARS = 1_000
_MARKUP = re.compile(r"(?m)^\s*(?:#+ |```.*|</?[\w-]+>\s*$)")
_PROMPTS = f"""
    SELECT text FROM members JOIN turns ON turns.key = members.turn
    JOIN texts ON texts.turn = turns.key
    WHERE members.session = :session AND role = 'user'
        AND turns.project NOT IN (SELECT value FROM json_each(:hidden))
        AND NOT {IN_A_PAUSE} AND NOT {IN_EXCLUDED_FOLDER}
    ORDER BY position LIMIT {_PROMPTS_TRIED}
"""


def titles_of(db: Database, config: Config, sessions: Iterable[int]) -> dict[int, str]:
    """Empty for a session whose prompts are all purged, excluded or from a pause."""
    scanner = Scanner.configured(config)
    is_clean = is_redacted_by(db, scanner)
    hidden = [project.id for project in all_projects(db) if is_excluded(project, config)]
    excluded = ExcludedFolders(config.excluded_folders).in_index(db)
    given = {"hidden": json.dumps(hidden), "excluded": excluded}
    titles = {}
    for session in sessions:
        prompts = [text for (text,) in db.rows(_PROMPTS, {**given, "session": session})]
        # Before the cut, since half a secret is no longer recognised.
        titles[session] = _title(prompts if is_clean else map(scanner.redact, prompts))
    return titles


def is_redacted_by(db: Database, scanner: Scanner) -> bool:
    """Whether the stored dialogue has been through today's rules."""
    return bool(db.value("SELECT value FROM facts WHERE name = 'scanner'") == scanner.fingerprint)


def _title(prompts: Iterable[str]) -> str:
    starts = [one_line(_MARKUP.sub("", prompt[:_READ_CHARS])) for prompt in prompts]
    telling = [start for start in starts if len(start) >= _TELLING_CHARS and " " in start]
    return shorten(telling[0] if telling else max(starts, key=len, default=""), _TITLE_CHARS)
