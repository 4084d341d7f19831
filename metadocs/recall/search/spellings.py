"""The entries' words unstemmed, since the start of a word need not be the start of its stem.

Only the page searches as one types, so they are indexed when it first does.
"""

from metadocs.recall.cache import Cache

_TEXT = "title || ' ' || tags || ' ' || body || ' ' || quotes"
# Keys only grow, so all up to this one are indexed.
_LAST = "coalesce((SELECT rowid FROM spellings ORDER BY rowid DESC LIMIT 1), 0)"


def catch_up(cache: Cache) -> None:
    missing = f"FROM words WHERE rowid > {_LAST}"
    if cache.rows(f"SELECT 1 {missing} LIMIT 1"):
        cache.keep(f"INSERT INTO spellings (rowid, text) SELECT rowid, {_TEXT} {missing}", [()])


def remove(cache: Cache, key: int) -> None:
    """Before its row of `words` goes, which tells what this table has of it."""
    cache.execute(
        f"INSERT INTO spellings (spellings, rowid, text) SELECT 'delete', rowid, {_TEXT} "
        f"FROM words WHERE rowid = ?1 AND ?1 <= {_LAST}",
        [key],
    )
