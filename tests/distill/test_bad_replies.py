import pytest

from tests.support.stories import BUG, BUG_ANSWER, BUG_PROMPT, BUG_TITLE, CHOICE, CHOICE_PROMPT

APOLOGY = {"raw": "I'm sorry, but I can't help with that."}
POISON = {"when": "poison", **APOLOGY}


def test_one_repair_call_says_what_was_wrong(world):
    world.session().exchange(BUG_PROMPT, BUG_ANSWER)
    world.model.follow({"reply": BUG.replace("cause:", "why:"), "times": 1}, {"reply": BUG})
    result = world.run()
    assert (result["calls"], result["added"]) == (2, 1)
    assert "missing the field `cause`" in world.model.prompts[1]


@pytest.mark.parametrize("bad", [APOLOGY, {"raw": CHOICE + BUG[:150]}], ids=["refused", "cut"])
def test_a_bad_reply_changes_nothing_and_is_parked_until_a_retry(world, bad):
    chat = world.session().exchange(f"{CHOICE_PROMPT}. {BUG_PROMPT}", BUG_ANSWER)
    world.model.follow(bad)
    head = world.git("rev-parse", "HEAD")

    result = world.run(code=1)
    assert (result["calls"], result["parked"]) == (2, 1)
    assert (world.git("rev-parse", "HEAD"), world.git("status", "--porcelain")) == (head, "")
    assert world.run()["calls"] == 0
    assert world.json("status")["parked"] == 1

    world.model.follow({"when": BUG_PROMPT, "reply": BUG})
    chat.exchange("later dialogue")
    assert (world.run()["calls"], world.titles()) == (1, [])
    world.run("--retry")
    assert (world.titles(), world.problems()) == ([BUG_TITLE], {})


def test_a_batch_is_split_by_session_and_then_by_exchange(world):
    world.session(day="2026-11-01").exchange("fine").exchange("poison").exchange(CHOICE_PROMPT)
    world.session(day="2026-11-02").exchange(BUG_PROMPT, BUG_ANSWER)
    world.model.follow(
        POISON, {"when": BUG_PROMPT, "reply": BUG}, {"when": "cookies", "reply": CHOICE}
    )
    result = world.run(code=1)
    assert (result["added"], result["parked"], result["pending_sessions"]) == (2, 1, 0)
    world.model.follow()
    world.run("--retry")
    assert world.model.prompts[-1].count("=== TURN") == 2


def test_repair_and_splitting_carry_on_across_capped_runs(world):
    world.session(day="2026-11-01").exchange("poison")
    world.session(day="2026-11-02").exchange(BUG_PROMPT, BUG_ANSWER)
    world.model.follow(POISON, {"reply": BUG})
    assert [world.cli("run", "--max-calls", 1, code=None).returncode for _ in range(4)] == [
        0,
        0,
        1,
        0,
    ]
    assert (world.titles(), len(world.model.calls)) == ([BUG_TITLE], 4)


def test_several_failures_in_a_row_end_the_run_and_park_nothing(world):
    for number in range(8):
        world.session(f"project{number % 4}").exchange("hello")
    world.model.follow(APOLOGY)
    result = world.run(code=1)
    assert (result["parked"], result["pending_sessions"]) == (0, 8)
    assert result["calls"] < 10
    assert "engine_failing" in world.problems()
    world.model.follow()
    assert world.run()["pending_sessions"] == 0


def test_a_session_that_always_fails_costs_few_calls(world):
    chat = world.session()
    for number in range(64):
        chat.exchange(f"question {number}")
    world.model.follow(APOLOGY)
    result = world.run(code=1)
    assert (result["calls"] <= 15, result["pending_sessions"]) == (True, 0)


@pytest.mark.parametrize("rule", [POISON, {"when": "poison", "exit": 1}], ids=["bad", "crash"])
def test_dialogue_that_ends_every_run_does_not_block_the_rest_for_ever(world, rule):
    world.configure(batch_chars=2000)
    for day in (1, 2, 3):
        world.session(day=f"2026-11-0{day}").exchange("poison " * 250)
    world.session(day="2026-11-04").exchange(BUG_PROMPT, BUG_ANSWER)
    world.model.follow(rule, {"reply": BUG})
    for _ in range(10):
        if not world.run(code=1)["pending_sessions"]:
            break
    assert (world.titles(), world.json("status")["parked"]) == ([BUG_TITLE], 3)
    assert world.run()["calls"] == 0


@pytest.mark.parametrize("rule", [APOLOGY, {"exit": 1}], ids=["bad", "crash"])
def test_an_engine_that_stays_broken_parks_nothing_however_long(world, rule):
    for project in ("shop", "blog", "wiki"):
        world.session(project).exchange("hello")
    world.model.follow(rule)
    assert [world.run(code=1)["parked"] for _ in range(5)] == [0] * 5
    world.run("--max-calls", 0)
    assert any(code.startswith("engine_") for code in world.problems())
