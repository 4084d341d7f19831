"""A run with nothing to do makes no call, and still notices whatever has changed."""

import shutil

import pytest

from tests.support.stories import BUG, BUG_ANSWER, BUG_PROMPT, made_up_token


def append(path, text):
    with path.open("a") as file:
        file.write(text)


@pytest.fixture
def idle(world):
    world.chat = world.session().exchange(BUG_PROMPT, BUG_ANSWER)
    world.model.replies(BUG)
    assert world.run()["added"] == 1
    world.model.follow()
    return world


def test_it_says_so_makes_no_call_and_is_recorded(idle):
    assert idle.cli("run").stdout == "Nothing new.\n"
    last = idle.json("status")["last_run"]
    assert (last["ok"], last["calls"], len(idle.model.calls)) == (True, 0, 1)


def test_new_dialogue_is_distilled(idle):
    idle.run()
    idle.chat.exchange("more")
    assert idle.run()["calls"] == 1


FAULTS = {
    "secret_in_document": lambda world: append(world.repo / "shop/bugs.md", made_up_token()),
    "repo_detached": lambda world: world.git("checkout", "-q", "--detach"),
    "repo_mid_merge": lambda world: (world.repo / ".git/MERGE_HEAD").touch(),
    "repo_missing": lambda world: shutil.rmtree(world.repo),
    "git_missing": lambda world: (world.bin / "git").unlink(),
    "database_damaged": lambda world: (world.state / "review.db").write_text("junk" * 99),
}


@pytest.mark.parametrize("code", FAULTS)
def test_a_fault_is_reported(idle, code):
    idle.run()
    FAULTS[code](idle)
    assert code in [problem["code"] for problem in idle.run(code=None)["problems"]]


def test_the_scheduled_run_loads_nothing_that_it_does_not_use(idle):
    idle.env["PYTHONPROFILEIMPORTTIME"] = "1"
    listed = idle.process("run", "--scheduled").stderr
    loaded = {line.rpartition("|")[2].strip() for line in listed.splitlines()}
    assert "metadocs.writing.writer" in loaded
    assert not loaded & {"jinja2", "sqlite_utils", "multiprocessing", "metadocs.sync"}
    assert "metadocs.distill.distiller" not in loaded
    assert idle.json("status")["last_run"]["scheduled"]
