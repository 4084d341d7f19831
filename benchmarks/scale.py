"""Everyday commands at a usual size, and at ten times that. Run: python -m benchmarks.scale"""

import argparse
import json
import shutil
import sys
from pathlib import Path

from benchmarks import large_team
from benchmarks.measure import METADOCS, scratch_world, side_by_side, time_process, verdict
from metadocs.entries.entry import compose
from metadocs.entries.ids import derived_id
from tests.support.packs import pack, receipt
from tests.support.recalling import wait_for_catch_up

TEAM, FORGOTTEN, IMPORTED = 2_100, 100, 500
TIMES = 10
SYNCED = 12
ROUNDS = 3
# Ten times the work may take this many times as long, and still count as linear.
LINEAR = 12


def in_a_team(size, forgotten, remotes):
    """CPU seconds, by the name of the work."""
    with scratch_world() as world:
        remote = _remote(world, size, remotes)
        checkout = world.checkout("shop", remote="https://example.com/acme/shop.git")
        world.cli("init", world.repo, "--engine", "extractive")
        event = {"hook_event_name": "SessionStart", "source": "startup", "cwd": str(checkout)}

        def timed(*arguments, stdin=b"", saying):
            cost = time_process(world, *METADOCS, *arguments, stdin=stdin, cwd=checkout)
            assert saying in cost.printed, (arguments, cost.printed)
            return cost

        def usually(call):
            return side_by_side(ROUNDS, call)[0]

        def hook():
            stdin = json.dumps(event).encode()
            return timed("hook", "session-start", stdin=stdin, saying="Fixed bugs")

        def sync():
            first = size + SYNCED * len(syncs)
            large_team.add_entries(world, remote, range(first, first + SYNCED))
            syncs.append(timed("sync", saying=f"{SYNCED} changes received"))

        def hook_after_a_sync():
            sync()
            cost = hook()
            # It has left the new entries for another process to check against the code.
            wait_for_catch_up(world, seconds_to_start=600, seconds_to_end=600)
            return cost

        syncs = []
        clone = ("git", "clone", "--quiet", "--no-local", "--bare", remote, world.root / "plain")
        costs = {"git clone alone": time_process(world, *clone)}
        costs["join"] = timed("join", remote, "--yes", saying=f"{size:,} entries")
        costs["first search"] = timed("search", "open a file", saying="file")
        costs["warm hook"] = usually(hook)
        costs["hook after a sync"] = usually(hook_after_a_sync)
        costs["sync"] = usually(iter(syncs).__next__)
        costs["status"] = usually(lambda: timed("status", saying="acme"))
        costs["log"] = usually(lambda: timed("log", saying="distiller"))
        # It lists every entry, since all have come within the day.
        costs["digest"] = usually(lambda: timed("digest", saying="Learned"))
        ids = [derived_id(str(number)) for number in range(0, size, size // forgotten)]
        costs["forget"] = timed("forget", *ids[:forgotten], "--reason", "a test", saying="Forgot")
    return {name: cost.cpu for name, cost in costs.items()}


def importing(size):
    with scratch_world() as world:
        world.set_up(limits__project_entries=size)
        (file := world.root / "pack.jsonl").write_bytes(pack(*map(_packed, range(size))))
        cost = time_process(world, *METADOCS, "import", file, "--name", "upstream", "--json")
    assert json.loads(cost.printed)["added"] > 0.95 * size, cost.printed
    return {"import": cost.cpu}


def _packed(number):
    kind, fields, quote = large_team.story(number)
    entry = compose("shop/notes.md", {"kind": kind}, fields, [])
    keys = {"id": derived_id(str(number)), "kind": kind, "title": entry.title, "body": entry.body}
    return keys | {"receipts": [receipt(quote=quote)]}


def _remote(world, size, remotes):
    made = (remotes or world.root) / f"remote{size}.git"
    if not made.exists():
        large_team.found_team(world, made, size)
    return shutil.copytree(made, world.root / "acme.git")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--remotes", type=Path, help="Keep the teams' remotes here for next time.")
    remotes = parser.parse_args().remotes
    remotes = remotes and remotes.absolute()
    usual, large = (
        in_a_team(TEAM * times, FORGOTTEN * times, remotes) | importing(IMPORTED * times)
        for times in (1, TIMES)
    )
    print(f"{'CPU seconds':20} {'usual':>7} {f'{TIMES} times':>9} {'ratio':>7}")
    for name in usual:
        print(f"{name:20} {usual[name]:7.2f} {large[name]:9.2f} {large[name] / usual[name]:7.1f}")
    targets = {
        "hook after a sync / warm hook": (large["hook after a sync"] / large["warm hook"], 2),
        "status": (large["status"], 1),
        "digest": (large["digest"], 2),
        "log": (large["log"], 2),
        "join and first search": (large["join"] + large["first search"], 20),
        "forget, ratio": (large["forget"] / usual["forget"], LINEAR),
        "import, ratio": (large["import"] / usual["import"], LINEAR),
        "import": (large["import"], 10),
    }
    held = [
        verdict(f"{name}: {figure:.2f}", f"at most {most}", figure <= most)
        for name, (figure, most) in targets.items()
    ]
    sys.exit(not all(held))


if __name__ == "__main__":
    main()
