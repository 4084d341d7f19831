"""What distilling costs as the memory and the backlog grow, each beside its baseline.

Run: python -m benchmarks.distilling [prompt] [batch] [sharing] [parallel] [--rounds N]
"""

import argparse
import json
import random
import re
import statistics
import sys
from collections import defaultdict
from datetime import date, timedelta
from functools import cache, partial

from benchmarks import measure
from benchmarks.memories import KINDS, docstrings
from metadocs.entries import kinds, layout
from metadocs.entries.entry import Receipt, compose
from metadocs.entries.ids import derived_id
from tests.support.stories import fact, made_up_words

FEW, MANY = 100, 5_000
MORE_BATCHES = 20
SHORT_SESSIONS = 200
PROJECTS, CALL_SECONDS = 8, 2
# Cut and joined at random, such a word can come to stand before what looks like a secret.
_LABEL = re.compile("(?i)pass|pwd|secret|token|key|auth")


@cache
def texts():
    found = [text for text, _ in docstrings() if not _LABEL.search(text)]
    random.Random(1).shuffle(found)
    return found


def prose(chance, chars):
    text = ""
    while len(text) < chars:
        text += chance.choice(texts()) + " "
    return text[:chars].rpartition(" ")[0]


@cache
def entries(count):
    """Of every kind, with all their fields and two receipts, as a model leaves them."""
    chance, found = random.Random(count), []
    for number in range(count):
        kind = KINDS[number % len(KINDS)]
        names = [name for name in kinds.KINDS[kind].fields if name not in ("tags", "topic")]
        fields = {name: prose(chance, 140) for name in names}
        fields |= {"title": prose(chance, 70), "type": "fact", "scope": "project"}
        day, key = f"2026-{number % 9 + 1:02}-{number % 28 + 1:02}", derived_id(str(number))
        meta = {"id": key, "kind": kind, "origin": "distiller", "date": day}
        receipts = [
            Receipt(prose(chance, 80), role, "claude", f"{number:08x}", day)
            for role in ("user", "assistant")
        ]
        found.append(compose(f"shop/{kinds.KINDS[kind].file}", meta, fields, receipts))
    return found


def set_up(world, **settings):
    # The entries are cut from the same texts, so tidying would ask about many as twins.
    settings["tidy__in_run"] = False
    world.set_up(
        engine="command", engine_command=str(world.model.program), max_calls=10_000, **settings
    )


def fill(world, count):
    """One project with so many entries, committed, and a run that has seen them."""
    set_up(world, limits__project_entries=2 * MANY, batch_chars=6_000)
    (world.repo / "shop").mkdir()
    for path in {entry.path for entry in entries(count)}:
        sections = (entry.raw for entry in entries(count) if entry.path == path)
        (world.repo / path).write_text("\n".join([layout.heading_for(path), *sections]))
    world.git("add", ".")
    world.git("commit", "-qm", "Add entries")
    world.run()


def tell(world, stories, project="shop", chars=4_000):
    """A session for each story, and the rules by which the model makes an entry of each."""
    rules = []
    for story in stories:
        chance, quote = random.Random(story), made_up_words(f"quote {story}", 4)
        answer = f"{prose(chance, chars * 3 // 4)} {quote}."
        day = date(2026, 1, 1) + timedelta(story)
        world.session(project, day=day).exchange(prose(chance, chars // 4), answer)
        rules.append({"when": quote, "reply": fact(story, quote)})
    return rules


def timed_run(world, **expected):
    cost = measure.time_process(world, *measure.METADOCS, "run", "--json")
    counts = json.loads(cost.printed)
    assert {**expected, "pending_sessions": 0}.items() <= counts.items(), cost.printed
    return cost


def prompt_size(_):
    sizes = {}
    for count in (MANY, FEW):
        with measure.scratch_world() as world:
            fill(world, count)
            tell(world, range(MORE_BATCHES))
            timed_run(world, calls=MORE_BATCHES)
            assert all("=== KNOWN e1 " in prompt for prompt in world.model.prompts)
            sizes[count] = [len(call["prompt"]) for call in world.model.calls]
        print(f"{count:,} entries: {statistics.mean(sizes[count]):,.0f} characters a prompt")
    mean = sum(sizes[MANY]) / sum(sizes[FEW])
    worst = max(many / few for many, few in zip(sizes[MANY], sizes[FEW], strict=True))
    figure = f"prompt size: {mean:.2f}x over {MORE_BATCHES} sessions, and at worst {worst:.2f}x"
    return measure.verdict(figure, "at most 1.1x", worst <= 1.1)


def own_time(world, stories):
    """Of a run in which each batch adds an entry, less the time that the engine takes."""
    world.model.follow(*tell(world, stories))
    run = timed_run(world, calls=len(stories), added=len(stories))
    prompt = world.model.calls[-1]["prompt"].encode()
    call = partial(measure.time_process, world, world.model.program, stdin=prompt)
    [engine] = measure.side_by_side(9, call)
    return measure.Cost(run.wall - len(stories) * engine.wall, run.cpu - len(stories) * engine.cpu)


def batch_time(rounds):
    costs = defaultdict(list)
    for count in (MANY, FEW) * rounds:
        with measure.scratch_world() as world:
            fill(world, count)
            first, single = own_time(world, [0]), own_time(world, [1])
            several = own_time(world, range(2, 3 + MORE_BATCHES))
        more = (several.wall - single.wall, several.cpu - single.cpu)
        costs["each further batch", count].append(measure.Cost(*(x / MORE_BATCHES for x in more)))
        costs["a run of one batch", count].append(single)
        costs["the first such run", count].append(first)
    medians = {
        key: measure.side_by_side(rounds, partial(next, iter(found)))[0]
        for key, found in costs.items()
    }
    met = []
    for name in ("each further batch", "a run of one batch", "the first such run"):
        many, few = medians[name, MANY], medians[name, FEW]
        measure.show({f"{name}, {MANY:,} entries": many, f"{name}, {FEW} entries": few})
        if name == "the first such run":
            print(f"{name}, which fills the cache: {many.wall / few.wall:.2f}x wall")
        else:
            met.append(measure.ratio(name, many, few, at_most=3))
    return all(met)


def shared_calls(_):
    with measure.scratch_world() as world:
        set_up(world)
        rules = tell(world, range(SHORT_SESSIONS), chars=1_500)
        timed_run(world)
        prompts = world.model.prompts
    assert all(sum(rule["when"] in prompt for prompt in prompts) == 1 for rule in rules)
    fewer = SHORT_SESSIONS / len(prompts)
    figure = f"{SHORT_SESSIONS} short sessions in {len(prompts)} calls: {fewer:.1f}x fewer"
    return measure.verdict(figure, "at least 5x", fewer >= 5)


def slow_engine(batches, **settings):
    with measure.scratch_world() as world:
        set_up(world, batch_chars=6_000, **settings)
        stories = {
            f"project{number}": range(number * batches, (number + 1) * batches)
            for number in range(PROJECTS)
        }
        rules = {project: tell(world, own, project) for project, own in stories.items()}
        wait = {"python": f"import time; time.sleep({CALL_SECONDS})"}
        world.model.follow(*(rule | wait for own in rules.values() for rule in own))
        cost = timed_run(world, calls=PROJECTS * batches, added=PROJECTS * batches)
        for project, own in rules.items():
            prompts = [one for one in world.model.prompts if f"Project: {project}\n" in one]
            for place, (rule, prompt) in enumerate(zip(own, prompts, strict=True)):
                # In order, and after the entries of the earlier ones were written.
                assert rule["when"] in prompt
                assert prompt.count("=== KNOWN ") == place
    return cost


def parallel_calls(rounds):
    met = []
    for batches in (1, 3):
        alone, together = measure.side_by_side(
            rounds, partial(slow_engine, batches, parallel_calls=1), partial(slow_engine, batches)
        )
        measure.show({"one call at a time": alone, "by default": together})
        name = f"{PROJECTS} projects with {batches} to distil in each, faster by"
        met.append(measure.ratio(name, alone, together, at_least=3))
    return all(met)


PARTS = {
    "prompt": prompt_size,
    "batch": batch_time,
    "sharing": shared_calls,
    "parallel": parallel_calls,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"some of: {', '.join(PARTS)}")
    parser.add_argument("--rounds", type=int, default=3)
    asked = parser.parse_args()
    if unknown := set(asked.parts) - PARTS.keys():
        parser.error(f"there is no part {unknown.pop()}")
    met = [PARTS[name](asked.rounds) for name in asked.parts or PARTS]
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
