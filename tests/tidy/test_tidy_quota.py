def test_tidying_waits_for_the_quota_too_but_not_by_hand(world, renamed):
    world.configure(quota__daily_tokens=1)
    done = world.run("--scheduled")
    assert (done["calls"], done["quota"]["stopped"], done["problems"]) == (0, True, [])
    said = world.cli("tidy").stdout
    assert "1 call" in said
    assert "of today's 1 tokens" in said
    assert world.json("status")["quota"]["tokens_today"] > done["quota"]["tokens_today"]


def test_tidying_goes_on_when_the_quota_is_back(world, renamed):
    world.configure(quota__daily_tokens=1)
    assert world.run("--scheduled")["calls"] == 0
    world.configure(quota__daily_tokens=0)
    assert world.run("--scheduled")["calls"] == 1
