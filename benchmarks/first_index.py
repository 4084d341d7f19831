"""The first `index` of a large history, against a loop that calls `json.loads` on every line.

Run: python -m benchmarks.first_index [--megabytes 5000] [--rounds N] [--real SET CLONE]
"""

import argparse
import json
import os
import re
import sys
from functools import partial

from benchmarks import measure, real_set
from benchmarks.corpus import write_corpus

# As it is usually written, and with the read buffer that makes it fastest.
LOOPS = {"json.loads loop": -1, "json.loads loop, 1 MiB buffer": 2**20}
_LOOP = """
import json, pathlib, sys
for path in pathlib.Path(sys.argv[1]).glob("*/*.jsonl"):
    with open(path, "rb", buffering=int(sys.argv[2])) as file:
        for line in file:
            json.loads(line)
"""
_NO_WORKERS = """
from metadocs import __main__
from metadocs.index import read_ahead
read_ahead.WORTH_WORKERS_BYTES = float("inf")
__main__.main()
"""
_YEAR = re.compile(rb'"timestamp":"[0-9]{4}-')
# The second group of one.
_UUID = re.compile(rb"-(?<=[0-9a-f]{8}-)[0-9a-f]{4}-(?=[0-9a-f]{4}-[0-9a-f]{4}-)")
MOST_MEGABYTES = 200
LEAST_GAIN = 1.3


def _repeat(root, megabytes):
    """Copy the sessions with other ids and years, so that each counts. Returns how many times."""
    originals = {file: file.read_bytes() for file in root.glob("*/*.jsonl")}
    times = max(round(megabytes * 1e6 / sum(map(len, originals.values()))), 1)
    for number in range(1, times):
        for file, content in originals.items():
            moved = _YEAR.sub(b'"timestamp":"%d-' % (2025 - number), content)
            name, copy = (_UUID.sub(b"-%04x-" % number, one) for one in (file.name.encode(), moved))
            file.with_name(name.decode()).write_bytes(copy)
    return times


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=1000, help="One session for each.")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--gain", action="store_true", help="Also index with no workers.")
    parser.add_argument("--real", nargs=2, metavar=("SET", "CLONE"), help="Repeat real sessions.")
    asked = parser.parse_args()
    with measure.scratch_world() as world:
        root = world.home / ".claude/projects"
        if asked.real:
            real_set.lay_out(*asked.real, world, with_memory=False)
            turns = world.json("index")["new_turns"] * _repeat(root, asked.megabytes)
            # A few turns have ids that the copies do not change.
            turns = int(turns * 0.99)
        else:
            folders = [f"/home/dev/src/proj{number:02}" for number in range(20)]
            turns = write_corpus(root, asked.megabytes, asked.megabytes, folders)
        # Or writing the corpus to disk would go on during the first round.
        os.sync()

        def index(memory=False, command=measure.METADOCS):
            for file in world.state.glob("index.db*"):
                file.unlink()
            cost = measure.time_process(world, *command, "index", "--json", memory=memory)
            assert json.loads(cost.printed)["new_turns"] >= turns, cost.printed
            return cost

        def loop(buffer):
            return lambda: measure.time_process(world, sys.executable, "-c", _LOOP, root, buffer)

        held = index(memory=True).megabytes
        ours, *loops = measure.side_by_side(asked.rounds, index, *map(loop, LOOPS.values()))
        if asked.gain:
            alone = partial(index, command=(sys.executable, "-c", _NO_WORKERS))
            gain = measure.side_by_side(asked.rounds, alone, index)
        size = sum(file.stat().st_size for file in root.glob("*/*.jsonl"))
    turns = json.loads(ours.printed)["new_turns"]
    print(f"{size / 1e6:,.0f} MB, {turns:,} turns, {os.cpu_count()} cores, warm cache")
    baselines = dict(zip(LOOPS, loops, strict=True))
    measure.show({"metadocs index": ours, **baselines})
    met = [
        measure.ratio(f"{name} / ours", cost, ours, at_least=2) for name, cost in baselines.items()
    ]
    if asked.gain:
        met.append(measure.ratio("no workers / ours", *gain, at_least=LEAST_GAIN))
    figure = f"memory of all its processes: {held:.0f} MB"
    met.append(measure.verdict(figure, f"under {MOST_MEGABYTES} MB", 0 < held < MOST_MEGABYTES))
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
