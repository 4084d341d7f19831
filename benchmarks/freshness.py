"""What freshness costs for 2,000 entries in a checkout of 50,000 files. Exits 1 on a missed target.

python -m benchmarks.freshness
"""

import json
import random
import subprocess
import sys
import time
from collections import Counter

from benchmarks.measure import METADOCS, scratch_world, show, time_process, verdict
from metadocs.base.text import utc_day
from tests.support.recalling import put, register

FILES, ENTRIES, COMMITS, FUNCTIONS = 50_000, 2_000, 1_000, 30
MOST_SECONDS = 30
_DAY = 86_400


def path_of(file):
    return f"src/part{file // 100}/module{file}.py"


def source_of(file, first=0):
    """About 4 kB. A later version lacks the functions before `first`."""
    return "".join(
        f"def handle_{file}_step{number}(order, options):\n"
        f"    # Keep the total of step {number} in cents.\n"
        f"    return order.total * options.rate + {file * number}\n\n"
        for number in range(first, FUNCTIONS)
    )


def history(start):
    """For `git fast-import`. Each commit after the first removes a function from five files."""
    changes = [dict.fromkeys(range(FILES), 0)]
    changes += [dict.fromkeys(range(5 * number, 5 * number + 5), 1) for number in range(COMMITS)]
    for number, files in enumerate(changes):
        who = f"Dev <dev@example.com> {start + number * 600} +0000"
        yield f"commit refs/heads/main\ncommitter {who}\ndata <<END\nChange {number}\nEND\n"
        for file, first in files.items():
            text = source_of(file, first)
            yield f"M 100644 inline {path_of(file)}\ndata {len(text)}\n{text}\n"


def lay_out(world):
    """Returns the checkout, and how many entries should get each verdict."""
    start, top = int(time.time()) - 20 * _DAY, world.root / "shop"
    world.git("init", "-q", "-b", "main", top, at=world.root)
    world.git("remote", "add", "origin", "git@example.com:team/shop.git", at=top)
    command = ["git", "-C", top, "fast-import", "--quiet"]
    subprocess.run(command, input="".join(history(start)).encode(), env=world.env, check=True)
    world.git("reset", "-q", "--hard", at=top)
    commits = world.git("rev-list", "HEAD", at=top).split()
    world.set_up(tidy__in_run=False)
    register(world.repo, "shop", "remote:example.com/team/shop")
    chance, expected = random.Random(1), Counter()
    for number in range(ENTRIES):
        file, step = chance.randrange(FILES), chance.choice([0, 1, 2, 3, 4, 5, 6, 7, 8, FUNCTIONS])
        if step == FUNCTIONS or (step == 0 and file < 5 * COMMITS):
            expected["never" if step else "gone"] += 1
        fields = {
            "decided": f"`handle_{file}_step{step}()` in `{path_of(file)}` rounds the total.",
            "why": f"`handle_{file}_step9()` and `handle_{file}_step10()` expect cents.",
        }
        basis = {"branch": f"work-{number // 4}", "commits": commits[number // 4][:12]}
        meta = {"kind": "decision", "fields": fields, "date": utc_day(start), **basis}
        put(world.repo, "shop", f"Rounding {number}", **meta)
    return top, expected


def main():
    with scratch_world() as world:
        top, expected = lay_out(world)

        def cost(*arguments, **options):
            return time_process(world, *METADOCS, *arguments, cwd=top, **options)

        call = json.dumps({"session_id": "s", "cwd": str(top)}).encode()
        costs = {
            "git grep, one name": time_process(
                world, "git", "grep", "-c", "step0", "HEAD", cwd=top
            ),
            "verify, with no cache": cost("verify", "--json"),
            "verify": cost("verify", "--json"),
            "hook session-start": cost("hook", "session-start", stdin=call),
        }
        (top / path_of(FILES - 1)).write_text(source_of(FILES - 1) + "\n")
        world.git("commit", "-qam", "One more", at=top)
        costs["run after one commit"] = cost("run")
    show(costs)
    found = Counter(hit["freshness"]["code"] for hit in json.loads(costs["verify"].printed))
    seconds = costs["verify"].cpu
    met = [
        verdict(f"Marked: {dict(found)}", dict(expected), found == expected),
        verdict(f"verify: {seconds:.1f} s of CPU", f"under {MOST_SECONDS}", seconds < MOST_SECONDS),
    ]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
