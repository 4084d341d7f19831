"""A run after one turn is appended to a large transcript, against the same for a small one.

Run: python -m benchmarks.append [--agent claude|codex|gemini] [--megabytes N] [--rounds N]
"""

import argparse
import json
import sys
from contextlib import ExitStack
from functools import partial
from itertools import count

from benchmarks import measure
from benchmarks.corpus import made_up_turns, write_corpus, write_rollout
from tests.support.agents import Turn, codex, gemini
from tests.support.transcripts import Transcript

SMALL_MEGABYTES = 2
PROMPT, ANSWER = "Why is the export empty?", "The filter dropped it."
# By command: what its JSON must say after one more prompt and answer.
EXPECTED = {"index": {"new_turns": 2}, "run": {"calls": 1, "pending_sessions": 0}}


def claude_session(world, megabytes):
    """Writes one session, and returns a function that adds a turn to it."""
    root = world.home / ".claude/projects"
    write_corpus(root, 1, megabytes, [world.checkout()])
    [path] = root.glob("*/*.jsonl")
    chat = Transcript(world.root, world.checkout())
    chat.path, chat.id = path, path.stem
    with path.open("rb") as file:
        for line in file:
            chat.last = json.loads(line).get("uuid", chat.last)
    return lambda: chat.user(PROMPT).call().result().assistant(ANSWER)


def codex_session(world, megabytes):
    path = write_rollout(codex.rollout(world.home), megabytes, world.checkout())
    minutes = count(100_000)

    def add_turn():
        records = codex.records_of([Turn(PROMPT, ANSWER, next(minutes))], "paginated")
        with path.open("a") as file:
            file.writelines(json.dumps(record) + "\n" for record in records)

    return add_turn


def gemini_session(world, megabytes):
    path, minutes = gemini.write_log(world.home, str(world.checkout()), []), count(100_000)

    def add(turn):
        with path.open("a") as file:
            file.writelines(json.dumps(one) + "\n" for one in gemini.messages_of([turn]))

    for turn in made_up_turns():
        if path.stat().st_size > megabytes * 1e6:
            break
        add(turn)
    return lambda: add(Turn(PROMPT, ANSWER, next(minutes)))


SESSIONS = {"claude": claude_session, "codex": codex_session, "gemini": gemini_session}


def distilled_session(world, agent, megabytes):
    world.set_up(engine="command", engine_command=str(world.model.program), batch_chars=500_000)
    add_turn = SESSIONS[agent](world, megabytes)
    assert world.run("--max-calls", 10_000)["pending_sessions"] == 0
    return add_turn


def after_one_turn(world, add_turn, command):
    add_turn()
    cost = measure.time_process(world, *measure.METADOCS, command, "--json")
    assert EXPECTED[command].items() <= json.loads(cost.printed).items(), cost.printed
    return cost


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--agent", choices=SESSIONS, default="claude")
    parser.add_argument("--megabytes", type=int, default=200)
    parser.add_argument("--rounds", type=int, default=9)
    asked = parser.parse_args()
    met = []
    with ExitStack() as stack:
        cases = []
        for size in (asked.megabytes, SMALL_MEGABYTES):
            world = stack.enter_context(measure.scratch_world())
            add_turn = distilled_session(world, asked.agent, size)
            cases.append(partial(after_one_turn, world, add_turn))
        for command in EXPECTED:
            contestants = [partial(case, command) for case in cases]
            large, small = measure.side_by_side(asked.rounds, *contestants)
            measure.show(
                {
                    f"{command}, {asked.megabytes} MB": large,
                    f"{command}, {SMALL_MEGABYTES} MB": small,
                }
            )
            met.append(measure.ratio("large / small", large, small, at_most=1.5))
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
