"""Filling the cache from the repos. Only entries that have changed are scanned and indexed."""

import json
from dataclasses import astuple, replace

from metadocs import __version__
from metadocs.base.errors import encode_problems
from metadocs.base.paths import Paths
from metadocs.base.stamps import Stamps
from metadocs.base.text import digest, valid_unicode, visible
from metadocs.config import Config
from metadocs.entries import layout, markdown
from metadocs.entries.entry import Entry
from metadocs.recall.cache import Cache
from metadocs.recall.freshness import citations
from metadocs.recall.search import error_texts
from metadocs.recall.search.terms import indexed
from metadocs.scanner import Scanner
from metadocs.store.memory import Memory
from metadocs.store.repo import Repo
from metadocs.store.trust import is_withheld, ruling_on

# Of entries that share an id, one in the home repo counts, so that nobody can take over a pin.
_SHADOW = """
UPDATE entries SET shadowed = 1 WHERE id IN (SELECT id FROM entries GROUP BY id HAVING count(*) > 1)
AND key != (
    SELECT key FROM entries AS twin WHERE twin.id = entries.id
    ORDER BY in_team, withheld, document LIMIT 1
)"""


def refresh(cache: Cache, paths: Paths, config: Config, now: Stamps) -> None:
    memory, scanner = Memory(paths, config), Scanner.configured(config)
    rules = digest(__version__, scanner.fingerprint)
    if cache.fact("rules") not in (None, rules):
        cache.start_over()
    with cache.transaction():
        cache.set_fact("rules", rules)
        cache.set_fact("stamp", "")
    gone = dict(cache.rows("SELECT name, stamp FROM documents"))
    for repo in memory.repos:
        filler, documents = _Filler(cache, memory, repo, scanner), set(repo.all_paths())
        for (root, path), of_file in now.documents.items():
            if root == str(repo.root) and path in documents:
                name, stamp = digest(root, path)[:16], now.records + of_file
                if gone.pop(name, None) != stamp:
                    # A document at a time, so that a hook which is cut off still makes progress.
                    with cache.transaction():
                        filler.fill(name, path)
                        cache.execute("REPLACE INTO documents VALUES (?, ?)", [name, stamp])
    with cache.transaction():
        for name in gone:
            _remove(cache, cache.rows("SELECT key FROM entries WHERE document = ?", [name]))
            cache.execute("DELETE FROM documents WHERE name = ?", [name])
        _finish(cache, memory, scanner)
        cache.set_fact("stamp", now.whole)


def _finish(cache: Cache, memory: Memory, scanner: Scanner) -> None:
    cache.execute("DELETE FROM projects")
    for project in memory.projects():
        aliases = [valid_unicode(alias) for alias in project.aliases if not scanner.find(alias)]
        row = [project.id, scanner.redact(project.label), json.dumps(aliases)]
        cache.execute("INSERT INTO projects VALUES (?, ?, ?)", row)
    cache.execute("UPDATE entries SET pinned = 0, shadowed = 0 WHERE pinned OR shadowed")
    for pin in memory.pins():
        cache.execute("UPDATE entries SET pinned = 1 WHERE id = ?", [valid_unicode(pin)])
    cache.execute(_SHADOW)
    cache.set_fact("paused", memory.is_paused())
    problems = (
        replace(one, message=scanner.redact_message(one.message)) for one in memory.problems
    )
    cache.set_fact("problems", encode_problems(problems))
    if cache.fact("removed"):
        # FTS5 keeps the words of a deleted row until its segments are merged.
        for table in ("words", "spellings"):
            cache.execute(f"INSERT INTO {table} ({table}) VALUES ('optimize')")
        cache.set_fact("removed", False)


def _remove(cache: Cache, keys: list[tuple[int]]) -> None:
    for key in keys:
        for table in ("entries", "words", "spellings"):
            cache.execute(f"DELETE FROM {table} WHERE rowid = ?", key)
    if keys:
        cache.set_fact("removed", True)


class _Filler:
    def __init__(self, cache: Cache, memory: Memory, repo: Repo, scanner: Scanner) -> None:
        self._cache = cache
        self._memory = memory
        self._repo = repo
        self._scanner = scanner

    def fill(self, name: str, path: str) -> None:
        old = dict(self._cache.rows("SELECT sum, key FROM entries WHERE document = ?", [name]))
        entries = list(self._repo.document(path).entries.values())
        project_id = self._memory.project_id(self._repo, entries[0]) if entries else None
        shown_path = "/".join(self._scanner.redact(part) for part in visible(path).split("/"))
        for entry in entries:
            author = self._memory.teammate(self._repo, entry)
            withheld = is_withheld(self._repo, entry)
            awaits_review = withheld and ruling_on(self._memory.home, entry) is None
            about = repr((entry.id, project_id, author, withheld, awaits_review))
            total = digest(entry.raw.rstrip(), about)[:16]
            if old.pop(total, None) is None:
                clean = self._without_secrets(entry, shown_path)
                columns = {
                    "document": name,
                    "sum": total,
                    # An id that was typed may itself be a secret.
                    "id": entry.id if clean.meta.get("id") == entry.meta.get("id") else clean.id,
                    "in_team": self._repo is not self._memory.home,
                    "scope": project_id or (f"label:{clean.project}" if clean.project else ""),
                    "author": author and self._plain(author),
                    "draft": entry.is_draft,
                    "expires": entry.last_day,
                    "withheld": withheld,
                    "awaits_review": awaits_review,
                }
                self._add(clean, columns, entry.hand_edited)
        _remove(self._cache, [(key,) for key in old.values()])

    def _without_secrets(self, entry: Entry, path: str) -> Entry:
        raw = self._scanner.redact(visible(entry.raw))
        return entry if (raw, path) == (entry.raw, entry.path) else Entry(path, raw)

    def _plain(self, text: str) -> str:
        return self._scanner.redact(visible(text))

    def _add(self, entry: Entry, columns: dict[str, object], hand_edited: bool) -> None:
        # Undoing an escape can bring out a secret that the file's text did not show.
        plain = self._plain if "&" in entry.raw or "%" in entry.raw else str
        meta = {key: plain(value) for key, value in entry.meta.items()}
        title, prose, tags = plain(entry.title), plain(entry.prose), [*map(plain, entry.tags)]
        receipts = [(one.quote and plain(one.quote), *astuple(one)[1:]) for one in entry.receipts]
        topic = entry.fields.get("topic")
        columns = columns | {
            "project": entry.project,
            "kind": plain(entry.kind),
            "topic": topic,
            "standing": _is_standing(entry),
            "date": meta.get("date"),
        }
        key = self._insert("entries", columns)
        content = {
            "title": title,
            "body": entry.body if prose == entry.prose else markdown.escape(prose),
            "origin": plain(entry.origin),
            "receipts": receipts,
            "file": entry.path,
            "repo": str(self._repo.root),
            "hand_edited": hand_edited,
            "tags": tags,
            "type": meta.get("type"),
        }
        self._insert("contents", {"entry": key, "json": json.dumps(content)})
        quotes = [receipt[0] for receipt in receipts if receipt[0]]
        texts = {
            "title": indexed(title),
            "tags": indexed(" ".join([*tags, topic or ""])),
            "body": indexed(prose),
            "quotes": indexed(" ".join(quotes)),
        }
        self._insert("words", {"rowid": key, **texts})
        spelt = " ".join(dict.fromkeys(" ".join(texts.values()).split()))
        self._insert("spellings", {"rowid": key, "text": spelt})
        if entry.kind == "bug":
            reported = (quote for quote, role, *_ in receipts if quote and role == "user")
            symptom = "\n".join([title, *reported, plain(entry.fields.get("symptom", ""))])
            for anchor, words in error_texts.forms(symptom):
                self._insert("errors", {"entry": key, "anchor": anchor, "words": words})
        if entry.project and (cited := citations.in_text(f"{title}\n{prose}")):
            # A newer receipt means that the same thing was found again.
            day = max([meta.get("date", ""), *(receipt.date for receipt in entry.receipts)])
            claim = [*citations.period(entry.id, day), cited]
            self._insert("citations", {"entry": key, "json": json.dumps(claim)})

    def _insert(self, table: str, row: dict[str, object]) -> int:
        sql = f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
        return self._cache.execute(sql, [*row.values()]).lastrowid or 0


def _is_standing(entry: Entry) -> bool:
    """Whether it is a preference or a project's rule: something to know before starting work."""
    if entry.is_draft or entry.meta.get("type") == "open":
        return False
    if entry.path == layout.USER_FILE:
        typed_by_hand = "kind" not in entry.meta and "**Where:**" not in entry.body
        return entry.kind == "note" or typed_by_hand
    if entry.kind != "note" or not entry.project:
        return False
    if "type" in entry.meta:
        return entry.meta["type"] == "rule"
    return entry.origin == "person"
