"""Sessions that the real programs wrote, with a question, a plan and a fork, read back exactly."""

import random
import shutil

import pytest

from tests.support.indexing import Indexed
from tests.support.needs import needs
from tests.support.recording import codex, copilot


def assert_read_back(world, script, recorded):
    for folder in recorded.iterdir():
        shutil.copytree(folder, world.home / f".{folder.name}")
    world.configure(projects="all")
    index = Indexed()
    agent = script.SAMPLE.name
    read = [
        [(turn["role"], turn["text"]) for turn in world.json("sessions", one.id)["dialogue"]]
        for one in index.sessions
        if one.agent == agent
    ]
    assert sorted(read) == sorted(script.DIALOGUES)
    assert (index.result.new_turns, index.problems) == (script.TURNS_TO_DISTIL, [])
    assert {(one.project, one.skipped) for one in index.sessions} == {("shop", None)}


@pytest.mark.parametrize("script", [codex, copilot], ids=["codex", "copilot"])
def test_the_sample_reads_back_exactly(bare_world, script):
    assert_read_back(bare_world, script, script.SAMPLE)


@pytest.mark.slow
@pytest.mark.parametrize(
    "script",
    [
        pytest.param(one, id=name, marks=needs(one.PROGRAM, f"scripts/install-{name} has not run"))
        for name, one in (("codex", codex), ("copilot", copilot))
    ],
)
def test_what_the_installed_program_writes_reads_back_exactly(bare_world, script):
    script.record(recorded := bare_world.root / "recorded")
    assert_read_back(bare_world, script, recorded)


def test_a_codex_file_that_is_read_as_it_grows_gives_the_same_dialogue(bare_world):
    bare_world.configure(projects="all")
    folder = bare_world.home / ".codex/sessions"
    folder.mkdir(parents=True)
    chance = random.Random(1)
    contents = {folder / one.name: one.read_bytes() for one in codex.SAMPLE.rglob("rollout-*")}
    for share in [*sorted(chance.random() for _ in range(25)), 1]:
        for file, content in contents.items():
            file.write_bytes(content[: int(len(content) * share)])
        index = Indexed()
    expected = [[text for _, text in dialogue] for dialogue in codex.DIALOGUES]
    assert sorted(index.dialogues.values()) == sorted(expected)
    assert index.problems == []
