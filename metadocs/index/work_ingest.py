"""Storing the work that a reader saw: inside the checkout, redacted, and then cut to size."""

import json
import os
from dataclasses import replace
from functools import lru_cache

import msgspec

from metadocs.base.database import Database
from metadocs.base.text import digest, one_line, shorten, valid_unicode
from metadocs.base.work import FailedCommand, MadeCommit, Work
from metadocs.config import Config
from metadocs.index.checkout_paths import CheckoutPaths
from metadocs.index.privacy import ExcludedFolders, cleaned
from metadocs.index.work import DECODER
from metadocs.scanner import Scanner
from metadocs.sources import Exchange
from metadocs.sources.private import has_private
from metadocs.sources.work.recorder import BETWEEN_STEPS, SeenWork

# For one exchange.
MOST_FILES = 30
MOST_COMMITS = 10
MOST_FAILURES = 5
MOST_ERROR_LINES = 5
LONGEST_LINE = 200
_MOST_STEPS = 4
_LONGEST_STEP = 120


class WorkIngest:
    def __init__(self, db: Database, scanner: Scanner, config: Config) -> None:
        self._db = db
        self._scanner = scanner
        self._wanted = config.index_work
        self._excluded = ExcludedFolders(config.excluded_folders)
        self._clean = lru_cache(maxsize=4096)(self._cleaned)
        self._paths = lru_cache(maxsize=64)(self._checkout_paths)

    def store(self, session: int, project: str, exchange: Exchange, turns: list[int]) -> None:
        """`turns` are the exchange's, and are in their places in the session."""
        seen = exchange.work
        if not self._wanted or not (_has_any(seen) or self._passes_may_matter(session, seen)):
            return
        keys = json.dumps(turns)
        mine = "IN (SELECT value FROM json_each(?))"
        rows = self._db.rows(f"SELECT author, session FROM turns WHERE key {mine}", [keys])
        if any(row["author"] == "purged" for row in rows):
            return
        # A fork's copy of an exchange lacks what its subagents did.
        is_copy = all(row["session"] != session for row in rows)
        if is_copy and self._db.value(f"SELECT 1 FROM work WHERE turn {mine}", [keys]):
            return
        # An exchange can go on after its answer, and then has another last turn.
        self._db.execute(f"DELETE FROM work WHERE turn {mine}", [keys])
        # What the person marked as private may come back in any command, path or error.
        if any(has_private(said.text) for said in exchange.messages):
            return
        work = self._bounded(self._inside(seen, self._paths(project, exchange.folder)))
        work = replace(work, now_passing=self._now_passing(session, turns[-1], seen))
        if _has_any(work):
            started = min(said.time for said in exchange.messages)
            self._db.execute(
                "INSERT INTO work VALUES (?, ?, ?)", [turns[-1], started, _encoded(work)]
            )

    def apply_rules_if_changed(self) -> None:
        """To what is stored, since its transcripts may be gone."""
        rules = digest(self._scanner.fingerprint, repr((self._wanted, self._excluded.prefixes)))
        with self._db.once_for("work", rules) as due:
            if due and not self._wanted:
                self._db.execute("DELETE FROM work")
            elif due:
                for (turn,) in self._db.rows("SELECT turn FROM work"):
                    self._apply_rules(turn)

    def _apply_rules(self, turn: int) -> None:
        [(done, project, folder)] = self._db.rows(
            "SELECT done, project, folder FROM work JOIN turns ON key = turn WHERE turn = ?", [turn]
        )
        work = DECODER.decode(done)
        work = self._bounded(self._without_excluded(work, self._paths(project, folder).top))
        if _has_any(work):
            self._db.execute("UPDATE work SET done = ? WHERE turn = ?", [_encoded(work), turn])
        else:
            self._db.execute("DELETE FROM work WHERE turn = ?", [turn])

    def _inside(self, seen: SeenWork, paths: CheckoutPaths) -> Work:
        edited = (paths.absolute_file(file) for file in seen.files)
        files = (paths.relative(file) for file in edited if not self._excluded.holds(file))
        folders = {one: paths.absolute_folder(place.folder) for one, place in seen.places.items()}
        here = {
            one for one, at in folders.items() if paths.holds(at) and not self._excluded.holds(at)
        }
        commits = tuple(commit for commit in seen.commits if commit in here)
        branch = (commits and seen.places[commits[-1]].branch) or seen.branch
        failures = tuple(
            replace(one, errors=tuple(line.replace(f"{paths.top}/", "") for line in one.errors))
            for one in seen.failures
            if one.command in here
        )
        work = Work(
            "" if branch == "HEAD" else branch,
            tuple(dict.fromkeys(filter(None, files))),
            commits,
            failures,
        )
        return self._without_excluded(work, paths.top)

    def _without_excluded(self, work: Work, top: str) -> Work:
        """An excluded folder can lie within the checkout, and a command can name one."""
        files = (one for one in work.files if not self._excluded.holds(os.path.join(top, one)))
        failures = (
            one
            for one in work.failures
            if not any(
                self._excluded.are_named_in(text, top) for text in (one.command, *one.errors)
            )
        )
        return replace(work, files=tuple(files), failures=tuple(failures))

    def _bounded(self, work: Work) -> Work:
        # A path that is cut or redacted names no file.
        files = [one for one in work.files if len(one) <= LONGEST_LINE and self._clean(one) == one]
        commits = [
            MadeCommit(one.id, self._line(one.subject)) for one in work.commits[-MOST_COMMITS:]
        ]
        # The first failures are the symptoms, and the last is how things were left.
        failures = work.failures[: MOST_FAILURES - 1] + work.failures[MOST_FAILURES - 1 :][-1:]
        return Work(
            self._line(work.branch),
            tuple(files[:MOST_FILES]),
            tuple(commits),
            tuple(map(self._bounded_failure, failures)),
            tuple(map(self._command, work.now_passing)),
        )

    def _bounded_failure(self, failure: FailedCommand) -> FailedCommand:
        # Together, since a secret's label can be on the line before it.
        lines = self._clean("\n".join(failure.errors)).split("\n")[:MOST_ERROR_LINES]
        errors = tuple(shorten(line, LONGEST_LINE) for line in lines)
        return FailedCommand(self._command(failure.command), errors, failure.passed)

    def _passes_may_matter(self, session: int, seen: SeenWork) -> bool:
        any_work = "SELECT 1 FROM members JOIN work USING (turn) WHERE session = ? LIMIT 1"
        return seen.may_have_passes and bool(self._db.value(any_work, [session]) and seen.passing)

    def _now_passing(self, session: int, turn: int, seen: SeenWork) -> tuple[str, ...]:
        if not seen.may_have_passes:
            return ()
        earlier = self._db.rows(
            "SELECT done FROM members JOIN work USING (turn) WHERE session = ?1 AND position < "
            "(SELECT position FROM members WHERE turn = ?2 AND session = ?1) "
            "AND json_array_length(done, '$.failures') + json_array_length(done, '$.now_passing') "
            "ORDER BY position",
            [session, turn],
        )
        failing: dict[str, bool] = {}
        for (done,) in earlier:
            work = DECODER.decode(done)
            failing |= dict.fromkeys(work.now_passing, False)
            failing |= {one.command: not one.passed for one in work.failures}
        if not any(failing.values()):
            return ()
        steps = set(map(self._command, seen.passing))
        mended = [one for one in failing if failing[one] and steps >= set(one.split(BETWEEN_STEPS))]
        return tuple(mended[-MOST_FAILURES:])

    def _command(self, command: str) -> str:
        steps = one_line(self._clean(command)).split(BETWEEN_STEPS)[-_MOST_STEPS:]
        return BETWEEN_STEPS.join(shorten(step, _LONGEST_STEP) for step in steps)

    def _line(self, text: str) -> str:
        return shorten(one_line(self._clean(text)), LONGEST_LINE)

    def _cleaned(self, text: str) -> str:
        return cleaned(valid_unicode(text), self._scanner)

    def _checkout_paths(self, project: str, folder: str) -> CheckoutPaths:
        return CheckoutPaths(self._db, project, folder)


def _has_any(work: Work) -> bool:
    return bool(work.files or work.commits or work.failures or work.now_passing)


def _encoded(work: Work) -> str:
    return msgspec.json.encode(work).decode()
