"""A quick form of benchmarks/fuzz.py, and what the long form has found."""

import json
import signal
import sys

import pytest

from tests.support import fuzzing
from tests.support.agents import Turn, cursor, gemini, goose
from tests.support.indexing import Indexed


@pytest.fixture
def finishes():
    """For input that took hours. The limit is of processor time, and far from being reached."""
    previous = signal.signal(signal.SIGPROF, lambda *_: pytest.fail("it is not linear"))
    signal.setitimer(signal.ITIMER_PROF, 30)
    yield
    signal.setitimer(signal.ITIMER_PROF, 0)
    signal.signal(signal.SIGPROF, previous)


def test_damaged_stores(bare_world):
    readers = fuzzing.Readers(bare_world)
    for seed in range(150):
        readers(seed)


def test_damaged_replies():
    for seed in range(1000):
        fuzzing.protocol(seed)


def test_damaged_documents():
    for seed in range(100):
        fuzzing.documents(seed)


def test_an_old_answer_that_is_written_again_is_not_added_to_the_last(bare_world):
    chat = bare_world.session().user("one").assistant("First.", reply="same")
    copy = chat.path.read_bytes().splitlines(keepends=True)[-1]
    chat.user("two").assistant("Second.", reply="same")
    Indexed()
    chat.raw(copy)
    assert Indexed().said == ["one", "First.", "two", "Second."]


@pytest.mark.usefixtures("finishes")
def test_a_folder_with_endless_parents(bare_world):
    chat = bare_world.session()
    chat.common["cwd"] = "/a" * 100_000
    chat.exchange("one")
    assert Indexed().said == ["one", "Done."]


@pytest.mark.usefixtures("finishes")
@pytest.mark.parametrize(("agent", "tag"), [(gemini, "hook_context"), (cursor, "think")])
def test_tags_that_are_never_closed(bare_world, agent, tag):
    said = f"<{tag}>" * 60_000
    for write in agent.WRITERS.values():
        write(bare_world.home, str(bare_world.root), [Turn(f"a{said}", f"b{said}", 1)])
    assert Indexed().said == [f"a{said}", f"b{said}"]


def test_a_database_whose_schema_is_not_text_is_called_damaged(bare_world):
    path = goose.write_database(bare_world.home, "/a", [Turn("one", "First.", 1)])
    path.write_bytes(
        path.read_bytes().replace(b"CREATE TABLE messages", b"CREATE \xd4ABLE messages")
    )
    [failure] = Indexed().result.failures
    assert "damaged" in failure.message


def test_no_depth_of_nesting_costs_more_than_its_line(bare_world):
    chat = bare_world.session().exchange("one")
    for depth in range(sys.getrecursionlimit() - 200, sys.getrecursionlimit()):
        nested = "[" * depth + "]" * depth
        chat.raw(f'{{"odd": {json.dumps(chr(0xD800))}, "deep": {nested}}}\n'.encode())
    chat.exchange("two")
    assert Indexed().said == ["one", "Done.", "two", "Done."]
