"""Distilling a real set afresh, and tidying it. Exits 1 on a missed target.

  python -m benchmarks.real_distilling SET CLONE --growth RELEASE/bin/metadocs
  python -m benchmarks.real_distilling SET CLONE --through FOLDER --into RESULT
  python -m benchmarks.real_distilling SET CLONE --score RESULT

--growth compares the prompts' size with an earlier release's, on the set's own memory.
--through leaves each prompt in FOLDER for a model to answer, as `benchmarks.quality` does. RESULT
gets the scratch machine, `entries.json` and `held.json`. Have a fresh reader check those against
the final code and write RESULT/audit.json, in the form of the set's own, with two more keys:
`held_wrongly` and `open_beside_fix`, each a list of ids. --score reads that.
"""

import argparse
import json
import shutil
import sys
from pathlib import Path

from benchmarks.measure import METADOCS, scratch_world, time_process, verdict
from benchmarks.quality_pipeline import ask, relay_settings
from benchmarks.real_set import lay_out
from tests.support.world import World


def prompt_chars(options, program):
    with scratch_world() as world:
        lay_out(options.set, options.clone, world, with_memory=True)
        engine = ("--engine-command", world.model.program)
        time_process(world, *program, "init", world.repo, "--mine", *engine)
        time_process(world, *program, "run", "--max-calls", 1_000)
        prompts = [call["prompt"] for call in world.model.calls]
    distilling = [prompt for prompt in prompts if "\n=== TURN " in prompt]
    print(f"{program[0]}: {len(distilling)} calls, {sum(map(len, distilling)):,} characters")
    return sum(map(len, distilling))


def growth(options):
    more = prompt_chars(options, METADOCS) / prompt_chars(options, [options.growth]) - 1
    return verdict(f"prompts grow by {more:.1%}", "at most 15%", more <= 0.15)


def distil(options):
    options.through.mkdir(parents=True, exist_ok=True)
    # Its path is in the prompts. At one place, a second run can use the same replies.
    shutil.rmtree(place := options.into / "machine", ignore_errors=True)
    place.mkdir(parents=True)
    world = World(place)
    checkout = lay_out(options.set, options.clone, world, with_memory=False)
    world.configure(**relay_settings(options.through))
    time_process(world, *METADOCS, "init", world.repo)
    result = ask(world, "run", "--max-calls", 1_000, codes=(0, 1))
    print(json.dumps(result))
    (options.through / "finished").touch()
    time_process(world, *METADOCS, "verify", cwd=checkout)
    written = {"entries": ask(world, "list"), "held": ask(world, "review"), "run": result}
    for name, value in written.items():
        (options.into / f"{name}.json").write_text(json.dumps(value, indent=1))
    return not result["pending_sessions"]


def score(options):
    entries, audit, run = (
        json.loads((options.score / f"{name}.json").read_text())
        for name in ("entries", "audit", "run")
    )
    stories = json.loads((options.set / "labels.json").read_text())["expected"]
    lasting = [entry for entry in entries if not entry["expires"]]
    false = [one for one in lasting if audit["entries"][one["id"]]["truth"] == "false"]
    unmarked = [one for one in false if one["freshness"]["state"] != "stale"]
    full = [one for one in stories if audit["expected"][one["id"]]["cover"] == "full"]
    missed = [one["id"] for one in stories if one["importance"] == 3 and one not in full]
    operations = sum(run[name] for name in ("added", "updated", "retired", "merged", "held"))
    wrong, beside = len(audit["held_wrongly"]), len(audit["open_beside_fix"])
    print(f"{len(lasting)} lasting entries, {len(false)} false")
    return all(
        [
            _share("false and unmarked", len(unmarked), len(lasting), at_most=0.03),
            _share("stories not in full", len(stories) - len(full), len(stories), at_most=0.1),
            verdict(f"important stories not in full: {missed}", "none", not missed),
            verdict(f"open notes beside their fix: {beside}", "none", not beside),
            _share("held wrongly", wrong, operations, at_most=0.02),
        ]
    )


def _share(name, count, of, at_most):
    said = f"{name}: {count} of {of} ({count / of:.1%})"
    return verdict(said, f"at most {at_most:.0%}", count / of <= at_most)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    for name in ("set", "clone", "--growth", "--through", "--into", "--score"):
        parser.add_argument(name, type=lambda typed: Path(typed).absolute())
    options = parser.parse_args()
    if options.growth:
        return growth(options)
    if options.through and options.into:
        return distil(options)
    if options.score:
        return score(options)
    return parser.error("give --growth, --through with --into, or --score")


if __name__ == "__main__":
    sys.exit(not main())
