"""Several calls at once. Barriers in the fake model fix the order, so no test relies on time."""

import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from metadocs.config import Config
from metadocs.engines import Prompt, Unanswered, engine_for
from metadocs.engines.window import Window
from tests.support.mock_openai import MockOpenAi, refusal
from tests.support.stories import (
    BUG,
    BUG_ANSWER,
    BUG_PROMPT,
    BUG_TITLE,
    CHOICE,
    CHOICE_PROMPT,
    CHOICE_TITLE,
    operation,
)
from tests.support.world import is_alive, wait_until

APOLOGY = {"raw": "I'm sorry, but I can't help with that."}
# The oldest project's call, which is made alone.
OPENER = {"when": "opener"}
RULE_PROMPT = "In every project, indent with tabs"
RULE_TITLE = "Indent with tabs"
RULE = operation(
    "ADD note", RULE_PROMPT, title=RULE_TITLE, type="rule", scope="user", text="Indent with tabs."
)


def projects(world, *prompts):
    """One for each prompt, oldest first, after one that opens the run."""
    for number, prompt in enumerate(["opener", *prompts]):
        session = world.session(f"project{number}", day=f"2026-11-{number + 1:02}")
        session.user(prompt)
        # They end together, so that none goes ahead for being the latest.
        session.clock = session.clock.replace(day=10)
        session.assistant(BUG_ANSWER)


def calls_begun(world):
    log = world.model.folder / "calls.jsonl"
    return log.read_bytes().count(b"\n") if log.exists() else 0


def test_calls_overlap_up_to_the_setting(world):
    world.configure(parallel_calls=3)
    projects(world, *["hello"] * 5)
    # Each call leaves a file while it waits, and notes how many it sees once three have begun.
    here, seen = world.root / "here", world.root / "seen"
    here.mkdir()
    script = (
        f'echo > "{here}/$$"; "{world.model.program}"; set -- "{here}"/*; '
        f'echo $# >> "{seen}"; rm "{here}/$$"'
    )
    world.configure(engine_command=str(world.program("counting", script)))
    world.model.follow(OPENER, {"until": 4})
    assert world.run()["calls"] == 6
    counts = list(map(int, seen.read_text().split()))
    assert (counts[0], max(counts)) == (1, 3)


def test_a_projects_next_call_sees_what_its_last_one_added(world):
    world.configure(batch_chars=2000)
    projects(world, BUG_PROMPT, "slow")
    world.session("project1", day="2026-11-12").exchange("later " * 310)
    world.model.follow({"when": "later"}, {"when": "slow", "until": 4}, OPENER, {"reply": BUG})
    assert world.run()["added"] == 1
    assert "later" in world.model.prompts[3]
    assert f"title: {BUG_TITLE}" in world.model.prompts[3]


def test_the_cap_counts_calls_that_are_under_way(world):
    projects(world, *["hello"] * 4)
    world.model.follow(OPENER, {"until": 3})
    assert "cap on calls" in world.cli("run", "--max-calls", 3).stdout
    assert len(world.model.calls) == 3
    assert world.run()["calls"] == 2


def test_an_engine_that_is_logged_out_gets_one_call(claude_world):
    projects(claude_world, "hello", "hello")
    claude_world.model.follow({"stderr": "Not logged in", "exit": 1})
    assert claude_world.run(code=1)["calls"] == 1


def test_a_reply_under_way_is_kept_when_another_call_ends_the_run(world):
    projects(world, "crash", BUG_PROMPT, "never reached")
    world.configure(parallel_calls=2)
    crashed = world.root / "crashed"
    # The reply comes only once the program that crashed is gone and has been waited for.
    outlast = (
        f"import time\nwhile os.path.isdir(Path({str(crashed)!r}).read_text()): time.sleep(0.02)\n"
        "time.sleep(0.2)"
    )
    crash = f"Path('where').write_text(os.getcwd()); os.rename('where', {str(crashed)!r})"
    world.model.follow(
        OPENER,
        {"when": "crash", "until": 3, "python": crash, "exit": 1},
        {"until": str(crashed), "python": outlast, "reply": BUG},
    )
    result = world.run(code=1)
    assert (result["calls"], result["added"], result["pending_sessions"]) == (3, 1, 2)
    assert "parallel_calls 1" in result["problems"][0]["remedy"]


def test_replies_under_way_are_saved_when_a_commit_fails(world):
    projects(world, BUG_PROMPT, CHOICE_PROMPT)
    refused = world.root / "refused"
    hook = world.hook("pre-commit", f'echo > "{refused}"; exit 1')
    world.model.follow(
        OPENER,
        {"when": BUG_PROMPT, "until": 3, "reply": BUG},
        {"until": str(refused), "reply": CHOICE},
    )
    assert world.run(code=1)["calls"] == 3
    hook.unlink()
    assert world.run()["calls"] == 0
    assert sorted(world.titles()) == sorted([BUG_TITLE, CHOICE_TITLE])


def test_a_pause_stops_new_calls_and_keeps_the_replies_under_way(world):
    world.configure(parallel_calls=2)
    projects(world, *[BUG_PROMPT] * 3)
    go = world.root / "go"
    world.model.follow(OPENER, {"until": str(go), "reply": BUG})
    with world.start("run") as run:
        wait_until(lambda: calls_begun(world) == 3)
        world.cli("pause")
        go.touch()
        run.communicate()
    assert (run.returncode, len(world.model.calls), world.titles()) == (0, 3, [])
    world.cli("resume")
    result = world.run()
    assert (result["calls"], result["added"]) == (1, 3)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_run_that_is_stopped_leaves_no_engine_behind(world, number):
    projects(world, "hello", "hello", "hello")
    world.model.follow(OPENER, {"hang": True, "times": 3})
    # A shell's background job starts with SIGINT ignored.
    with world.start("run", preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as run:
        wait_until(lambda: len(world.model.hanging_processes()) == 6)
        run.send_signal(number)
        assert b"Traceback" not in run.communicate(timeout=60)[1]
    wait_until(lambda: not any(map(is_alive, world.model.hanging_processes())))
    if number != signal.SIGKILL:
        assert not list((world.root / "tmp").iterdir())
    assert world.run()["calls"] == 3


def test_a_call_is_allowed_the_time_to_wait_its_turn(world):
    world.configure(timeout=2)
    projects(world, "stuck", "hello")
    world.model.follow({"when": "stuck", "hang": True})
    world.run(code=1)
    assert "after 4 s" in world.problems()["engine_timeout"]


def test_an_engine_that_cannot_take_two_calls_gets_no_batch_parked(world):
    projects(world, *["hello"] * 4)
    lock = world.root / "lock"
    script = f'(set -C; echo > "{lock}") || exit 1; "{world.model.program}"; sleep 0.2; rm "{lock}"'
    world.configure(engine_command=str(world.program("jealous", script)))
    results = [world.run(code=None) for _ in range(3)]
    assert [one["parked"] for one in results] == [0, 0, 0]
    assert results[-1]["pending_sessions"] == 0


def test_failures_with_successes_begun_between_them_are_not_in_a_row(world):
    world.configure(parallel_calls=8)
    projects(world, "poison", "hello", "poison", "hello", "poison")
    world.model.follow(OPENER, {"when": "poison", "until": 6, **APOLOGY})
    result = world.run(code=1)
    assert (result["parked"], result["pending_sessions"]) == (3, 0)


def test_an_engine_that_breaks_in_mid_run_parks_nothing(world):
    world.configure(parallel_calls=4)
    projects(world, *["hello"] * 6)
    world.model.follow(OPENER, {"until": 5, **APOLOGY})
    result = world.run(code=1)
    # The opener, the four that went together, and three repairs one at a time.
    assert (result["calls"], result["parked"], result["pending_sessions"]) == (8, 0, 6)
    assert "engine_failing" in world.problems()


def test_two_projects_that_add_one_personal_entry_at_once_end_with_one(world):
    projects(world, RULE_PROMPT, RULE_PROMPT)
    world.model.follow(OPENER, {"until": 3, "reply": RULE})
    result = world.run()
    assert (result["added"], result["merged"], world.titles()) == (1, 1, [RULE_TITLE])


def test_of_two_updates_of_one_field_at_once_the_second_is_held(world):
    world.session(day="2026-10-01").exchange(RULE_PROMPT)
    world.model.replies(RULE)
    world.run()
    told = {word: f"Indent with tabs, except in {word}" for word in ("YAML", "Haskell")}
    projects(world)
    for word, text in told.items():
        world.session(word, day="2026-11-20").exchange(text)
    update = f"UPDATE HANDLE({RULE_TITLE})"
    rules = [
        {"when": word, "until": 4, "reply": operation(update, text, text=text)}
        for word, text in told.items()
    ]
    world.model.follow(*rules)
    result = world.run()
    assert (result["updated"], result["held"]) == (1, 1)
    assert "while the model was answering" in world.json("review")[0]["reason"]


def test_the_key_is_fetched_once(claude_world):
    asked = claude_world.root / "asked"
    fetch = claude_world.program("key", f'echo >> "{asked}"; echo dummy')
    claude_world.configure(api_key_command=str(fetch))
    projects(claude_world, "hello", "hello")
    claude_world.model.follow(OPENER, {"until": 3})
    claude_world.run()
    assert [call["env"]["ANTHROPIC_API_KEY"] for call in claude_world.model.calls] == ["dummy"] * 3
    assert asked.read_text() == "\n"


def test_a_server_on_this_machine_is_given_one_call_at_a_time():
    with MockOpenAi() as api:
        assert not engine_for(Config(engine="openai", base_url=api.url)).takes_several_calls()


def test_overflows_in_several_threads_leave_the_least_room():
    with MockOpenAi() as api, ThreadPoolExecutor(4) as threads:
        api.script = [refusal(400, "the prompt is too long")]
        engine = engine_for(Config(engine="openai", base_url=api.url))
        assert engine.room("") is None
        sizes = (40_000, 10_000, 30_000, 20_000)
        calls = [threads.submit(engine.complete, Prompt("", "x" * size)) for size in sizes]
        assert all(isinstance(call.exception(), Unanswered) for call in calls)
        assert engine.room("") == 5_000


def test_a_late_overflow_does_not_widen_the_window():
    window = Window()
    window.overflowed(Prompt("", "x" * 10_000), 0)
    window.overflowed(Prompt("", "x" * 40_000), 0)
    assert window.room("") == 5_000
