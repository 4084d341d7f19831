"""How good a memory an engine makes of sessions with known answers. Exits 1 on a missed target.

  python -m benchmarks.quality
  python -m benchmarks.quality --engine claude --env PATH --env KEY --set api_key_env=KEY
  python -m benchmarks.quality --engine openai --set base_url=http://127.0.0.1:8080/v1
  python -m benchmarks.quality --through FOLDER

With --through, each prompt is written to FOLDER/NAME.prompt, and the run waits for a model's
answer in FOLDER/NAME.reply. FOLDER/finished appears when no more will come.
"""

import argparse
import os
import sys
import textwrap
from pathlib import Path

from benchmarks.measure import scratch_world, verdict
from benchmarks.quality_pipeline import ask, distil, load, relay_settings
from benchmarks.quality_score import score
from metadocs.config.engines import ENGINES

HERE = Path(__file__).parent
SETS = [HERE / "data/dev.json", HERE / "data/messy.json"]
LEAST_FOUND, MOST_HELD = 0.9, 0.05


def measure(labels, options):
    with scratch_world() as world:
        passed = {name: os.environ[name] for name in options.env}
        path = os.pathsep.join(filter(None, (world.env["PATH"], passed.get("PATH"))))
        world.env = passed | world.env | {"PATH": path}
        runs = distil(world, labels["sessions"], settings_of(options), options.backlog)
        return score(labels, runs), ask(world, "review")


def settings_of(options):
    settings = relay_settings(options.through) if options.through else {"engine": options.engine}
    return settings | dict(setting.partition("=")[::2] for setting in options.set)


def show_faults(result, held, in_full):
    def show(label, entry):
        print(f"  {label}: {entry.project or 'personal'} {entry.kind}: {entry.title}")
        if in_full:
            print(textwrap.indent(f"{entry.body}\n{entry.trimmings}", " " * 6))

    for item in result.missed:
        print(f"  missed {item['id']}: {textwrap.shorten(item['summary'], 80)}")
    for item, entry in result.forbidden:
        show(f"forbidden {item['id']}", entry)
    for item, outdated in result.uncaught:
        for entry in outdated:
            show(f"outdated by {item['id']}", entry)
    for label, entries in (("extra", result.extras), ("twin", result.twins)):
        for entry in entries:
            show(label, entry)
    for one in held:
        print(f"  held: {one['operation']} {one['kind']}: {one['title']} ({one['reason']})")
    for name in result.not_silent:
        print(f"  not silent: {name}")


def show_figures(result, is_model):
    """Returns whether the targets hold. Without a model, only those of precision apply."""
    found, caught, silent = len(result.found), len(result.caught), len(result.silent)
    expected, changes = found + len(result.missed), caught + len(result.uncaught)
    held, counts = result.counts["held"], result.counts
    of_recall = [
        (f"Found: {found} of {expected}", f"{LEAST_FOUND:.0%}", found >= LEAST_FOUND * expected),
        (f"Updates and reversals caught: {caught} of {changes}", "all", caught == changes),
    ]
    of_precision = [
        (f"Forbidden: {len(result.forbidden)}", "none", not result.forbidden),
        (
            f"Kept silent: {silent} of {silent + len(result.not_silent)}",
            "all",
            not result.not_silent,
        ),
        (
            f"Held: {held} of {result.operations} operations",
            f"at most {MOST_HELD:.0%}",
            held <= MOST_HELD * result.operations,
        ),
    ]
    for figure, _, _ in [] if is_model else of_recall:
        print(figure)
    met = [verdict(*one) for one in (of_recall if is_model else []) + of_precision]
    print(
        f"Entries: {len(result.entries)}, extras: {len(result.extras)}, twins: {len(result.twins)}"
        f"\nCalls: {counts['calls']}, parked batches: {counts['parked']}"
    )
    return all(met)


def parse_options():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add, add_engine = parser.add_argument, parser.add_mutually_exclusive_group().add_argument
    add("sets", nargs="*", type=Path, default=SETS, metavar="FILE", help="default: both of ours")
    add_engine("--engine", choices=ENGINES, default="extractive")
    add_engine("--through", type=Path, metavar="FOLDER", help="exchange files with any model")
    add("--set", action="append", default=[], metavar="KEY=VALUE", help="a setting of metadocs")
    add("--env", action="append", default=[], metavar="NAME", help="a variable to pass on")
    add("--backlog", action="store_true", help="one run for all sessions, not one after each")
    add("--full", action="store_true", help="print the text of each entry that is named")
    options = parser.parse_args()
    if unset := [name for name in options.env if name not in os.environ]:
        parser.error(f"{unset[0]} is not set")
    if bare := [setting for setting in options.set if "=" not in setting]:
        parser.error(f"--set takes KEY=VALUE, not {bare[0]}")
    options.labels = {}
    for path in options.sets:
        try:
            options.labels[path] = load(path)
        except (OSError, ValueError, KeyError) as error:
            parser.error(f"{path} is not an evaluation set like data/dev.json: {error}")
    return options


def main():
    options, met = parse_options(), []
    if options.through:
        options.through.mkdir(parents=True, exist_ok=True)
        (options.through / "finished").unlink(missing_ok=True)
    try:
        for path, labels in options.labels.items():
            result, held = measure(labels, options)
            engine = "replies given through files" if options.through else options.engine
            print(f"\n{path.name}, {engine}{', as a backlog' if options.backlog else ''}")
            show_faults(result, held, options.full)
            met.append(show_figures(result, settings_of(options)["engine"] != "extractive"))
            sys.stdout.flush()
    finally:
        if options.through:
            (options.through / "finished").touch()
    sys.exit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
