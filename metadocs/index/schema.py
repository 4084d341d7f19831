"""The index's tables. A released step never changes: add one to the end of SCHEMA."""

from metadocs.base.database import Database
from metadocs.base.paths import Paths
from metadocs.index.turn_ids import TURN_IDS_STEP
from metadocs.index.words import WORDS_STEP

_FIRST = """
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE projects (
    id TEXT PRIMARY KEY,
    label TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL CHECK (kind IN ('git', 'folder', 'missing'))
);
CREATE TABLE aliases (alias TEXT NOT NULL, project TEXT NOT NULL, PRIMARY KEY (alias, project));
CREATE INDEX aliases_by_project ON aliases (project);
CREATE TABLE folders (path TEXT PRIMARY KEY, project TEXT NOT NULL);
CREATE TABLE files (
    path BLOB PRIMARY KEY,
    source TEXT NOT NULL,
    stamp TEXT NOT NULL,
    cursor TEXT NOT NULL,
    settles_at REAL,
    problems TEXT
);
CREATE TABLE sessions (
    key INTEGER PRIMARY KEY,
    agent TEXT NOT NULL,
    id TEXT NOT NULL,
    project TEXT NOT NULL,
    folder TEXT NOT NULL,
    source TEXT NOT NULL,
    layout TEXT,
    has_prompt INTEGER NOT NULL DEFAULT 0,
    UNIQUE (id, agent)
);
CREATE TABLE turns (
    key INTEGER PRIMARY KEY,
    agent TEXT NOT NULL,
    uid TEXT NOT NULL,
    session INTEGER,
    first_session INTEGER NOT NULL,
    project TEXT NOT NULL,
    folder TEXT NOT NULL,
    redone INTEGER NOT NULL DEFAULT 0,
    role TEXT NOT NULL,
    time REAL NOT NULL,
    author TEXT NOT NULL CHECK (author IN ('person', 'script', 'metadocs', 'purged')),
    source_chars INTEGER NOT NULL,
    UNIQUE (uid, agent)
);
CREATE TABLE texts (turn INTEGER PRIMARY KEY, text TEXT NOT NULL);
CREATE TABLE members (
    session INTEGER NOT NULL,
    turn INTEGER NOT NULL,
    position INTEGER NOT NULL,
    PRIMARY KEY (turn, session)
) WITHOUT ROWID;
CREATE INDEX members_in_order ON members (session, position);
CREATE TABLE backlog (
    track TEXT NOT NULL,
    turn INTEGER NOT NULL,
    start INTEGER NOT NULL,
    stop INTEGER NOT NULL,
    batch INTEGER,
    PRIMARY KEY (track, turn, start)
) WITHOUT ROWID;
CREATE INDEX backlog_by_batch ON backlog (batch) WHERE batch IS NOT NULL;
CREATE TABLE batches (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    state TEXT NOT NULL CHECK (state IN ('open', 'answered', 'parked')),
    complaint TEXT NOT NULL DEFAULT '',
    reason TEXT NOT NULL DEFAULT '',
    strikes INTEGER NOT NULL DEFAULT 0,
    reply TEXT
);
CREATE TABLE pauses (start REAL NOT NULL, stop REAL);
CREATE TABLE calls (
    time REAL NOT NULL,
    engine TEXT NOT NULL,
    input_tokens INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL,
    cost_usd REAL NOT NULL,
    estimated INTEGER NOT NULL
);
CREATE TABLE runs (
    key INTEGER PRIMARY KEY,
    started REAL NOT NULL,
    finished REAL,
    scheduled INTEGER NOT NULL,
    counts TEXT NOT NULL DEFAULT '{}',
    failures TEXT NOT NULL DEFAULT '[]',
    warnings TEXT NOT NULL DEFAULT '[]'
)
"""

# `done` is a Work as JSON, and `turn` is the last of its exchange.
_WORK = "CREATE TABLE work (turn INTEGER PRIMARY KEY, started REAL NOT NULL, done TEXT NOT NULL)"

SCHEMA = (_FIRST, _WORK, WORDS_STEP, TURN_IDS_STEP)


def open_index(paths: Paths) -> Database:
    return Database(
        paths.index_file,
        SCHEMA,
        if_damaged="A new index is then built from the transcripts that still exist, and they "
        "are distilled again. The memory repo keeps its entries and gains no twins.",
    )
