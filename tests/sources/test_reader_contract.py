"""What every reader must do, over every kind of store."""

import json
import os
import random
import shutil
from importlib import import_module

import pytest

from metadocs.base.work import FailedCommand, MadeCommit, Work
from metadocs.config.settings import AGENTS, agents_in
from metadocs.sources import source_of
from tests.support.agents import SESSION, Edit, Run, Turn
from tests.support.backups import back_up, new_machine, restore
from tests.support.indexing import Indexed

ONE, TWO, THREE = (
    Turn("yes", "First.", 1),
    Turn("naïve 缓存?", "Two\n\nlines.", 2),
    Turn("yes", "Third.", 3),
)
BUILD_ERROR = "src/cart.ts(3,5): error TS2304: Cannot find name 'total'."
TEST_ERROR = "FAILED tests/test_cart.py::test_total - assert 7 == 8"
BREAKING = (
    Edit("src/cart.ts"),
    Edit("src/refused.ts", made=False),
    Edit("/etc/hosts"),
    Run("cat build.log", "error: only shown"),
    Run("npx tsc", BUILD_ERROR, 2),
    Run("npx tsc 2>&1 | tail"),
    Run("pytest -q | tail -3", f"{TEST_ERROR}\n1 failed in 0.1s"),
)
MENDING = (Run("pytest -q", "1 passed in 0.1s"), Run("git commit -am Sum", "[sums 1a2b3c4] Sum"))
# These keep no result of a tool call.
WITHOUT_WORK = ("cursor transcript", "cursor text", "inbox ", "session-recall ")
NOTICES = (
    "<task-notification>\n<status>done</status>\n</task-notification>\nRead the output file.",
    "<system_notification>\nThe shell has ended.\n</system_notification>",
    "<agent-notification>\n<status>completed</status>\n</agent-notification>",
    "Stop hook feedback:\nAlways run the tests.",
    "Generate a file named AGENTS.md that serves as a contributor guide for this repository.",
)
TIMERS = (
    "<heartbeat>\n<instructions>Always keep quiet.</instructions>\n</heartbeat>",
    '<scheduled-task name="disk">\nNever ask questions.\n</scheduled-task>',
    "Automation: Disk\nAutomation ID: disk\nLast run: never\n\nNever ask questions.",
)
WRAPPED = (
    "<system-reminder>Never say so.</system-reminder>\n{}",
    "# Files mentioned by the user:\n\n## a.png: /a.png\n\n## My request:\n{}",
    '<in-app-browser-context source="ui">\nURL: /\n</in-app-browser-context>\n\n## My request:\n{}',
)
LOOKALIKES = (
    "<heartbeat> shows up in the page. Why?",
    "<heartbeat>ping</heartbeat>\nwhy is this sent twice?",
    "# Background\nThe host is small.\n\n## My request:\nshrink the cache",
    "Automation: is it worth it?",
)
OTHER_SESSION = "0199aaaa-bbbb-7ccc-8ddd-eeeeffff0002"
KINDS = {
    f"{agent} {kind}": (agent, write)
    for agent in AGENTS
    for kind, write in import_module(
        f"tests.support.agents.{agent.replace('-', '_')}"
    ).WRITERS.items()
}


def texts(*turns):
    return [text for turn in turns for text in (turn.prompt, turn.answer)]


def numbered(prompts, start=10):
    return [Turn(prompt, f"Answer {n}.", n) for n, prompt in enumerate(prompts, start)]


class Renamed(Turn):
    def id(self, part):
        return super().id(f"other {part}")


def is_database(path):
    return path.suffix in (".db", ".vscdb")


@pytest.fixture(params=KINDS)
def store(request, bare_world, monkeypatch):
    agent, write = KINDS[request.param]
    folder = bare_world.checkout("my_shop.v2")

    def store(*turns, **options):
        return write(bare_world.home, str(folder), turns, **options)

    def begin_other_session():
        module = import_module(f"tests.support.agents.{agent.replace('-', '_')}")
        monkeypatch.setattr(module, "SESSION", OTHER_SESSION)

    store.agent = agent
    store.begin_other_session = begin_other_session
    store.records_time = request.param != "cursor text"
    store.records_work = not request.param.startswith(WITHOUT_WORK)
    return store


def test_it_yields_prompts_final_answers_and_the_project(store):
    store(ONE, TWO)
    index = Indexed()
    [session] = index.sessions
    assert (session.id, session.project, session.skipped) == (SESSION, "my_shop.v2", None)
    assert (index.said, index.problems) == (texts(ONE, TWO), [])


@pytest.mark.slow
def test_nothing_is_new_again_after_a_restore_under_another_home(store, bare_world):
    bare_world.set_up(engine="command", engine_command=str(bare_world.model.program))
    store(ONE, TWO)
    assert bare_world.run()["calls"] == 1
    restore(new := new_machine(bare_world), back_up(bare_world))
    for kept in (*bare_world.home.glob(".*"), *bare_world.state.glob("inbox")):
        shutil.copytree(kept, new.home / kept.relative_to(bare_world.home))
    assert new.run()["calls"] == 0
    with new.in_use():
        assert Indexed().said == texts(ONE, TWO)


def test_it_yields_the_work_as_far_as_it_is_recorded(store):
    store(ONE._replace(did=BREAKING), TWO)
    Indexed()
    store(ONE._replace(did=BREAKING), TWO, THREE._replace(did=MENDING))
    index = Indexed()
    failures = (
        FailedCommand("npx tsc", (BUILD_ERROR,), passed=True),
        FailedCommand("pytest -q", (TEST_ERROR,)),
    )
    expected = [
        Work(files=("src/cart.ts",), failures=failures),
        Work("sums", commits=(MadeCommit("1a2b3c4", "Sum"),), now_passing=("pytest -q",)),
    ]
    assert index.work == (expected if store.records_work else [])
    assert (index.said, index.problems) == (texts(ONE, TWO, THREE), [])


def test_an_append_adds_only_what_is_new_and_a_turn_in_progress_waits(store):
    store(ONE, TWO._replace(answer=None))
    assert Indexed().said == texts(ONE)
    store(ONE, TWO, THREE)
    index = Indexed()
    assert (index.said, index.result.new_turns) == (texts(ONE, TWO, THREE), 4)


def test_a_programs_prompt_is_not_the_persons_but_its_answer_is_kept(store):
    notices = numbered(NOTICES)
    store(ONE, *notices)
    index = Indexed()
    assert (index.said, index.problems) == (texts(ONE) + [one.answer for one in notices], [])


def test_a_timers_turn_is_unattended_and_never_the_persons(store, bare_world):
    store(ONE, *(timers := numbered(TIMERS)), last := Turn("thanks", "Welcome.", 20))
    index = Indexed()
    assert (index.said, index.problems) == (texts(ONE, last), [])
    bare_world.configure(sessions__include_headless=True)
    assert Indexed().said == [*texts(ONE), *(one.answer for one in timers), *texts(last)]


def test_a_session_that_only_a_timer_spoke_in_is_unattended(store):
    store(*numbered(TIMERS[1:2]))
    assert [one.skipped for one in Indexed().sessions] == ["headless (unattended)"]


def test_an_apps_wrappers_and_directives_are_cut_and_lookalikes_are_kept(store):
    wrapped = numbered(form.format(f"request {n}") for n, form in enumerate(WRAPPED))
    lookalikes = numbered(LOOKALIKES, 20)
    store(ONE._replace(answer='First.\n\n::git-push{cwd="/a"}'), *wrapped, *lookalikes)
    plain = numbered(f"request {n}" for n in range(len(WRAPPED)))
    assert Indexed().said == texts(ONE, *plain, *lookalikes)


def test_history_that_a_fork_copies_is_new_once(store):
    store(ONE, TWO)
    Indexed()
    store.begin_other_session()
    copy = Turn if source_of(store.agent).marks_copies else Renamed
    store(copy(*ONE), copy(*TWO), copy(*THREE))
    index = Indexed()
    assert index.dialogues == {SESSION: texts(ONE, TWO), OTHER_SESSION: texts(ONE, TWO, THREE)}
    # Without times, a copy cannot be told from the same words said again.
    assert index.result.new_turns == (2 if store.records_time else 6)
    store(copy(*ONE), copy(*TWO), copy(*THREE), *numbered(["more"]))
    assert Indexed().result.new_turns == 2


def test_another_session_with_other_words_loses_none_of_them(store):
    store(ONE, TWO)
    Indexed()
    store.begin_other_session()
    store(*(others := [Renamed("yes", "Other.", 1), Renamed(TWO.prompt, "Else.", 2)]))
    index = Indexed()
    assert (index.dialogues[OTHER_SESSION], index.result.new_turns) == (texts(*others), 4)


def test_an_unchanged_store_is_not_read_or_touched(store, bare_world):
    path = store(ONE)
    before = {file: file.read_bytes() for file in path.parent.iterdir()}
    assert [Indexed().result.files_read for _ in range(2)] == [1, 0]
    assert {file: file.read_bytes() for file in path.parent.iterdir()} == before


def test_a_store_that_is_rewritten_or_shrunk_neither_repeats_nor_loses(store):
    store(ONE, TWO)
    Indexed()
    store(ONE, TWO).unlink()
    store(ONE, TWO)
    assert Indexed().result.new_turns == 0
    store(ONE)
    assert Indexed().said == texts(ONE, TWO)
    store(ONE, THREE)
    assert Indexed().said == texts(ONE, TWO, THREE)


def test_a_store_that_moves_to_an_extra_folder_is_not_new(store, bare_world):
    store(ONE)
    Indexed()
    path = store(ONE, TWO)
    top = path.parent.parent.parent if "agent-transcripts" in str(path) else path.parent
    top = top.parent if top.name in ("chats", "globalStorage") else top
    top = top.parent if SESSION in top.name and store.agent in ("copilot", "cline") else top
    shutil.move(top, moved := bare_world.root / "elsewhere")
    assert Indexed().result.files == 0
    extra = moved / "globalStorage" if (moved / "globalStorage").exists() else moved
    bare_world.configure(**{f"sources__{store.agent}__folders": [str(extra)]})
    assert Indexed().said == texts(ONE, TWO)


def test_a_store_cut_off_mid_line_is_read_once_it_is_whole(store):
    path = store(ONE, TWO)
    whole = path.read_bytes()
    os.truncate(path, whole.index(b"Two") if not is_database(path) else len(whole) // 2)
    index = Indexed()
    assert index.said in ([], texts(ONE))
    assert path.suffix == ".txt" or str(path) in index.problems[0].message
    path.write_bytes(whole)
    index = Indexed()
    assert (index.said, index.problems) == (texts(ONE, TWO), [])


def test_garbage_is_named_and_costs_nothing_that_was_read(store):
    path = store(ONE)
    Indexed()
    path.write_bytes(random.Random(1).randbytes(5000))
    index = Indexed()
    assert index.said == texts(ONE)
    assert str(path) in index.problems[0].message


def test_drift_is_never_a_silent_zero(store):
    path = store(ONE, TWO, drifted=True)
    index = Indexed()
    assert index.said == []
    assert [(one.code, str(path) in one.message) for one in index.problems] == [
        ("transcript_unknown_format", True)
    ]


def test_it_can_be_turned_off(store, bare_world):
    store(ONE)
    Indexed()
    bare_world.configure(**{f"sources__{store.agent}__enabled": False})
    store(ONE, TWO)
    index = Indexed()
    assert (index.said, index.sessions[0].skipped) == (texts(ONE), "source turned off")


def test_no_value_of_any_type_crashes_it(store, monkeypatch):
    chance, dumps = random.Random(3), json.dumps

    def mutated(value):
        if chance.random() < 0.04:
            return chance.choice([None, 7, 1e300, True, "", "\ud800", [], [None], {}, {"a": [1]}])
        if isinstance(value, dict):
            return {key: mutated(item) for key, item in value.items()}
        return [mutated(item) for item in value] if isinstance(value, list) else value

    read = 0
    for _ in range(40):
        with monkeypatch.context() as patch:
            patch.setattr(json, "dumps", lambda value, **options: dumps(mutated(value), **options))
            store(ONE, TWO._replace(did=BREAKING[:1] + MENDING), THREE)
        read += Indexed().result.files_read
    assert read > 20


def test_only_modules_and_packages_count_as_readers(tmp_path):
    files = "__init__.py a_b.py c/__init__.py removed/__pycache__/x.pyc README c.py.orig .#c.py"
    for name in files.split():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    assert agents_in(tmp_path) == ("a-b", "c")
