"""Storing one reading of a transcript: each turn once, redacted, and in order."""

import re
import sqlite3
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby, islice

from metadocs.base.database import Database
from metadocs.base.markers import FIRST_LINE
from metadocs.base.text import visible
from metadocs.config import Config
from metadocs.index import backlog
from metadocs.index.alignment import reuse_known_ids
from metadocs.index.privacy import ExcludedFolders, cleaned, is_excluded
from metadocs.index.work_ingest import WorkIngest
from metadocs.projects.registry import Registry
from metadocs.scanner import Scanner
from metadocs.sources import Exchange, Message, Reading, Source

# New turns are stored in bulk, within the limit on a statement's parameters.
_TURNS_AT_ONCE = 500
_LONGEST_PATH = 4096


@dataclass(frozen=True)
class _Place:
    agent: str
    session: int
    project: str
    author: str
    folder: str
    # Whether its text is kept. An unattended turn can be megabytes of another tool's prompt.
    wanted: bool


class Ingest:
    def __init__(self, db: Database, registry: Registry, scanner: Scanner, config: Config) -> None:
        self._db = db
        self._registry = registry
        self._scanner = scanner
        self._authors = ("person", "script") if config.include_headless else ("person",)
        self._config = config
        self._excluded = ExcludedFolders(config.excluded_folders)
        self._already_clean: Mapping[str, str] = {}
        self._clean_folder = lru_cache(maxsize=256)(self._clean)
        self._work = WorkIngest(db, scanner, config)
        self.new_turns = 0

    def store(
        self, source: Source, reading: Reading, already_clean: Mapping[str, str] | None = None
    ) -> None:
        """`already_clean` has what `cleaned` gives for any of its texts."""
        self._already_clean = already_clean or {}
        for exchange in reading.exchanges:
            exchange.folder = _within_reason(exchange.folder)
        agent = re.sub(r"[^a-z0-9_-]+", "-", reading.agent.lower())[:32] or source.agent
        session_id = visible(reading.session_id)
        session = self._db.row(
            "SELECT * FROM sessions WHERE id = ? AND agent = ?", [session_id, agent]
        )
        if session and source.second_hand and session["source"] != source.agent:
            return
        if session:
            self._reconcile(session, source, reading)
        if not reading.exchanges:
            return
        if session:
            key, project = session["key"], session["project"]
            if self._registry.is_unresolved(project):
                project = self._settle_project(key, project, reading.exchanges[0])
        else:
            key, project = self._add_session(agent, session_id, source, reading)
        order: list[int] = []
        places: list[_Place] = []
        for _, alike in groupby(reading.exchanges, _circumstances):
            first, *_ = exchanges = list(alike)
            # The same folder may hold another repository by now.
            stayed = session and self._clean_folder(first.folder) == session["folder"]
            belongs_to = project if stayed else self._project_of(first, project)
            place = self._place(agent, key, belongs_to, first)
            order += self._store_turns(place, [said for one in exchanges for said in one.messages])
            places += [place] * len(exchanges)
        has_prompt = any(exchange.messages[0].role == "user" for exchange in reading.exchanges)
        if has_prompt and not (session and session["has_prompt"]):
            self._db.execute("UPDATE sessions SET has_prompt = 1 WHERE key = ?", [key])
        self._place_in_order(key, list(dict.fromkeys(order)), is_new=not session)
        keys = iter(order)
        for exchange, place in zip(reading.exchanges, places, strict=True):
            turns = list(islice(keys, len(exchange.messages)))
            if place.wanted:
                self._work.store(key, place.project, exchange, turns)

    def _reconcile(self, session: sqlite3.Row, source: Source, reading: Reading) -> None:
        key = session["key"]
        for uid in reading.withdrawn:
            self._withdraw(session["agent"], key, uid)
        # The layout is NULL once the session has been read from more than one kind of store.
        several = session["layout"] != reading.layout
        if several and reading.exchanges:
            self._db.execute(
                "UPDATE sessions SET layout = NULL, source = ? WHERE key = ?", [source.agent, key]
            )
        if several or reading.layout:
            reuse_known_ids(self._db, key, reading.exchanges, self._clean, several)

    def _add_session(
        self, agent: str, session_id: str, source: Source, reading: Reading
    ) -> tuple[int, str]:
        first = reading.exchanges[0]
        project = self._registry.resolve(visible(first.folder), first.remote)
        folder = self._clean_folder(first.folder)
        key = self._db.insert(
            "INSERT INTO sessions (agent, id, project, folder, source, layout) "
            "VALUES (?, ?, ?, ?, ?, ?)",
            [agent, session_id, project, folder, source.agent, reading.layout],
        )
        return key, project

    def _settle_project(self, session: int, unresolved: str, exchange: Exchange) -> str:
        """Another store of the session may know the folder that the first one did not."""
        project = self._registry.resolve(visible(exchange.folder), exchange.remote)
        if self._registry.is_unresolved(project):
            return unresolved
        folder = self._clean_folder(exchange.folder)
        self._db.execute(
            "UPDATE sessions SET project = ?, folder = ? WHERE key = ?", [project, folder, session]
        )
        self._db.execute(
            "UPDATE turns SET project = ?, folder = ? WHERE session = ? AND project = ?",
            [project, folder, session, unresolved],
        )
        return project

    def _place(self, agent: str, session: int, project: str, exchange: Exchange) -> _Place:
        author, folder = _author_of(exchange), self._clean_folder(exchange.folder)
        wanted = author in self._authors and not self._excluded.covers(exchange.folder)
        if wanted and self._config.excluded_projects:
            wanted = not is_excluded(self._registry.with_id(project), self._config)
        return _Place(agent, session, project, author, folder, wanted)

    def _project_of(self, exchange: Exchange, session_project: str) -> str:
        """A turn stays with its session, unless the work has moved to another repository."""
        project = self._registry.resolve(visible(exchange.folder), exchange.remote)
        moved = project != session_project and self._registry.may_be_checkout(project)
        return project if moved else session_project

    def _store_turns(self, place: _Place, messages: list[Message]) -> list[int]:
        """Each message's key."""
        keys: list[int] = []
        for first in range(0, len(messages), _TURNS_AT_ONCE):
            some = messages[first : first + _TURNS_AT_ONCE]
            uids = [message.uid for message in some]
            query = (
                "SELECT key, session, author, source_chars FROM turns "
                f"WHERE agent = ? AND uid IN ({', '.join('?' * len(uids))})"
            )
            known = self._db.row(query, [place.agent, *uids])
            if not known and len(set(uids)) == len(uids):
                keys += self._add_turns(place, some)
            elif known and len(some) == 1:
                self._revisit_turn(known, place, some[0])
                keys.append(known["key"])
            else:
                keys += [key for message in some for key in self._store_turns(place, [message])]
        return keys

    def _add_turns(self, place: _Place, messages: list[Message]) -> range:
        last = self._db.value("SELECT coalesce(max(key), 0) FROM turns")
        keys = range(last + 1, last + 1 + len(messages))
        numbered = list(zip(keys, messages, strict=True))
        common = (place.agent, place.session, place.project, place.folder, place.author)
        self._db.many(
            "INSERT INTO turns (agent, session, first_session, project, folder, author, "
            "key, uid, role, time, source_chars) "
            "VALUES (?1, ?2, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10)",
            [
                (*common, key, said.uid, said.role, said.time, place.wanted * len(said.text))
                for key, said in numbered
            ],
        )
        if place.wanted:
            texts = [(key, text) for key, said in numbered if (text := self._clean(said.text))]
            self._db.many("REPLACE INTO texts VALUES (?, ?)", texts)
            backlog.enqueue(self._db, [(key, 0, len(text)) for key, text in texts])
            self.new_turns += len(texts)
        return keys

    def _revisit_turn(self, known: sqlite3.Row, place: _Place, message: Message) -> None:
        key = known["key"]
        if known["author"] == "purged":
            return
        claims = known["author"] == "script" and place.author == "person"
        if known["session"] is None or claims:
            self._db.execute(
                "UPDATE turns SET session = ?, author = ? WHERE key = ?",
                [place.session, place.author, key],
            )
        if not place.wanted or len(message.text) < known["source_chars"]:
            return
        stored = self._db.value("SELECT text FROM texts WHERE turn = ?", [key]) or ""
        if len(message.text) > known["source_chars"]:
            self._store_text(key, stored, message)
            self._db.execute(
                "UPDATE turns SET source_chars = ? WHERE key = ?", [len(message.text), key]
            )
        elif "[REDACTED:" in stored:
            # A false alarm is undone once the value is allowed or the pattern is removed.
            backlog.replace_text(self._db, key, stored, self._clean(message.text))

    def _store_text(self, key: int, stored: str, message: Message) -> None:
        """Store a turn's text, or its continuation. A turn that was reworded is not new again."""
        text = self._clean(message.text)
        if len(text) > len(stored) and text.startswith(stored):
            self._db.execute("REPLACE INTO texts VALUES (?, ?)", [key, text])
            backlog.enqueue(self._db, [(key, len(stored), len(text))])
            self.new_turns += not stored

    def _withdraw(self, agent: str, session: int, uid: str) -> None:
        turn = self._db.value("SELECT key FROM turns WHERE uid = ? AND agent = ?", [uid, agent])
        if turn is not None:
            self._db.execute("DELETE FROM members WHERE turn = ? AND session = ?", [turn, session])
            # A fork that still holds the turn takes it over. With no session it is not pending.
            self._db.execute(
                "UPDATE turns SET session = (SELECT min(session) FROM members WHERE turn = ?1) "
                "WHERE key = ?1 AND session = ?2",
                [turn, session],
            )

    def _place_in_order(self, session: int, order: list[int], is_new: bool) -> None:
        query = "SELECT position FROM members WHERE turn = ? AND session = ?"
        follows = -1
        if not is_new:
            # A turn can belong before stored ones, as when a broken line has been mended.
            positions = [self._db.value(query, [turn, session]) for turn in order]
            if None not in positions:
                return
            if any(position is not None for position in positions[positions.index(None) :]):
                order = self._merged_order(session, order)
            else:
                order = order[positions.index(None) :]
                follows = self._db.value(
                    "SELECT coalesce(max(position), -1) FROM members WHERE session = ?", [session]
                )
        self._db.many(
            "REPLACE INTO members VALUES (?, ?, ?)",
            [(session, turn, place) for place, turn in enumerate(order, start=follows + 1)],
        )

    def _merged_order(self, session: int, order: list[int]) -> list[int]:
        """The stored order, with each new turn put before the stored one that it precedes."""
        query = "SELECT turn FROM members WHERE session = ? ORDER BY position"
        before: dict[int, list[int]] = {row[0]: [] for row in self._db.rows(query, [session])}
        waiting: list[int] = []
        for turn in order:
            if turn in before:
                before[turn], waiting = waiting, []
            else:
                waiting.append(turn)
        return [turn for stored, new in before.items() for turn in (*new, stored)] + waiting

    def _clean(self, text: str) -> str:
        ready = self._already_clean.get(text)
        return cleaned(text, self._scanner) if ready is None else ready


def _within_reason(folder: str) -> str:
    """No real path is so long, and looking at each of its parents would take hours."""
    return folder if len(folder) <= _LONGEST_PATH else folder[:1024].rpartition("/")[0]


def _circumstances(exchange: Exchange) -> tuple[str, str, str]:
    """All that an exchange's place depends on."""
    return exchange.folder, exchange.remote, _author_of(exchange)


def _author_of(exchange: Exchange) -> str:
    if exchange.messages[0].text.startswith(FIRST_LINE):
        return "metadocs"
    return "person" if exchange.attended else "script"
