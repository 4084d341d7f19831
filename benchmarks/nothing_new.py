"""The scheduled run with nothing new, against a Python script that stats the same transcripts.

Run: python -m benchmarks.nothing_new [--sessions N] [--megabytes N] [--rounds N]
"""

import argparse
import sqlite3
import sys
from contextlib import closing

from benchmarks import measure
from benchmarks.corpus import write_corpus
from tests.support.stories import CHOICE, CHOICE_PROMPT

_STAT_ALL = """
import os, sys
for folder in os.scandir(sys.argv[1]):
    for file in os.scandir(folder):
        os.stat(file)
"""
AT_MOST = 12


def scheduled_run(world, due):
    """Due once the scheduled runs on record are made a day older."""
    with closing(sqlite3.connect(world.state / "index.db", isolation_level=None)) as db:
        if due:
            db.execute("UPDATE runs SET started = started - 86400")
        [last] = db.execute("SELECT max(key) FROM runs").fetchone()
    cost = measure.time_process(world, *measure.METADOCS, "run", "--scheduled")
    with closing(sqlite3.connect(world.state / "index.db")) as db:
        query = "SELECT failures FROM runs WHERE key > ? AND finished IS NOT NULL"
        recorded = db.execute(query, [last]).fetchall()
    assert recorded == ([("[]",)] if due else []), recorded
    return cost


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sessions", type=int, default=5000)
    parser.add_argument("--megabytes", type=int, default=100)
    parser.add_argument("--rounds", type=int, default=15)
    asked = parser.parse_args()
    with measure.scratch_world() as world:
        world.set_up(engine="command", engine_command=str(world.model.program), batch_chars=500_000)
        root = world.home / ".claude/projects"
        folders = [world.checkout(f"proj{number:02}") for number in range(50)]
        write_corpus(root, asked.sessions - 1, asked.megabytes, folders)
        world.session().exchange(CHOICE_PROMPT)
        world.model.follow({"when": CHOICE_PROMPT, "reply": CHOICE})
        first = world.run("--max-calls", 10_000)
        assert (first["added"], first["pending_sessions"]) == (1, 0), first
        calls = len(world.model.calls)
        contestants = {
            "run --scheduled, due": lambda: scheduled_run(world, due=True),
            "run --scheduled, not due": lambda: scheduled_run(world, due=False),
            "stat each file": lambda: measure.time_process(
                world, sys.executable, "-c", _STAT_ALL, root
            ),
        }
        costs = measure.side_by_side(asked.rounds, *contestants.values())
        calls = len(world.model.calls) - calls
    print(f"{asked.sessions:,} sessions of {len(folders) + 1} projects")
    measure.show(dict(zip(contestants, costs, strict=True)))
    due, not_due, baseline = costs
    print(f"not due / stat: {not_due.wall / baseline.wall:.2f}x wall")
    met = measure.ratio("due / stat", due, baseline, at_most=AT_MOST)
    sys.exit(not (measure.verdict(f"model calls: {calls}", "none", not calls) and met))


if __name__ == "__main__":
    main()
