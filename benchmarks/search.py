"""Search, and what is given unasked, on a real project. Run: python -m benchmarks.search SET CLONE

A query counts if the audit names an entry for its story. Those with none measure the distiller, and
are only counted. One whose entries have all expired, or are drafts, stays in and may be a miss.
Stories fall into two halves by a checksum. Thresholds are chosen on the first.
"""

import argparse
import json
import re
import sqlite3
import sys
import zlib
from collections import Counter
from pathlib import Path

from benchmarks import real_set
from benchmarks.measure import scratch_world, time_process
from benchmarks.memories import pad
from metadocs.config import Config
from metadocs.entries import layout
from tests.support.recalling import recall_in

TYPES = ("question", "task", "error", "unrelated")
COLUMNS = (*TYPES[:3], "all", "half 1", "half 2", "unrelated")
_PASSING = "".join(f"ok  \texample.com/app/internal/part{n}\t0.{n}s\n" for n in range(1, 60))
_AROUND = (
    f"[test] $ go test ./...\n{_PASSING}%s\nFAIL\n{_PASSING}[test] ERROR task failed\n",
    "\x1b[2m==> Running 3 steps\x1b[0m\nDownloading modules...\n%s\nmake: *** [check] Error 1\n",
    "On branch main\nYour branch is up to date with 'origin/main'.\n\n%s\n\nreal\t0m1.204s\n",
)


def plain_bm25(hits):
    """The baseline: one FTS5 query, with the words joined by OR."""
    database = sqlite3.connect(":memory:")
    database.execute("CREATE VIRTUAL TABLE t USING fts5 (title, tags, body, tokenize = porter)")
    rows = [(at, hit.title, " ".join(hit.tags), hit.body) for at, hit in enumerate(hits)]
    database.executemany("INSERT INTO t (rowid, title, tags, body) VALUES (?, ?, ?, ?)", rows)

    def search(query):
        words = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", query))
        sql = "SELECT rowid FROM t WHERE t MATCH ? ORDER BY bm25(t, 4, 3, 1) LIMIT 3"
        return [hits[at].id for (at,) in database.execute(sql, [words])]

    return search


def of_release(program, world, checkout):
    def search(query):
        argv = [program, "search", "-", "--json", "--limit", "3"]
        printed = time_process(world, *argv, stdin=query.encode(), cwd=checkout).printed
        return [hit["id"] for hit in json.loads(printed)]

    return search


def in_output(error):
    return _AROUND[zlib.crc32(error.encode()) % len(_AROUND)] % error


def show_row(name, answer, queries, verbose):
    """An unrelated query is right if it gets nothing."""
    right, asked = Counter(), Counter()
    for one in queries:
        given = answer(one["query"])[:3]
        columns, is_right = ["unrelated"], not given
        if story := one["expected"]:
            columns = [one["type"], "all", f"half {zlib.crc32(story.encode()) % 2 + 1}"]
            is_right = not set(one["entries"]).isdisjoint(given)
        asked.update(columns)
        right.update(columns if is_right else [])
        if verbose and not is_right:
            print(f"    {one['type']}: {one['query'][:90]!r}")
    cells = (f"{right[column]}/{asked[column]}" if asked[column] else "" for column in COLUMNS)
    print(f"{name:24}" + "".join(f"{cell:>10}" for cell in cells))


def measure(world, checkout, queries, given):
    def of_type(*types):
        return [one for one in queries if one["type"] in types]

    def ids(ask):
        return lambda text: [hit.id for hit in ask(text, here)]

    print(" " * 24 + "".join(f"{column:>10}" for column in COLUMNS))
    if given.release:
        show_row("the release", of_release(given.release, world, checkout), queries, False)
    with recall_in(world) as recall:
        here = recall.project_at(checkout)
        recall.verify()
        # Search also finds open problems that have grown old, so the baseline must have them.
        everything, _ = recall.browse(limit=sys.maxsize)
        findable = [hit for hit in everything if hit.is_old or not hit.expired]
        show_row("plain bm25", plain_bm25(findable), queries, False)
        show_row("search", ids(recall.search), queries, given.verbose)
        show_row("unasked, task", ids(recall.for_task), of_type("task", "unrelated"), given.verbose)
        show_row("unasked, pasted error", ids(recall.for_task), of_type("error"), False)
        printed = ids(lambda error, here: recall.for_output(in_output(error), here))
        show_row("unasked, in output", printed, of_type("error"), given.verbose)
    if given.semantic:
        world.configure(search__semantic=True, search__model=given.semantic)
        with recall_in(world) as recall:
            recall.verify()
            if recall.notices:
                raise SystemExit(str(recall.notices[0]))
            show_row("search, semantic", ids(recall.search), queries, given.verbose)
        world.configure(search__semantic=False)


def labelled_queries(folder, audit):
    stories = json.loads(audit.read_text())["expected"]
    queries = json.loads((folder / "labels.json").read_text())["queries"]
    for one in queries:
        one["entries"] = stories[one["expected"]]["entries"] if one["expected"] else []
    kept = [one for one in queries if one["entries"] or not one["expected"]]
    print(f"Left out: {len(queries) - len(kept)} queries whose story has no entry.")
    return kept


def pad_around(world, checkout, count):
    """Half of the other entries go into the project itself."""
    with recall_in(world) as recall:
        here = recall.project_at(checkout)
        label = recall.browse(filters={"project": here})[0][0].project
    pad(world.repo, count, [label, "atlas", label, "beacon"])
    # The project has a record already.
    (world.repo / layout.PROJECTS / f"{label}-id.json").unlink()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", type=Path)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--memory", type=Path, help="a memory to use in place of the set's")
    parser.add_argument("--audit", type=Path, help="the audit of that memory")
    parser.add_argument("--release", metavar="PROGRAM", help="an earlier metadocs, to compare")
    parser.add_argument("--semantic", nargs="?", const=Config.embedding_model, metavar="MODEL")
    parser.add_argument("--padding", type=int, default=2000, metavar="ENTRIES")
    parser.add_argument("--verbose", action="store_true", help="print each miss")
    given = parser.parse_args()
    if bool(given.memory) != bool(given.audit):
        parser.error("--memory and --audit go together")
    queries = labelled_queries(given.set, given.audit or given.set / "audit.json")
    with scratch_world() as world:
        checkout = real_set.lay_out(given.set, given.clone, world, with_memory=False)
        real_set.lay_memory(given.memory or given.set / "memory", world)
        world.configure(repo=str(world.repo))
        print("\nThe memory alone")
        measure(world, checkout, queries, given)
        if given.padding:
            pad_around(world, checkout, given.padding)
            print(f"\nWith {given.padding:,} other entries")
            measure(world, checkout, queries, given)


if __name__ == "__main__":
    main()
