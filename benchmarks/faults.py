"""Kill a run at random moments, and check that the next one ends as an undisturbed one does.

Between kills, a round may also restore a repo from an earlier copy, switch its branch, or move the
clock. Runs with different seeds share nothing, so they can go side by side.

python -m benchmarks.faults [--kills 500] [--seed 1] [--without clock]
"""

import argparse
import random
import shutil
import tempfile
import time
import traceback
from collections import Counter
from contextlib import nullcontext
from pathlib import Path

from tests.support.faults import Scene, wait

TROUBLES = ("restore", "branch", "clock")
_SHIFTS = [sign * hours * 3600 for sign in (1, -1) for hours in (1, 3 * 24, 400 * 24)]
# Checking a round costs more than a kill does.
_MOST_RUNS_IN_A_ROUND = 10


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=500)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--without", action="append", choices=TROUBLES, default=[])
    options = parser.parse_args()
    chance, tally = random.Random(options.seed), Counter()
    with tempfile.TemporaryDirectory(prefix="metadocs-benchmark-") as folder:
        scene = Scene(Path(folder).resolve())
        while tally["kills"] < options.kills:
            if tally["rounds"] % 25 == 0:
                lasts = _undisturbed_seconds(scene)
            # Each round has a generator of its own, since how far it gets depends on timing.
            luck = random.Random(chance.random())
            troubles = [one for one in TROUBLES if luck.random() < 0.5]
            troubles = [one for one in troubles if one not in options.without]
            tally.update(["rounds", *troubles])
            story = []
            try:
                _disturb(scene, luck, troubles, lasts, story)
                tally["repeated"] += scene.recover()
            except AssertionError:
                tally.update(["wrong", *(f"wrong {one}" for one in troubles)])
                traceback.print_exc()
                print(f"Round {tally['rounds']}: {'; '.join(story)}.")
                kept = tempfile.mkdtemp(prefix="metadocs-failure-")
                print(f"Kept in {shutil.copytree(scene.root, Path(kept) / 'scene', symlinks=True)}")
            tally["kills"] += sum(line.startswith("killed") for line in story)
            scene.let_gits_end()
            scene.reset()
    print(f"{tally['kills']} kills in {tally['rounds']} rounds: {tally['wrong']} ended wrongly.")
    for one in TROUBLES:
        print(f"  With {one}: {tally[one]} rounds, of which {tally[f'wrong {one}']} ended wrongly.")
    print(f"{tally['repeated']} model calls were made again, their replies not yet being saved.")
    raise SystemExit(1 if tally["wrong"] else 0)


def _disturb(scene, luck, troubles, lasts, story):
    """The run that is recovering from one kill is killed too. `story` gets what was done."""
    runs = luck.randint(4, _MOST_RUNS_IN_A_ROUND)
    clones = [scene.machine.repo, scene.machine.team]
    restored, switched = luck.choice(clones), luck.choice(clones)
    back_up_before = luck.choice([0, luck.randrange(runs)])
    restore_after, switch_for = luck.randrange(back_up_before, runs), luck.randrange(runs)
    has_work = True
    for number in range(runs):
        if "restore" in troubles and number == back_up_before:
            scene.back_up(restored)
            story.append(f"backed up {restored.name}")
        is_aside = "branch" in troubles and number == switch_for
        shift = luck.choice([0, *_SHIFTS]) if "clock" in troubles else 0
        # Later runs have less to do, and a run with nothing to do is not worth a kill.
        share = luck.uniform(0, 0.5 if number else 1)
        if has_work or is_aside:
            with scene.on_another_branch(switched) if is_aside else nullcontext():
                was_killed = scene.run_for(share * lasts, luck.random() < 0.5, shift)
                story.append(
                    (f"killed at {share:.0%}" if was_killed else "finished")
                    + (f" with {switched.name} on another branch" if is_aside else "")
                    + (f" with the clock moved {shift // 3600:+} h" if shift else "")
                )
            has_work = has_work and (was_killed or is_aside)
        if "restore" in troubles and number == restore_after:
            scene.restore(restored)
            story.append(f"restored {restored.name}")
            has_work = True


def _undisturbed_seconds(scene):
    started = time.perf_counter()
    assert wait(scene.start("run")) == 0
    seconds = time.perf_counter() - started
    scene.reset()
    return seconds


if __name__ == "__main__":
    main()
