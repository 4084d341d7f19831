"""The rows that one entry has in the search cache."""

import json
from collections.abc import Collection
from functools import lru_cache

from metadocs.entries import layout
from metadocs.entries.entry import Entry
from metadocs.recall.by_file import mentions
from metadocs.recall.cache import Cache
from metadocs.recall.freshness import citations
from metadocs.recall.freshness.claim import may_claim
from metadocs.recall.hit import Hit
from metadocs.recall.search import error_texts, spellings
from metadocs.recall.search.terms import indexed

_FILTERED_BY = (
    *("id", "project", "kind", "author", "date", "expires"),
    *("draft", "withheld", "hand_edited"),
)


def add_entry(cache: Cache, hit: Hit, entry: Entry, **columns: object) -> None:
    topic, prose = entry.fields.get("topic"), entry.prose
    columns |= {"standing": is_standing(entry), "is_trap": _is_trap(entry)}
    key = _insert(cache, "entries", **columns, **_columns_of(hit), topic=topic)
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
    if may_claim(entry):
        place = {"path": entry.path, "occurrence": entry.occurrence}
        _insert(cache, "unread", entry=key, raw=entry.raw, **place)


def update_entry(cache: Cache, key: int, hit: Hit, **columns: object) -> None:
    """Its text is the same, but its project, its author or whether it is withheld may not be."""
    columns |= _columns_of(hit)
    settings = ", ".join(f"{name} = ?" for name in columns)
    cache.execute(f"UPDATE entries SET {settings} WHERE key = ?", [*columns.values(), key])
    cache.execute("UPDATE contents SET json = ? WHERE entry = ?", [json.dumps(hit.as_json()), key])
    cache.execute("DELETE FROM checks WHERE entry = ?", [key])


def remove_entries(cache: Cache, keys: Collection[int]) -> None:
    for key in keys:
        spellings.remove(cache, key)
        for table in ("entries", "words"):
            cache.execute(f"DELETE FROM {table} WHERE rowid = ?", [key])
    if keys:
        cache.set_fact("removed", True)


def erase_removed(cache: Cache) -> None:
    """FTS5 keeps the words of a deleted row until its segments are merged."""
    for table in ("words", "spellings"):
        cache.execute(f"INSERT INTO {table} ({table}) VALUES ('optimize')")
    cache.set_fact("removed", False)


def _columns_of(hit: Hit) -> dict[str, object]:
    scope = hit.project_id or (f"label:{hit.project}" if hit.project else "")
    return {name: getattr(hit, name) for name in _FILTERED_BY} | {"scope": scope}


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
    return cache.execute(_inserting(table, *row), [*row.values()]).lastrowid or 0


@lru_cache
def _inserting(table: str, *columns: str) -> str:
    return f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"


def _is_trap(entry: Entry) -> bool:
    return entry.kind == "bug" or entry.meta.get("type") == "gotcha"


def is_standing(entry: Entry) -> bool:
    """Whether it is a preference or a project's rule: something to know before starting work."""
    if entry.is_draft or entry.meta.get("type") == "open":
        return False
    if entry.path == layout.USER_FILE:
        typed_by_hand = "kind" not in entry.meta and "**Where:**" not in entry.body
        return entry.kind == "note" or typed_by_hand
    return entry.is_rule
