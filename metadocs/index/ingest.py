"""Storing one reading of a transcript: each turn once, redacted, and in order."""

import re
import sqlite3
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import groupby, islice
from operator import itemgetter

from metadocs.base.database import Database
from metadocs.base.markers import FIRST_LINE
from metadocs.base.text import digest, visible
from metadocs.config import Config
from metadocs.index import backlog
from metadocs.index.alignment import reuse_known_ids
from metadocs.index.copies import HashedMessage, Newcomer, find_originals
from metadocs.index.membership import place_in_order, withdraw
from metadocs.index.privacy import ExcludedFolders, cleaned, is_excluded
from metadocs.index.turn_ids import add_ids, known_turns, means_another, text_hash
from metadocs.index.work_ingest import WorkIngest
from metadocs.projects.registry import Registry
from metadocs.scanner import Scanner
from metadocs.sources import Exchange, Message, Reading, Source
from metadocs.sources.fields import is_random

_LONGEST_PATH = 4096

_Known = dict[str, sqlite3.Row]


@dataclass(frozen=True)
class _Place:
    agent: str
    session: int
    project: str
    author: str
    folder: str
    # Whether its text is kept. An unattended turn can be megabytes of another tool's prompt.
    wanted: bool
    copied: bool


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
        session_id, session = self._find_session(agent, reading)
        if session and source.second_hand and session["source"] != source.agent:
            return
        purged_until = self._reconcile(session, source, reading) if session else 0
        if not reading.exchanges:
            return
        if session:
            key, project = session["key"], session["project"]
            if self._registry.is_unresolved(project):
                project = self._settle_project(key, project, reading.exchanges[0])
        else:
            key, project = self._add_session(agent, session_id, source, reading)
        known = self._known(agent, reading.exchanges)
        said = [
            HashedMessage(message, text_hash(message.role, message.text), exchange.copied)
            for exchange in reading.exchanges
            for message in exchange.messages
        ]
        newcomer = Newcomer(key, agent, project, source.marks_copies, not reading.partial)
        originals = find_originals(self._db, newcomer, said, known)
        add_ids(self._db, agent, originals)
        known |= known_turns(self._db, agent, originals)
        places = self._places(newcomer, session, reading.exchanges)
        # What a better reader finds in a purged stretch of the session is purged too.
        for number in range(_purged_exchanges(reading.exchanges, known, purged_until)):
            places[number] = replace(places[number], author="purged", wanted=False)
        order = self._store_turns(places, reading.exchanges, known)
        self._store_hashes(key, order, said, known)
        has_prompt = any(one.ordered or one.messages[0].role == "user" for one in reading.exchanges)
        if has_prompt and not (session and session["has_prompt"]):
            self._db.execute("UPDATE sessions SET has_prompt = 1 WHERE key = ?", [key])
        place_in_order(self._db, key, list(dict.fromkeys(order)), is_new=not session)
        keys = iter(order)
        for exchange, place in zip(reading.exchanges, places, strict=True):
            turns = list(islice(keys, len(exchange.messages)))
            if place.wanted:
                self._work.store(key, place.project, exchange, turns)

    def _find_session(self, agent: str, reading: Reading) -> tuple[str, sqlite3.Row | None]:
        """An id that is only a date or a file's name can come again in another project."""
        query = "SELECT * FROM sessions WHERE id = ? AND agent = ?"
        session_id = visible(reading.session_id)
        session = self._db.row(query, [session_id, agent])
        if not session or not reading.exchanges or is_random(session_id):
            return session_id, session
        first = reading.exchanges[0]
        if (folder := self._clean_folder(first.folder)) == session["folder"]:
            return session_id, session
        other_id = f"{session_id}-{digest(folder)[:6]}"
        if other := self._db.row(query, [other_id, agent]):
            return other_id, other
        project = self._registry.resolve(visible(first.folder), first.remote)
        projects = {project, session["project"]}
        if (
            reading.partial
            or len(projects) == 1
            or any(map(self._registry.is_unresolved, projects))
        ):
            return session_id, session
        known = self._known(agent, reading.exchanges).values()
        moved = any(turn["session"] == session["key"] for turn in known)
        return (session_id, session) if moved else (other_id, None)

    def _known(self, agent: str, exchanges: list[Exchange]) -> _Known:
        """The stored turns, by id. An exchange whose ids mean other turns is given its own."""
        uids = (message.uid for exchange in exchanges for message in exchange.messages)
        known = known_turns(self._db, agent, uids)
        renamed = []
        for exchange in exchanges if known else []:
            folder, first = self._clean_folder(exchange.folder), exchange.messages[0]
            doubtful = (one for one in exchange.messages if not is_random(one.uid))
            if any(
                one.uid in known and means_another(known[one.uid], one, folder) for one in doubtful
            ):
                mark = digest(folder, first.text)[:8]
                for message in exchange.messages:
                    known.pop(message.uid, None)
                    message.uid += f"@{mark}"
                    renamed.append(message.uid)
        return known | known_turns(self._db, agent, renamed)

    def _reconcile(self, session: sqlite3.Row, source: Source, reading: Reading) -> float:
        """Returns the time of the last purged turn that the session thereby loses."""
        key, agent = session["key"], session["agent"]
        # The layout is NULL once the session has been read from more than one kind of store.
        several = session["layout"] != reading.layout
        if several and reading.exchanges:
            self._db.execute(
                "UPDATE sessions SET layout = NULL, source = ? WHERE key = ?", [source.agent, key]
            )
        if (several or reading.layout) and not reading.partial:
            reuse_known_ids(self._db, agent, key, reading.exchanges, self._clean, several)
        kept = {message.uid for exchange in reading.exchanges for message in exchange.messages}
        purged_until = 0.0
        for turn in known_turns(self._db, agent, set(reading.withdrawn) - kept).values():
            if withdraw(self._db, key, turn["key"]) and turn["author"] == "purged":
                purged_until = max(purged_until, turn["time"])
        return purged_until

    def _places(
        self, session: Newcomer, stored: sqlite3.Row | None, exchanges: list[Exchange]
    ) -> list[_Place]:
        places: list[_Place] = []
        for _, alike in groupby(exchanges, _circumstances):
            first, *rest = alike
            # The same folder may hold another repository by now.
            stayed = stored and self._clean_folder(first.folder) == stored["folder"]
            project = session.project if stayed else self._project_of(first, session.project)
            places += [self._place(session.agent, session.key, project, first)] * (1 + len(rest))
        return places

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
        return _Place(agent, session, project, author, folder, wanted, exchange.copied)

    def _project_of(self, exchange: Exchange, session_project: str) -> str:
        """A turn stays with its session, unless the work has moved to another repository."""
        project = self._registry.resolve(visible(exchange.folder), exchange.remote)
        moved = project != session_project and self._registry.may_be_checkout(project)
        return project if moved else session_project

    def _store_turns(
        self, places: list[_Place], exchanges: list[Exchange], known: _Known
    ) -> list[int]:
        """Each message's key."""
        keys = {uid: turn["key"] for uid, turn in known.items()}
        for place, alike in groupby(zip(places, exchanges, strict=True), itemgetter(0)):
            new: dict[str, Message] = {}
            for message in (one for _, exchange in alike for one in exchange.messages):
                if turn := known.get(message.uid):
                    self._revisit_turn(turn, place, message)
                elif message.uid not in keys:
                    new.setdefault(message.uid, message)
            keys.update(zip(new, self._add_turns(place, list(new.values())), strict=True))
        return [keys[message.uid] for exchange in exchanges for message in exchange.messages]

    def _store_hashes(
        self, session: int, keys: list[int], said: list[HashedMessage], known: _Known
    ) -> None:
        rows = []
        for key, (message, hashed, copied) in zip(keys, said, strict=True):
            turn = known.get(message.uid)
            if not turn or (turn["session"] == session and (copied or turn["hash"] != hashed)):
                rows.append((key, hashed, copied))
        self._db.many("REPLACE INTO turn_hashes VALUES (?, ?, ?)", rows)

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
        is_mine = known["session"] == place.session
        # An import knows less than its original: not who was there.
        if "purged" in (known["author"], place.author) or (
            place.copied and known["session"] and not is_mine
        ):
            return
        claims = known["author"] == "script" and place.author == "person"
        disowns = is_mine and known["author"] == "person" and place.author == "script"
        if known["session"] is None or claims or disowns:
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

    def _clean(self, text: str) -> str:
        ready = self._already_clean.get(text)
        return cleaned(text, self._scanner) if ready is None else ready


def _within_reason(folder: str) -> str:
    """No real path is so long, and looking at each of its parents would take hours."""
    return folder if len(folder) <= _LONGEST_PATH else folder[:1024].rpartition("/")[0]


def _purged_exchanges(exchanges: list[Exchange], known: _Known, purged_until: float) -> int:
    """How many there are, up to the last that was purged."""
    for number in range(len(exchanges), 0, -1):
        messages = exchanges[number - 1].messages
        authors = (known[one.uid]["author"] for one in messages if one.uid in known)
        if "purged" in authors or messages[0].time <= purged_until:
            return number
    return 0


def _circumstances(exchange: Exchange) -> tuple[str, str, str, bool]:
    """All that an exchange's place depends on."""
    return exchange.folder, exchange.remote, _author_of(exchange), exchange.copied


def _author_of(exchange: Exchange) -> str:
    if exchange.messages[0].text.startswith(FIRST_LINE):
        return "metadocs"
    return "person" if exchange.attended else "script"
