"""Applying new rules about a program's text to the stored turns, whose transcripts may be gone."""

from metadocs.base.database import Database
from metadocs.index.backlog import replace_text
from metadocs.index.membership import withdraw
from metadocs.index.turn_ids import text_hash
from metadocs.sources.harness_text import RULES_VERSION, Said, classify_text, without_directives

_PAGE = """
    SELECT key, role, source_chars, text FROM texts JOIN turns ON key = turn
    WHERE turn > ? ORDER BY turn LIMIT 500
"""
_FOLLOWING = """
    SELECT key, role FROM members JOIN turns ON key = turn
    WHERE members.session = ? AND position > ? ORDER BY position
"""


def reclassify_if_rules_changed(db: Database) -> None:
    """Nothing becomes pending by this."""
    with db.once_for("harness", str(RULES_VERSION)) as due:
        after = -1
        while due and (page := db.rows(_PAGE, [after])):
            for row in page:
                _reclassify(db, *row)
            after = page[-1]["key"]


def _reclassify(db: Database, turn: int, role: str, source_chars: int, text: str) -> None:
    said = classify_text(text) if role == "user" else Said("prompt", without_directives(text))
    if not said.text:
        places = db.rows("SELECT session, position FROM members WHERE turn = ?", [turn])
        for session, position in places:
            if said.kind == "scheduled":
                _mark_answers_unattended(db, session, position)
            withdraw(db, session, turn)
        return
    if said.text != text.strip():
        replace_text(db, turn, text, said.text)
        shorter = source_chars - len(text) + len(said.text)
        db.execute("UPDATE turns SET source_chars = ? WHERE key = ?", [shorter, turn])
        db.execute("DELETE FROM turn_hashes WHERE turn = ?", [turn])
    # Redacted text does not have the hash of what was read.
    if source_chars == len(text):
        hashed = text_hash(role, said.text)
        db.execute("INSERT OR IGNORE INTO turn_hashes VALUES (?, ?, 0)", [turn, hashed])


def _mark_answers_unattended(db: Database, session: int, position: int) -> None:
    for turn, role in db.execute(_FOLLOWING, [session, position]):
        if role == "user":
            break
        db.execute("UPDATE turns SET author = 'script' WHERE key = ? AND author = 'person'", [turn])
