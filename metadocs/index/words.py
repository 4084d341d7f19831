"""The full-text index of the dialogue. A search fills it, so that indexing does not pay for it."""

import re

from metadocs.base.database import Database
from metadocs.base.language import UNSPACED

TOKENIZER = "porter unicode61 remove_diacritics 2"
# Stored text has no control characters, so this one can be taken out again.
SPACER = "\x03"
_TURNS_PER_TRANSACTION = 2_000

# A step of the index's schema. FTS5 keeps the words of a deleted row in its pages, so whatever
# erases or redacts a text empties the whole table. A turn that only grows leaves an unused row.
# The statements of a trigger share a line, since a step is split at each `;` that ends one.
WORDS_STEP = """
CREATE VIRTUAL TABLE words USING fts5 (
    text, content = '', tokenize = 'porter unicode61 remove_diacritics 2'
);
CREATE TABLE word_rows (key INTEGER PRIMARY KEY AUTOINCREMENT, turn INTEGER NOT NULL UNIQUE);
CREATE TRIGGER text_grew AFTER INSERT ON texts BEGIN
    DELETE FROM word_rows WHERE turn = new.turn; END;
CREATE TRIGGER text_redacted AFTER UPDATE ON texts BEGIN
    INSERT INTO words (words) VALUES ('delete-all'); DELETE FROM word_rows; END;
CREATE TRIGGER text_erased AFTER DELETE ON texts BEGIN
    INSERT INTO words (words) VALUES ('delete-all'); DELETE FROM word_rows; END
"""

_MISSING = (
    "SELECT turn, text FROM texts WHERE turn > ? AND turn NOT IN (SELECT turn FROM word_rows) "
    f"ORDER BY turn LIMIT {_TURNS_PER_TRANSACTION}"
)


def spaced(text: str) -> str:
    """Each character of an unspaced script is a token, so that any run of them is a phrase."""
    return text if text.isascii() else re.sub(f"[{UNSPACED}]", rf"{SPACER}\g<0>{SPACER}", text)


def fill(db: Database) -> None:
    """With nothing new it writes nothing, and so waits for no run."""
    after = -1
    while waiting := db.row(f"SELECT turn FROM ({_MISSING}) LIMIT 1", [after]):
        after = waiting["turn"] - 1
        # Read again under the lock, or a purge could come between reading and writing.
        with db.transaction():
            for turn, text in db.rows(_MISSING, [after]):
                key = db.insert("INSERT INTO word_rows (turn) VALUES (?)", [turn])
                db.execute("INSERT INTO words (rowid, text) VALUES (?, ?)", [key, spaced(text)])
                after = turn
