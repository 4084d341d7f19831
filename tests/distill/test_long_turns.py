from tests.support.stories import BUG, BUG_ANSWER, BUG_PROMPT, BUG_TITLE


def paste(name, lines):
    return "".join(f"GET /{name}/{number} 200\n" for number in range(lines))


def test_a_huge_paste_gets_half_of_each_run_until_all_of_it_is_read(world):
    world.configure(max_calls=6, batch_chars=4000)
    world.session().exchange(paste("orders", 1500)).exchange(BUG_PROMPT, BUG_ANSWER)
    world.model.follow({"when": BUG_PROMPT, "reply": BUG, "times": 1})
    first = world.run()
    assert (first["calls"], first["pending_sessions"], world.titles()) == (4, 1, [BUG_TITLE])
    assert [one["code"] for one in first["problems"]] == ["long_turn"]
    assert [world.run()["pending_sessions"] for _ in range(2)] == [1, 0]
    sent = "".join(world.model.prompts)
    assert all(line in sent for line in paste("orders", 1500).splitlines())
    assert world.run()["calls"] == 0


def test_several_pastes_share_that_half(world):
    world.configure(max_calls=4, batch_chars=4000)
    for name in ("shop", "blog"):
        world.session(name).exchange(paste(name, 1500))
    world.session(day="2026-11-04").exchange(BUG_PROMPT)
    world.run()
    assert any(BUG_PROMPT in prompt for prompt in world.model.prompts)


def test_a_long_turn_that_fits_in_that_half_is_read_at_once(world):
    world.configure(max_calls=8, batch_chars=4000)
    world.session().exchange(paste("orders", 600))
    result = world.run()
    assert (result["calls"], result["pending_sessions"], result["problems"]) == (4, 0, [])
