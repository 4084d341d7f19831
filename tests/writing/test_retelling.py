"""What the person removed or corrected, told again from the same session."""

import pytest

from tests.support.stories import CHOICE, CHOICE_PROMPT, learn, operation


def decision(quote, title, decided):
    return operation("ADD decision", quote, title=title, decided=decided, why="Less to operate.")


def redo(world, *operations):
    world.model.replies(*operations)
    return world.run("--redo", "--project", "shop")


@pytest.fixture(params=["forgotten", "rejected"])
def chat(world, request):
    """A session whose decision the person has removed."""
    session = world.session().exchange(CHOICE_PROMPT)
    world.model.replies(CHOICE)
    world.configure(review="all" if request.param == "rejected" else "flagged")
    world.run()
    if request.param == "rejected":
        world.cli("reject", world.json("review")[0]["id"])
    else:
        world.cli("forget", world.json("list")[0]["id"], "--reason", "noise")
    world.configure(review="flagged")
    return session


def test_a_removed_story_does_not_return_reworded_or_put_as_a_negation(world, chat):
    reworded = decision("Keep sessions in cookies", "Cookies hold the login", "Use the browser.")
    negated = decision("we have no Redis to run", "No Redis for sessions", "Use signed cookies.")
    result = redo(world, reworded, negated)
    assert (result["dropped"], result["held"], world.titles()) == (1, 1, [])


@pytest.mark.parametrize("title", ["No sessions in signed cookies", "Sessions live in Redis"])
def test_a_later_reversal_in_the_same_session_is_held_and_not_dropped(world, chat, title):
    chat.exchange("I changed my mind, move them to Redis")
    world.model.replies(decision("move them to Redis", title, "Session state is kept in Redis."))
    assert world.run()["held"] == 1


def test_a_redo_does_not_add_the_claim_that_the_person_corrected(world):
    learn(world, CHOICE)
    file = world.repo / "shop/decisions.md"
    comment = file.read_text().splitlines()[3]
    file.write_text(corrected := f"## Logins use Postgres\n{comment}\n\nA table holds them.\n")
    assert redo(world, CHOICE)["dropped"] == 1
    assert file.read_text() == corrected
