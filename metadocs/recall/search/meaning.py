"""Search by meaning: each entry's vector is made once, and compared with the query's."""

import json
import time
from dataclasses import astuple, replace

from metadocs.base import clock
from metadocs.base.errors import Failure, Problem
from metadocs.base.text import counted
from metadocs.recall.cache import Cache
from metadocs.recall.search.embedder import Embedder, load

_AT_ONCE = 32
_RETRY_SECONDS = 600


def similarities(cache: Cache, model: str, query: str, seconds: float) -> dict[int, float]:
    """Each entry's cosine. Where the model cannot be had, a notice and none."""
    if not (embedder := prepare(cache, model, seconds)):
        return {}
    rows = cache.rows("SELECT entry, vector FROM vectors WHERE model = ?", [embedder.name])
    if not rows or not embedder.can_read(query):
        return {}
    wanted = embedder.embed(query)
    matrix = embedder.numpy.frombuffer(b"".join(vector for _, vector in rows), dtype="<f4")
    cosines = (matrix.reshape(len(rows), -1) @ wanted).tolist()
    return dict(zip((key for key, _ in rows), cosines, strict=True))


def prepare(cache: Cache, model: str, seconds: float) -> Embedder | None:
    """Load the model, and give it this long for the entries that it has not seen, newest first."""
    try:
        embedder = _load(cache, model)
    except Failure as failure:
        message = f"{failure.problem.message} Only keywords are searched."
        cache.notices.append(replace(failure.problem, message=message))
        return None
    deadline = time.monotonic() + seconds
    waiting = cache.rows(
        "SELECT key FROM entries WHERE key NOT IN (SELECT entry FROM vectors WHERE model = ?) "
        "ORDER BY date",
        [embedder.name],
    )
    while waiting and time.monotonic() < deadline:
        keys, waiting = [key for (key,) in waiting[-_AT_ONCE:]], waiting[:-_AT_ONCE]
        sql = "SELECT entry, json FROM contents WHERE entry IN (SELECT value FROM json_each(?))"
        vectors = []
        for key, stored in cache.rows(sql, [json.dumps(keys)]):
            vectors.append((key, embedder.name, embedder.embed(_text(stored)).tobytes()))
        cache.keep("REPLACE INTO vectors VALUES (?, ?, ?)", vectors)
    if waiting:
        cache.notices.append(
            Problem(
                "semantic_behind",
                f"{counted(len(waiting), 'entry is', 'entries are')} so far found only by keyword.",
                "Each search reads more of them, and `metadocs verify` reads them all.",
            )
        )
    return embedder


def _load(cache: Cache, model: str) -> Embedder:
    """A download that has just failed is not tried again, or each search would wait for it."""
    name = f"download of {model}"
    when, *problem = json.loads(cache.fact(name) or "[0]")
    if clock.is_recent(when, _RETRY_SECONDS):
        raise Failure(*problem)
    try:
        return load(model, cache.path.with_name("models"))
    except Failure as failure:
        if failure.problem.code == "semantic_download":
            cache.keep_fact(name, json.dumps([time.time(), *astuple(failure.problem)]))
        raise


def _text(stored: str) -> str:
    content = json.loads(stored)
    quotes = (receipt["quote"] for receipt in content["receipts"] if receipt["quote"])
    rest = " ".join([content["body"].replace("**", ""), *content["tags"], *quotes])
    return f"{content['title']}. {rest}"
