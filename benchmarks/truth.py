"""How many of a real memory's false entries git alone marks. Exits 1 on a missed target.

  python -m benchmarks.truth SET CLONE
  python -m benchmarks.truth SET CLONE --memory DIR --audit FILE --release PROGRAM

The audit says of each entry whether it is `true`, `partly` or `false`. Entries with `expires` are
left out, since time retires them.
"""

import argparse
import json
import sys
from pathlib import Path

from benchmarks.measure import METADOCS, scratch_world, time_process, verdict
from benchmarks.real_set import lay_memory, lay_out

LEAST_FALSE, MOST_TRUE = 0.6, 0.05
GRADES = {"false": "false", "partly": "partly wrong", "true": "true"}


def check(program, options):
    """The lasting entries' ids, the reason for each mark, and the cost of `verify`."""
    with scratch_world() as world:
        checkout = lay_out(options.set, options.clone, world, with_memory=False)
        lay_memory(options.memory or options.set / "memory", world)
        time_process(world, *program, "init", world.repo, "--mine", "--engine", "extractive")
        cost = time_process(world, *program, "verify", "--json", cwd=checkout)
        listed = json.loads(time_process(world, *program, "list", "--json").printed)
    states = {hit["id"]: hit["freshness"] for hit in json.loads(cost.printed)}
    marks = {key: one["reason"] for key, one in states.items() if one["state"] == "stale"}
    return [hit["id"] for hit in listed if not hit["expires"]], marks, cost


def report(name, program, options):
    """Prints the counts, and returns the share of each grade that is marked."""
    lasting, marks, cost = check(program, options)
    audit = json.loads((options.audit or options.set / "audit.json").read_text())["entries"]
    if unaudited := [key for key in lasting if key not in audit]:
        raise SystemExit(
            f"The audit lacks {', '.join(unaudited)}. Give this memory's with --audit."
        )
    shares, counts = {}, []
    for grade, words in GRADES.items():
        graded = [key for key in lasting if audit[key]["truth"] == grade]
        marked = sum(key in marks for key in graded)
        shares[grade] = marked / max(len(graded), 1)
        counts.append(f"{marked} of {len(graded)} {words} ({shares[grade]:.0%})")
        if options.reasons:
            for key in graded:
                print(f"  {grade:6} {key[-8:]} {marks.get(key, '-')}")
    print(f"{name} marks {', '.join(counts)}, in {cost.cpu:.1f} s of CPU")
    return shares


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("set", type=Path, help="the real set's folder")
    parser.add_argument("clone", type=Path, help="a git folder of its repository")
    parser.add_argument("--memory", type=Path, help="another memory of the same sessions")
    parser.add_argument("--audit", type=Path, help="the audit of that memory")
    parser.add_argument("--release", type=Path, help="an earlier `metadocs` to compare with")
    parser.add_argument("--reasons", action="store_true", help="list each entry and its mark")
    options = parser.parse_args()
    if options.release:
        report("The release", [options.release.absolute()], options)
    shares = report("This code", METADOCS, options)
    false, true = shares["false"], shares["true"]
    met = [
        verdict(
            f"False and marked: {false:.0%}", f"at least {LEAST_FALSE:.0%}", false >= LEAST_FALSE
        ),
        verdict(f"True and marked: {true:.0%}", f"at most {MOST_TRUE:.0%}", true <= MOST_TRUE),
    ]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
