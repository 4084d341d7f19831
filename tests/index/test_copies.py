"""History that comes again under other ids, and ids that come again for other history."""

import os

import pytest

from tests.support.agents import SESSION, Turn, claude, codex, goose, write_lines
from tests.support.indexing import Indexed
from tests.support.stories import BUG_ANSWER, BUG_PROMPT

BUG, TWO, THREE = Turn(BUG_PROMPT, BUG_ANSWER, 1), Turn("yes", "Done.", 2), Turn("q3", "a3", 3)
IMPORT, OTHER = (f"0199aaaa-bbbb-7ccc-8ddd-eeeeffff001{n}" for n in range(2))


@pytest.fixture
def shop(world):
    return str(world.checkout())


def texts(*turns):
    return [text for turn in turns for text in (turn.prompt, turn.answer)]


@pytest.mark.parametrize("order", [1, -1])
def test_an_import_and_its_original_are_new_once_in_either_order(world, shop, order):
    writes = [
        lambda *turns: claude.write(world.home, shop, turns),
        lambda *turns: codex.write_import(world.home, shop, IMPORT, turns),
    ][::order]
    new = []
    for turns in ([BUG], [BUG, TWO]):
        for write in writes:
            write(*turns)
            new.append((index := Indexed()).result.new_turns)
    assert new == [2, 0, 2, 0]
    assert index.dialogues == dict.fromkeys((SESSION, IMPORT), texts(BUG, TWO))


def test_what_is_said_after_an_import_is_new_even_if_the_original_says_it_too(world, shop):
    claude.write(world.home, shop, [BUG, TWO])
    path = codex.write_import(world.home, shop, IMPORT, [BUG])
    later = write_lines(world.root / "later", codex.records_of([TWO._replace(minute=9)]))
    path.write_text(path.read_text() + later.read_text())
    assert Indexed().result.new_turns == 6


def test_an_import_shares_nothing_with_a_session_that_has_the_same_small_talk(world, shop):
    claude.write(world.home, shop, [THREE, TWO])
    codex.write_import(world.home, shop, IMPORT, [BUG, TWO])
    assert Indexed().result.new_turns == 8


def test_the_same_words_at_another_time_or_in_another_project_are_no_copy(world, shop):
    claude.write(world.home, shop, [BUG])
    codex.write("legacy", world.home, shop, [BUG._replace(minute=7)])
    codex.write_import(world.home, str(world.checkout("blog")), IMPORT, [BUG])
    assert Indexed().result.new_turns == 6


def test_an_import_does_not_bring_back_a_purged_session(world, shop):
    claude.write(world.home, shop, [BUG])
    world.cli("index")
    world.cli("sessions", SESSION, "--purge", "--yes")
    codex.write_import(world.home, shop, IMPORT, [BUG])
    assert (world.run()["calls"], Indexed().dialogues[IMPORT]) == (0, [])


def test_an_import_does_not_make_a_scripts_prompt_the_persons(world):
    chat = world.session(entrypoint="sdk-cli").exchange(BUG_PROMPT, BUG_ANSWER)
    Indexed()
    codex.write_import(world.home, chat.common["cwd"], IMPORT, [BUG])
    assert [one.skipped for one in Indexed().sessions] == ["headless (unattended)"] * 2


def test_a_claude_fork_that_renames_its_records_and_says_so(world):
    world.session().exchange("one", "1")
    Indexed()
    fork, origin = world.session(day="2026-11-04"), {"forkedFrom": {"sessionId": "s"}}
    fork.user("one", **origin).assistant("1", **origin).exchange("one", "1")
    index = Indexed()
    assert (index.result.new_turns, index.dialogues[fork.id]) == (2, ["one", "1"] * 2)


def goose_file(world, place, folder, prompt, answer):
    said = [("user", prompt), ("assistant", answer)]
    lines = [
        {"id": f"m{n}", "role": role, "created": 1e9 + len(prompt)}
        | {"content": [{"type": "text", "text": text}]}
        for n, (role, text) in enumerate(said)
    ]
    return write_lines(world.root / place / "20260528_1.jsonl", [{"working_dir": folder}, *lines])


@pytest.mark.parametrize("projects", [("shop", "blog"), ("shop", "shop")])
def test_two_machines_that_number_their_sessions_alike_lose_nothing(world, projects):
    said = [("one", "1"), ("another", "2")]
    files = [
        goose_file(world, f"machine {n}", str(world.checkout(name)), *said[n])
        for n, name in enumerate(projects)
    ]
    world.configure(sources__goose__folders=[str(file.parent) for file in files])
    index = Indexed()
    assert sorted(text for one in index.dialogues.values() for text in one) == sorted(sum(said, ()))
    assert sorted(one.project for one in index.sessions) == sorted(set(projects))
    for file in files:
        os.utime(file, (1e9, 1e9))
    again = Indexed()
    assert (again.result.files_read, again.result.new_turns) == (2, 0)
    assert again.dialogues == index.dialogues


def test_a_session_with_a_plain_name_that_is_moved_to_another_project_is_not_new(world, shop):
    world.configure(sources__goose__folders=[str(world.root / "here")])
    goose.write_file(world.home, shop, [THREE]).rename(file := world.root / "s.jsonl")
    (world.root / "here").mkdir()
    file = file.rename(world.root / "here/s.jsonl")
    assert Indexed().result.new_turns == 2
    file.write_text(file.read_text().replace(shop, str(world.checkout("blog"))))
    index = Indexed()
    assert (index.result.new_turns, len(index.sessions)) == (0, 1)


def test_codex_files_of_one_name_in_two_folders_are_both_read(world, shop):
    first = codex.write("legacy", world.home, shop, [BUG])
    records = [codex.meta(shop, OTHER), *codex.records_of([THREE])]
    write_lines(world.home / ".codex/archived_sessions" / first.name, records)
    assert Indexed().dialogues == {SESSION: texts(BUG), OTHER: texts(THREE)}
