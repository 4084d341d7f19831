"""Looking at the sessions in the index."""

import re
import sqlite3
from collections import Counter
from dataclasses import dataclass

from metadocs.base.database import Database
from metadocs.base.errors import Failure, Problem
from metadocs.base.text import counted, utc_day
from metadocs.config import Config
from metadocs.index.privacy import is_excluded
from metadocs.index.selection import IN_A_PAUSE, IN_EXCLUDED_FOLDER, SELECTED, Selection
from metadocs.projects.registry import all_projects, unreadable_folders

_UNRESOLVED = "folder not found"


@dataclass(frozen=True)
class Session:
    key: int
    agent: str
    id: str
    project: str
    folder: str
    date: str
    turns: int
    skipped: str | None


def list_sessions(db: Database, config: Config) -> list[Session]:
    selection = Selection.configured(db, config)
    excluded = {one.id for one in all_projects(db) if is_excluded(one, config)}
    unreadable = set(unreadable_folders(db))
    rows = db.rows(
        f"""
        SELECT sessions.*, projects.label, projects.kind, count(*) AS turns,
            min(turns.time) AS started, max({SELECTED}) AS selected,
            min({IN_EXCLUDED_FOLDER}) AS excluded, max({IN_A_PAUSE}) AS paused,
            max(turns.author = 'purged') AS purged,
            max(turns.author = 'person') AS by_person, max(turns.author = 'script') AS by_script
        FROM sessions
        JOIN projects ON projects.id = sessions.project
        JOIN members ON members.session = sessions.key
        JOIN turns ON turns.key = members.turn
        GROUP BY sessions.key ORDER BY started, sessions.key
        """,
        selection.parameters,
    )
    return [
        Session(
            *(row["key"], row["agent"], row["id"], row["label"], row["folder"]),
            date=utc_day(row["started"]),
            turns=row["turns"],
            skipped=None
            if row["selected"]
            else _why_skipped(row, config, selection, excluded, unreadable),
        )
        for row in rows
    ]


def skipped_by_reason(sessions: list[Session]) -> Counter[str]:
    return Counter(session.skipped for session in sessions if session.skipped)


def unresolved_problem(sessions: list[Session]) -> list[Problem]:
    lost = [session for session in sessions if session.skipped == _UNRESOLVED]
    if not lost:
        return []
    folders = sorted({session.folder or "(none recorded)" for session in lost})
    named = ", ".join(folders[:3]) + (f" and {len(folders) - 3} more" if len(folders) > 3 else "")
    return [
        Problem(
            "folder_not_found",
            f"Skipping {counted(len(lost), 'session')} whose folder was gone before its project "
            f"could be identified: {named}.",
            "Bring the folder back, or take them in with `metadocs config projects all`.",
        )
    ]


def find_session(sessions: list[Session], typed: str) -> Session:
    """By its id, its end, or its start, which is what a receipt shows."""
    found = [session for session in sessions if session.id == typed] or [
        session
        for session in sessions
        if session.id.startswith(typed) or session.id.endswith(typed)
    ]
    if not found:
        raise Failure(
            "unknown_session",
            f"No indexed session has the id {typed}.",
            "Run `metadocs index`, then `metadocs sessions` to list them.",
        )
    if len(found) > 1:
        raise Failure(
            "ambiguous_id", f"{len(found)} sessions match {typed}.", "Give more of the id."
        )
    return found[0]


def receipt_name(session_id: str) -> str:
    """The start of an id, as a receipt shows it. Ids that open with a word or a date need more."""
    plain = re.sub(r"[^A-Za-z0-9_-]", "", session_id)
    return plain[:8] if re.match(r"[0-9a-f]{8}-", plain) else plain[:16]


def receipt_source(db: Database, session: int) -> tuple[str, str]:
    """The agent and the short name by which a receipt knows a session."""
    agent, session_id = db.rows("SELECT agent, id FROM sessions WHERE key = ?", [session])[0]
    return agent, receipt_name(session_id)


def sessions_named(db: Database, agent: str | None, name: str | None) -> list[int]:
    """Two sessions can share the short name that a receipt has."""
    rows = db.rows("SELECT key, id FROM sessions WHERE agent = ?", [agent])
    return [key for key, session_id in rows if receipt_name(session_id) == name]


def sessions_by_source(db: Database) -> dict[str, int]:
    return dict(map(tuple, db.rows("SELECT source, count(*) FROM sessions GROUP BY 1")))


def dialogue_of(db: Database, session: int) -> list[tuple[str, str]]:
    rows = db.rows(
        "SELECT role, text FROM members JOIN turns ON key = members.turn "
        "JOIN texts ON texts.turn = key WHERE members.session = ? ORDER BY position",
        [session],
    )
    return [(role, text) for role, text in rows]


def _why_skipped(
    row: sqlite3.Row, config: Config, selection: Selection, excluded: set[str], unreadable: set[str]
) -> str:
    chosen = row["project"] in selection.projects
    reasons = {
        "purged": row["purged"],
        "source turned off": row["source"] not in selection.sources,
        "excluded": row["excluded"] or row["project"] in excluded,
        "a call made by metadocs": not (row["by_person"] or row["by_script"]),
        "headless (unattended)": not (row["by_person"] or config.include_headless),
        "no human text": not row["has_prompt"],
        "said during a pause": chosen and row["paused"],
        f"before {config.since}": chosen,
        "folder cannot be read": row["project"] in unreadable,
        "project not chosen": config.projects != ("git",),
        _UNRESOLVED: row["kind"] == "missing",
    }
    return next((reason for reason, holds in reasons.items() if holds), "not a git checkout")
