"""Filling the cache from the repos. Only entries that have changed are scanned and indexed."""

import json
from dataclasses import replace

from metadocs import __version__
from metadocs.base.errors import encode_problems
from metadocs.base.paths import Paths
from metadocs.base.stamps import Stamps
from metadocs.base.text import digest, valid_unicode
from metadocs.config import Config
from metadocs.entries import layout
from metadocs.entries.entry import Entry
from metadocs.recall.by_file import mentions
from metadocs.recall.cache import Cache
from metadocs.recall.describe import describe
from metadocs.recall.freshness import citations
from metadocs.recall.freshness.claim import claim_of
from metadocs.recall.hit import Hit
from metadocs.recall.search import error_texts
from metadocs.recall.search.terms import indexed
from metadocs.scanner import Scanner
from metadocs.store.confirmations import confirmed_in
from metadocs.store.memory import Located, Memory
from metadocs.store.repo import Repo
from metadocs.store.trust import is_withheld, ruling_on

_FILTERED_BY = ("id", "project", "kind", "author", "date", "expires", "draft", "withheld")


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
        documents = set(repo.all_paths())
        for (root, path), of_file in now.documents.items():
            if root == str(repo.root) and path in documents:
                name, stamp = _name_of(repo, path), now.records + of_file
                if gone.pop(name, None) != stamp:
                    # A document at a time, so that a hook which is cut off still makes progress.
                    with cache.transaction():
                        _fill(cache, memory, repo, path, scanner)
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
    _shadow(cache, memory)
    cache.set_fact("confirmed", json.dumps(confirmed_in(memory.home)))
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


def _shadow(cache: Cache, memory: Memory) -> None:
    """Of entries that share an id, leave the one that counts in the memory."""
    shared = cache.rows("SELECT id FROM entries GROUP BY id HAVING count(*) > 1")
    if not shared:
        return
    counts_in = {one.id: _name_of(repo, one.path) for repo, one in memory.all_entries()}
    for (entry_id,) in shared:
        cache.execute(
            "UPDATE entries SET shadowed = 1 WHERE id = ?1 AND key != "
            "(SELECT key FROM entries WHERE id = ?1 ORDER BY document != ?2 LIMIT 1)",
            [entry_id, counts_in.get(entry_id, "")],
        )


def _name_of(repo: Repo, path: str) -> str:
    return digest(str(repo.root), path)[:16]


def _remove(cache: Cache, keys: list[tuple[int]]) -> None:
    for key in keys:
        for table in ("entries", "words", "spellings"):
            cache.execute(f"DELETE FROM {table} WHERE rowid = ?", key)
    if keys:
        cache.set_fact("removed", True)


def _fill(cache: Cache, memory: Memory, repo: Repo, path: str, scanner: Scanner) -> None:
    name = _name_of(repo, path)
    old = dict(cache.rows("SELECT sum, key FROM entries WHERE document = ?", [name]))
    project_id = memory.project_ids(repo).get(layout.project_of(path))
    for entry in repo.document(path).entries.values():
        withheld = is_withheld(repo, entry)
        awaits_review = withheld and ruling_on(memory.home, entry) is None
        about = repr((entry.id, project_id, memory.teammate(repo, entry), withheld, awaits_review))
        total = digest(entry.raw.rstrip(), about)[:16]
        if old.pop(total, None) is None:
            hit, clean = describe(memory, Located(repo, entry), project_id, scanner)
            _add(cache, hit, clean, document=name, sum=total, awaits_review=awaits_review)
    _remove(cache, [(key,) for key in old.values()])


def _add(cache: Cache, hit: Hit, entry: Entry, **columns: object) -> None:
    topic, prose = entry.fields.get("topic"), entry.prose
    columns |= {name: getattr(hit, name) for name in _FILTERED_BY}
    scope = hit.project_id or (f"label:{hit.project}" if hit.project else "")
    columns |= {"standing": _is_standing(entry), "is_trap": _is_trap(entry)}
    key = _insert(cache, "entries", **columns, scope=scope, topic=topic)
    _insert(cache, "contents", entry=key, json=json.dumps(hit.as_json()))
    quotes = [one.quote for one in hit.receipts if one.quote]
    texts = {
        "title": indexed(hit.title),
        "tags": indexed(" ".join([*hit.tags, topic or ""])),
        "body": indexed(prose),
        "quotes": indexed(" ".join(quotes)),
    }
    _insert(cache, "words", rowid=key, **texts)
    _add_cues(cache, key, hit, entry)
    spelt = " ".join(dict.fromkeys(" ".join(texts.values()).split()))
    _insert(cache, "spellings", rowid=key, text=spelt)
    if claim := claim_of(entry):
        _insert(cache, "citations", entry=key, json=claim.as_json())


def _add_cues(cache: Cache, key: int, hit: Hit, entry: Entry) -> None:
    """The errors and the files that bring the entry up unasked."""
    text = f"{hit.title}\n{entry.prose}"
    if _is_trap(entry):
        reported = (one.quote for one in hit.receipts if one.quote and one.role == "user")
        symptom = "\n".join([hit.title, *reported, entry.fields.get("symptom", entry.prose)])
        signs = error_texts.in_symptom(symptom) | error_texts.of_tests(text)
    else:
        signs = error_texts.in_quotes(text)
    for sign in signs:
        _insert(cache, "errors", entry=key, **sign._asdict())
    cited = [one.text for one in citations.in_text(text) if not one.is_commit]
    for mention in mentions(hit.files, cited, hit.title):
        _insert(cache, "files", entry=key, **mention._asdict())


def _insert(cache: Cache, table: str, **row: object) -> int:
    sql = f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
    return cache.execute(sql, [*row.values()]).lastrowid or 0


def _is_trap(entry: Entry) -> bool:
    return entry.kind == "bug" or entry.meta.get("type") == "gotcha"


def _is_standing(entry: Entry) -> bool:
    """Whether it is a preference or a project's rule: something to know before starting work."""
    if entry.is_draft or entry.meta.get("type") == "open":
        return False
    if entry.path == layout.USER_FILE:
        typed_by_hand = "kind" not in entry.meta and "**Where:**" not in entry.body
        return entry.kind == "note" or typed_by_hand
    return entry.is_rule
