"""Redacting stored dialogue again after the secret rules have changed."""

from metadocs.base.database import Database
from metadocs.index.backlog import replace_text
from metadocs.scanner import Scanner

_PAGE = "SELECT turn, text FROM texts WHERE turn > ? ORDER BY turn LIMIT 500"


def scrub_if_rules_changed(db: Database, scanner: Scanner) -> None:
    with db.once_for("scanner", scanner.fingerprint) as due:
        after = -1
        while due and (page := db.rows(_PAGE, [after])):
            for turn, text in page:
                replace_text(db, turn, text, scanner.redact(text))
            after = page[-1]["turn"]
