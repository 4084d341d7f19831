"""What an agent waits for, with 10,000 entries. Run: python -m benchmarks.startup"""

import json
import sys

from benchmarks.measure import METADOCS, ratio, scratch_world, show, side_by_side, time_process
from benchmarks.memories import pad
from benchmarks.search_made_up import SECOND, second_entries
from tests.support.recalling import pin, put, register

ENTRIES = 10_000
ROUNDS = 21
AT_MOST = 8
PROJECTS = ["atlas", "sensorhub", "churnlab", "pocketpay", "shop"]


def prepare(world):
    """Returns a checkout of one project, with the files that its entries cite."""
    world.set_up()
    # As for most people, the folders are the platform's, which takes longer to work out.
    del world.env["METADOCS_HOME"]
    world.cli("init", world.repo, "--engine", "extractive")
    register(world.repo, "atlas", "remote:example.com/team/atlas")
    for entry_id in list(second_entries(world.repo).values())[:3]:
        pin(world.repo, entry_id)
    for number in range(30):
        put(world.repo, "atlas", f"Rule {number}", "Check the build first. " * 5, type="rule")
    checkout = world.checkout("atlas", remote="https://example.com/team/atlas.git")
    (checkout / "src").mkdir()
    for name in pad(world.repo, ENTRIES, PROJECTS):
        (checkout / "src" / name).write_text("pass\n")
    world.git("add", ".", at=checkout)
    world.git("commit", "-qm", "Add the files", at=checkout)
    return checkout


def main():
    with scratch_world() as world:
        checkout = prepare(world)
        event = {"hook_event_name": "SessionStart", "source": "startup", "cwd": str(checkout)}
        traceback = next(one["q"] for one in SECOND["queries"] if "CUDA" in one["q"])

        def timed(*argv, stdin=b""):
            return lambda: time_process(world, *argv, stdin=stdin, cwd=checkout)

        hook = timed(*METADOCS, "hook", "session-start", stdin=json.dumps(event).encode())
        contestants = {
            "python -c pass": timed(sys.executable, "-c", "pass"),
            "session-start hook": hook,
            "search, common words": timed(*METADOCS, "search", "return the value of an object"),
            "search, a traceback": timed(*METADOCS, "search", traceback),
        }
        # Not by the hook, which would hand so long a job to another process.
        once = {"first brief: the cache is built": timed(*METADOCS, "brief")()}
        added = put(world.repo, "atlas", "One more entry")
        once["hook after a new entry"] = hook()
        world.cli("forget", added, "--reason", "a test")
        once["brief after `forget`"] = timed(*METADOCS, "brief")()
        world.git("commit", "-q", "--allow-empty", "-m", "Move HEAD", at=checkout)
        once["hook after a commit"] = hook()
        costs = dict(zip(contestants, side_by_side(ROUNDS, *contestants.values()), strict=True))
    show(once | costs)
    bare = costs.pop("python -c pass")
    assert "Rule 29" in costs["session-start hook"].printed
    assert "second epoch" in costs["search, a traceback"].printed
    assert costs["search, common words"].printed
    held = [ratio(name, cost, bare, at_most=AT_MOST) for name, cost in costs.items()]
    sys.exit(not all(held))


if __name__ == "__main__":
    main()
