"""Dialogue that waits because its folder cannot be looked into, so its project is not known."""

from collections.abc import Mapping

from metadocs.base.database import Database
from metadocs.base.denials import remedy_for
from metadocs.base.errors import Problem, decode_problems, encode_problems
from metadocs.base.text import start_of_day, visible
from metadocs.config import Config
from metadocs.index.backlog import track_of
from metadocs.index.privacy import ExcludedFolders, is_excluded
from metadocs.projects.registry import all_projects
from metadocs.scanner import Scanner

_FACT = "unreadable folders"
_WAITING = (
    "SELECT DISTINCT project, folder FROM backlog JOIN turns ON key = turn "
    "WHERE track = ? AND time >= ?"
)


def record(db: Database, config: Config, errors: Mapping[str, OSError]) -> list[Problem]:
    """`errors` are by project. One that holds up no wanted dialogue is no problem."""
    held_up = _with_wanted_dialogue(db, config) if errors else set()
    scanner = Scanner.configured(config)
    found = (_problem(error, scanner) for project, error in errors.items() if project in held_up)
    problems = list(dict.fromkeys(found))
    if problems != recorded(db):
        db.execute("REPLACE INTO facts VALUES (?, ?)", [_FACT, encode_problems(problems)])
    return problems


def recorded(db: Database) -> list[Problem]:
    return decode_problems(db.value("SELECT value FROM facts WHERE name = ?", [_FACT]) or "[]")


def _with_wanted_dialogue(db: Database, config: Config) -> set[str]:
    excluded = ExcludedFolders(config.excluded_folders)
    since = start_of_day(config.since) if config.since else 0
    rows = db.rows(_WAITING, [track_of(config.engine), since])
    waiting = {project for project, folder in rows if not excluded.covers(folder)}
    return waiting - {one.id for one in all_projects(db) if is_excluded(one, config)}


def _problem(error: OSError, scanner: Scanner) -> Problem:
    cause = str(error.strerror).rstrip(".")
    remedy = remedy_for(cause, "Make it readable, or add it to `exclude.folders`.")
    words = (
        f"Cannot tell which project {error.filename} is: {cause}.",
        f"{remedy} Its dialogue is kept, and each run tries again.",
    )
    return Problem("checkout_unreadable", *(scanner.redact_message(visible(one)) for one in words))
