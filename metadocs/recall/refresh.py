"""Filling the cache from the repos. Only entries that have changed are scanned and indexed.

A refresh in a hurry may leave entries out, but never leaves in one that has gone or changed.
"""

import json
import os
import time
from dataclasses import replace
from typing import NamedTuple

from metadocs import __version__
from metadocs.base import own_code
from metadocs.base.errors import encode_problems
from metadocs.base.paths import Paths
from metadocs.base.stamps import Stamps
from metadocs.base.text import digest, short_hash, valid_unicode
from metadocs.config import Config
from metadocs.entries import layout
from metadocs.entries.entry import Entry
from metadocs.recall.cache import Cache, Hurry
from metadocs.recall.cache_rows import (
    add_entry,
    erase_removed,
    is_standing,
    remove_entries,
    update_entry,
)
from metadocs.recall.checkouts import Checkouts
from metadocs.recall.describe import describe
from metadocs.recall.hit import Hit
from metadocs.scanner import Scanner
from metadocs.store.confirmations import confirmed_in
from metadocs.store.document_cache import DocumentCache
from metadocs.store.memory import Located, Memory
from metadocs.store.repo import Repo
from metadocs.store.trust import is_withheld, ruling_on

# Of each document that bears on the folder, so many new entries are taken however late it is.
_FEWEST_TAKEN = 30
# In a larger cache, erasing the words of a removed entry takes too long for someone in a hurry.
_MOST_ENTRIES_TO_ERASE = 2_000

_PAGE_CACHE_KIB = 32_000
_Hashes = frozenset[bytes]


class _File(NamedTuple):
    repo: Repo
    path: str
    project_id: str | None
    stamp: str
    # The stamp of the records that bear on its entries.
    records: str

    @property
    def name(self) -> str:
        return _name_of(self.repo, self.path)

    def is_among(self, scopes: list[str]) -> bool:
        label = layout.project_of(self.path)
        return not label or (self.project_id or f"label:{label}") in scopes


def refresh(cache: Cache, paths: Paths, config: Config, now: Stamps, hurry: Hurry | None) -> None:
    memory, scanner = Memory(paths, config), Scanner.configured(config)
    rules = digest(__version__, own_code.CHECKS, scanner.fingerprint)
    if cache.fact("rules") not in (None, rules):
        cache.start_over()
    # Or readers would be shut out from the middle of a long transaction to its end.
    cache.execute("PRAGMA cache_spill = OFF")
    cache.execute(f"PRAGMA cache_size = -{_PAGE_CACHE_KIB}")
    files = {file.name: file for repo in memory.repos for file in _files_of(memory, repo, now)}
    known = {name: stamps for name, *stamps in cache.rows("SELECT * FROM documents")}
    with cache.transaction():
        cache.set_fact("rules", rules)
        cache.set_fact("stamp", "")
        _note_projects(cache, memory, scanner)
        for name in known.keys() - files.keys():
            keys = cache.rows("SELECT key FROM entries WHERE document = ?", [name])
            remove_entries(cache, [key for (key,) in keys])
            cache.execute("DELETE FROM documents WHERE name = ?", [name])
    changed = [one for name, one in files.items() if known.get(name) != [one.stamp, one.records]]
    scopes = _scopes_at(cache, paths, hurry.folder) if hurry and changed else []
    filler = _Filler(cache, memory, scanner, hurry)
    unread, is_whole = [], True
    for file in sorted(changed, key=lambda one: not one.is_among(scopes)) if hurry else changed:
        if filler.is_late() and not file.is_among(scopes):
            unread.append(file.name)
            continue
        # A document at a time, so that a process which is cut off still makes progress.
        with cache.transaction():
            is_whole &= filler.fill(file, same_records=file.records in known.get(file.name, ()))
    is_whole = is_whole and not unread
    with cache.transaction():
        _finish(cache, memory, scanner, unread, is_whole)
        is_large = cache.rows("SELECT count(*) FROM entries")[0][0] > _MOST_ENTRIES_TO_ERASE
        if cache.fact("removed") and not (hurry and is_large):
            erase_removed(cache)
        if is_whole and not cache.fact("removed"):
            cache.set_fact("stamp", now.whole)


class _Filler:
    def __init__(self, cache: Cache, memory: Memory, scanner: Scanner, hurry: Hurry | None) -> None:
        self._cache = cache
        self._memory = memory
        self._scanner = scanner
        self._hurry = hurry

    def is_late(self) -> bool:
        return bool(self._hurry and time.monotonic() > self._hurry.until)

    def fill(self, file: _File, same_records: bool) -> bool:
        """Whether there was time for all of its entries."""
        cache, document = self._cache, file.repo.document(file.path)
        cleared = DocumentCache(file.repo.cache_folder, self._scanner).cleared(document)
        new = self._keep_unchanged(file, same_records, cleared)
        if self._hurry and len(new) > _FEWEST_TAKEN:
            # What a session starts with comes first.
            pins = self._memory.home.pins()
            new.sort(key=lambda entry: not (entry.id in pins or is_standing(entry)))
        stamp = file.stamp
        for place, entry in enumerate(new):
            if place >= _FEWEST_TAKEN and self.is_late():
                stamp = ""
                break
            hit, clean, columns = self._described(file, entry, cleared)
            add_entry(cache, hit, clean, **columns, document=file.name, sum=_sum(entry))
        cache.execute("REPLACE INTO documents VALUES (?, ?, ?)", [file.name, stamp, file.records])
        return bool(stamp)

    def _keep_unchanged(self, file: _File, same_records: bool, cleared: _Hashes) -> list[Entry]:
        """Remove the rows whose text has gone. Returns the entries that have none."""
        sql = "SELECT sum, key, circumstances, hand_edited FROM entries WHERE document = ?"
        entries = {_sum(one): one for one in file.repo.document(file.path).entries.values()}
        gone = []
        for total, key, circumstances, hand_edited in self._cache.rows(sql, [file.name]):
            # Who edited an entry by hand is told by git, and not by the records.
            is_settled = same_records and not hand_edited
            if not (entry := entries.pop(total, None)):
                gone.append(key)
            elif not is_settled and circumstances != self._circumstances(file, entry):
                hit, _, columns = self._described(file, entry, cleared)
                update_entry(self._cache, key, hit, **columns)
        remove_entries(self._cache, gone)
        return list(entries.values())

    def _described(
        self, file: _File, entry: Entry, cleared: _Hashes
    ) -> tuple[Hit, Entry, dict[str, object]]:
        found, is_cleared = Located(file.repo, entry), entry.raw_hash in cleared
        hit, clean = describe(self._memory, found, file.project_id, self._scanner, is_cleared)
        awaits_review = self._awaits_review(entry, hit.withheld)
        about = _hash_of(file, self._memory.teammate(*found), hit.withheld, awaits_review)
        return hit, clean, {"circumstances": about, "awaits_review": awaits_review}

    def _circumstances(self, file: _File, entry: Entry) -> str:
        author, withheld = self._memory.teammate(file.repo, entry), is_withheld(file.repo, entry)
        return _hash_of(file, author, withheld, self._awaits_review(entry, withheld))

    def _awaits_review(self, entry: Entry, withheld: bool) -> bool:
        return withheld and ruling_on(self._memory.home, entry) is None


def _sum(entry: Entry) -> bytes:
    return short_hash(f"{entry.id} {entry.raw.rstrip()}")


def _hash_of(file: _File, author: str | None, withheld: bool, awaits_review: bool) -> str:
    return digest(repr((file.project_id, author, withheld, awaits_review)))[:16]


def _files_of(memory: Memory, repo: Repo, now: Stamps) -> list[_File]:
    documents = set(repo.all_paths())
    ids = _project_ids(memory, repo, documents)
    records = now.records
    if repo is not memory.home:
        # What the person forgot at home is withheld here, unless this repo has a tombstone too.
        at_home = (
            f"{path}{stamp} {(str(repo.root), path) in now.tombstones}"
            for (root, path), stamp in now.tombstones.items()
            if root == str(memory.home.root)
        )
        records = digest(records, *at_home)
    return [
        _File(repo, path, ids.get(layout.project_of(path)), stamp, records)
        for (root, path), stamp in now.documents.items()
        if root == str(repo.root) and path in documents
    ]


def _project_ids(memory: Memory, repo: Repo, documents: set[str]) -> dict[str | None, str]:
    """By folder, also for one that was renamed by hand and that no write has recorded yet."""
    ids = memory.project_ids(repo)
    if set(map(layout.project_of, documents)) <= {None, *ids}:
        return ids
    # Only here, since an agent waits for what a hook loads.
    from metadocs.store.git_repo import GitRepo
    from metadocs.store.history import History
    from metadocs.store.renamed_folders import renamed_folders

    git_repo = GitRepo(repo.root)
    renamed = renamed_folders(repo, git_repo, History(git_repo))
    return ids | {one.folder: ids[one.project.label] for one in renamed}


def _scopes_at(cache: Cache, paths: Paths, folder: str) -> list[str]:
    checkouts = Checkouts(cache, paths)
    try:
        return checkouts.scopes(checkouts.project_at(os.path.realpath(folder)))
    except (OSError, ValueError):
        return []


def _note_projects(cache: Cache, memory: Memory, scanner: Scanner) -> None:
    cache.execute("DELETE FROM projects")
    for project in memory.projects():
        aliases = [valid_unicode(alias) for alias in project.aliases if not scanner.find(alias)]
        row = [project.id, scanner.redact(project.label), json.dumps(aliases)]
        cache.execute("INSERT INTO projects VALUES (?, ?, ?)", row)


def _finish(
    cache: Cache, memory: Memory, scanner: Scanner, unread: list[str], is_whole: bool
) -> None:
    cache.execute("UPDATE entries SET pinned = 0, shadowed = 0 WHERE pinned OR shadowed")
    pins = [valid_unicode(pin) for pin in memory.pins()]
    for pin in pins:
        cache.execute("UPDATE entries SET pinned = 1 WHERE id = ?", [pin])
    # The entry that a pin is for may be one of those left out.
    _shadow(cache, memory, also=[] if is_whole or not memory.teams else pins)
    for name in unread:
        cache.execute("UPDATE entries SET shadowed = 1 WHERE document = ?", [name])
    cache.set_fact("confirmed", json.dumps(confirmed_in(memory.home)))
    cache.set_fact("paused", memory.is_paused())
    problems = (
        replace(one, message=scanner.redact_message(one.message)) for one in memory.problems
    )
    cache.set_fact("problems", encode_problems(problems))


def _shadow(cache: Cache, memory: Memory, also: list[str]) -> None:
    """Of entries that share an id, leave the one that counts in the memory."""
    shared = cache.rows("SELECT id FROM entries GROUP BY id HAVING count(*) > 1")
    if not (shared or also):
        return
    counts_in = {one.id: (repo, one.path) for repo, one in memory.all_entries()}
    for (entry_id,) in shared:
        cache.execute(
            "UPDATE entries SET shadowed = 1 WHERE id = ?1 AND key != "
            "(SELECT key FROM entries WHERE id = ?1 ORDER BY document != ?2 LIMIT 1)",
            [entry_id, _name_of(*counts_in[entry_id]) if entry_id in counts_in else ""],
        )
    for entry_id in counts_in.keys() & also:
        sql = "UPDATE entries SET shadowed = 1 WHERE id = ? AND document != ?"
        cache.execute(sql, [entry_id, _name_of(*counts_in[entry_id])])


def _name_of(repo: Repo, path: str) -> str:
    return digest(str(repo.root), path)[:16]
