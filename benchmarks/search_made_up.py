"""Search on the made-up sets. Run: python -m benchmarks.search_made_up [--semantic]

No model writes the entries. One of the dev set is its expected item's one-sentence summary, with
the lines of its sessions that are most like it as receipts. Each memory is searched alone and
padded with other entries, in the same projects.
"""

import argparse
import json
import re
import sys
from collections import Counter
from pathlib import Path

from benchmarks.measure import scratch_world, verdict
from benchmarks.memories import pad
from metadocs.base.language import content_words
from metadocs.config import Config
from metadocs.entries.entry import Receipt
from tests.support.recalling import put, recall_in

DATA = Path(__file__).with_name("data")
DEV, SECOND = (json.loads((DATA / name).read_text()) for name in ("dev.json", "search.json"))


def dev_entries(repo):
    turns = {session["id"]: session["turns"] for session in DEV["sessions"]}
    ids = {}
    for item in DEV["expected"]:
        wanted = set(content_words(item["summary"]))
        said = [(turn["role"], turn["text"]) for name in item["sessions"] for turn in turns[name]]
        lines = [(role, line[:300]) for role, text in said for line in text.splitlines()]
        lines.sort(key=lambda one: -len(wanted.intersection(content_words(one[1]))))
        # The person's own words say how the problem looked, so one receipt is theirs.
        quoted = dict.fromkeys([next(one for one in lines if one[0] == "user"), *lines[:2]])
        receipts = [Receipt(line, role, "claude", None, "2026-01-10") for role, line in quoted]
        title = re.split(r"[:;(]| because ", item["summary"].removeprefix("Standing rule: "))[0]
        ids[item["id"]] = put(
            repo, item["project"], title, item["summary"], kind=item["kind"], receipts=receipts
        )
    return ids


def second_entries(repo):
    return {
        one["id"]: put(repo, one["project"], one["title"], one["text"], kind=one["kind"])
        for one in SECOND["entries"]
    }


def measure(write, queries, padding, model, verbose):
    """By style of query: how many were right, and how many there were."""
    right, asked = Counter(), Counter()
    with scratch_world() as world:
        world.set_up(**({"search__semantic": True, "search__model": model} if model else {}))
        ids = write(world.repo)
        if padding:
            pad(world.repo, padding, sorted({one["project"] for one in queries} - {None}))
        unrelated = [{"q": q, "project": None, "style": "unrelated"} for q in SECOND["unrelated"]]
        with recall_in(world) as recall:
            recall.verify()
            if recall.notices:
                sys.exit(str(recall.notices[0]))
            for query in (*queries, *unrelated):
                here = query["project"] and recall.project_named(query["project"])
                hits = recall.search(query["q"], here, limit=3)
                found = (
                    ids[query["expect"]] in [hit.id for hit in hits]
                    if "expect" in query
                    else not hits
                )
                right[query["style"]] += found
                asked[query["style"]] += 1
                if verbose and not found:
                    print(
                        f"    {query['style']}: {query['q'][:70]!r}",
                        [hit.title[:30] for hit in hits],
                    )
    return right, asked


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--semantic", nargs="?", const=Config.embedding_model, metavar="MODEL", dest="model"
    )
    parser.add_argument("--padding", type=int, default=2000, metavar="ENTRIES")
    parser.add_argument("--verbose", action="store_true", help="print each miss")
    given = parser.parse_args()
    results = {}
    for name, write, data in (("dev", dev_entries, DEV), ("second", second_entries, SECOND)):
        for padding in dict.fromkeys((0, given.padding)):
            right, asked = results[name, padding] = measure(
                write, data["queries"], padding, given.model, given.verbose
            )
            figures = ", ".join(f"{style} {right[style]}/{asked[style]}" for style in sorted(asked))
            print(f"{name} set + {padding:,} other entries: {figures}")
    right, asked = results["dev", 0]
    targets = {("keyword", "error-text"): 0.95} | ({("paraphrase",): 0.85} if given.model else {})
    held = []
    for styles, least in targets.items():
        share = sum(map(right.get, styles)) / sum(map(asked.get, styles))
        figure = f"dev set, {' and '.join(styles)}: {share:.0%}"
        held.append(verdict(figure, f"at least {least:.0%}", share >= least))
    sys.exit(not all(held))


if __name__ == "__main__":
    main()
