"""Changing what a restored state folder says that was true of the old machine only."""

import os

from metadocs.backup.homes import HomeChange
from metadocs.base.paths import Paths
from metadocs.index.schema import open_index
from metadocs.me_md.offering import follow_stores
from metadocs.writing.pauses import forget_uptimes


def fit_state(paths: Paths, change: HomeChange) -> None:
    _fit_index(paths, change)
    forget_uptimes(paths)
    follow_stores(paths, change.moved)


def _fit_index(paths: Paths, change: HomeChange) -> None:
    """Turns are known by their ids, so none is new again wherever its transcript now is."""
    with open_index(paths) as db, db.transaction():
        # Where to read on in files of the old machine, and a run that was under way there.
        db.execute("DELETE FROM files")
        db.execute("DELETE FROM runs WHERE finished IS NULL")
        # The old paths stay as well, since the old transcripts name them.
        for alias, project in db.rows("SELECT alias, project FROM aliases ORDER BY rowid"):
            kind, _, path = str(alias).partition(":")
            if kind in ("path", "local-remote") and (moved := change.moved(path)) != path:
                row = [f"{kind}:{os.path.realpath(moved)}", project]
                db.execute("INSERT OR IGNORE INTO aliases VALUES (?, ?)", row)
        folders = db.rows("SELECT path, project FROM folders")
        rows = [(change.moved(str(path)), project) for path, project in folders]
        db.many("INSERT OR IGNORE INTO folders VALUES (?, ?)", rows)
