"""`init` and a first `join`, in a terminal and without one."""

import pytest

from metadocs.packs.markdown.files import claude_slug
from tests.schedule.firing import linux_only
from tests.support.people import Machine, bare_remote, offline, person, share
from tests.support.stories import BUG, BUG_ANSWER, BUG_PROMPT, BUG_TITLE, made_up_token
from tests.support.terminal import CTRL_C, CTRL_D, Terminal

pytestmark = linux_only
YES, NO = "y\n", "n\n"


@pytest.fixture
def newcomer(bare_world):
    """With Claude Code, a cron, and a session."""
    world = bare_world
    world.model.pose_as_claude()
    world.model.replies(BUG)
    world.crontab = world.fake_crontab()
    world.session().exchange(BUG_PROMPT, BUG_ANSWER)
    return world


def did(world):
    wired = (world.home / ".claude/settings.json").exists()
    return len(world.model.calls), "metadocs" in world.crontab.read_text(), wired


def test_enter_alone_leads_from_nothing_to_a_working_memory(newcomer):
    world = newcomer
    world.configure(batch_chars=2_000)
    for day in ("2026-08-01", "2026-08-02"):
        world.session(day=day).exchange(f"Long ago {made_up_token()} " + f"{day} " * 120)
    with Terminal(world, "init") as terminal:
        terminal.answer("from another machine [~/memory]")
        terminal.answer("Distil the latest two weeks now?")
        before_any_call = terminal.words
        terminal.answer("Schedule it?")
        terminal.answer("Connect them?")
        said = terminal.finish()
    for part in (
        "3 sessions in 1 project: 3 from Claude Code",
        "shop 3 2026-11-03",
        "$ metadocs search --sessions",
        "The latest two weeks 1 session, 1 call",
        "The whole backlog 3 sessions, 3 calls",
        "goes to Anthropic",
    ):
        assert part in before_any_call
    assert f"shop bug {BUG_TITLE}" in said
    assert "metadocs run Distil what is pending" in said
    assert did(world) == (1, True, True)
    assert "Long ago" not in world.model.prompts[0]
    assert world.json("doctor")["ok"]

    with Terminal(world, "init") as terminal:
        terminal.answer("Distil them now?")
        assert "metadocs run" not in terminal.finish().partition("What next")[2]
    assert world.json("status")["pending_sessions"] == 0


def test_no_means_no_and_enter_then_schedules_nothing(newcomer):
    with Terminal(newcomer, "init", "memory") as terminal:
        terminal.answer("Distil them now?", NO)
        terminal.answer("Schedule it?")
        terminal.answer("Connect them?", NO)
        left = terminal.finish().partition("What next")[2]
    assert did(newcomer) == (0, False, False)
    assert all(f"metadocs {name}" in left for name in ("run", "enable", "install"))


@pytest.mark.parametrize("flag", ["--no-input", "--json"])
def test_a_script_is_asked_nothing(newcomer, flag):
    with Terminal(newcomer, "init", "memory", flag) as terminal:
        assert "acklog" in terminal.finish()
    newcomer.cli("init", "memory", stdin=b"y\n" * 9)
    assert "Missing argument 'REPO'" in newcomer.cli("init", code=2).stderr
    assert did(newcomer) == (0, False, False)


def test_ctrl_c_stops_only_the_run_and_ctrl_d_the_questions(newcomer):
    newcomer.model.follow({"hang": True})
    with Terminal(newcomer, "init", "memory") as terminal:
        terminal.answer("Distil them now?")
        newcomer.model.hanging_processes()
        terminal.type(CTRL_C)
        terminal.answer("Schedule it?", CTRL_D)
        assert "`metadocs init` goes on from here" in terminal.finish(code=1)
    assert did(newcomer) == (1, False, False)
    assert newcomer.json("status")["pending_sessions"] == 1


def test_a_step_that_fails_is_loud_and_the_rest_is_offered(newcomer):
    newcomer.model.follow({"exit": 1, "stderr": "Not logged in"})
    with Terminal(newcomer, "init", "memory") as terminal:
        terminal.answer("Distil them now?")
        terminal.answer("Schedule it?", NO)
        terminal.answer("Connect them?")
        assert "claude auth login" in terminal.finish(code=1)
    assert did(newcomer) == (1, False, True)


def test_with_no_engine_it_offers_none_and_the_agents_own_notes_once(newcomer):
    world = newcomer
    (world.bin / "claude").unlink()
    (world.bin / "crontab").unlink()
    notes = world.home / ".claude/projects" / claude_slug(str(world.checkout())) / "memory"
    notes.mkdir(parents=True)
    (notes / "deploys.md").write_text("# Deploys\n\nDeploys go out on Tuesdays, after the sync.\n")
    with Terminal(world, "init", "memory") as terminal:
        terminal.answer("Go on with no model for now?")
        terminal.answer("Copy them into the memory?")
        terminal.answer("Distil them now?")
        terminal.answer("Connect them?")
        said = terminal.finish()
    assert "Claude Code has 1 note on shop" in said
    assert "nothing can be scheduled" in said
    assert "Deploys" in world.titles()
    assert (world.json("status")["engine"], world.problems()) == ("extractive", {})
    with Terminal(world, "init") as terminal:
        assert "1 note" not in terminal.finish()


def test_init_status_and_doctor_say_the_same_of_a_missing_engine(bare_world):
    world = bare_world
    world.session().exchange("Hello")
    [problem] = world.json("init", "memory")["problems"]
    assert "No engine is chosen" in problem["message"]
    assert "none chosen" in world.cli("status").stdout
    assert world.json("status")["problems"] == [problem]
    world.run(code=1)
    for command, code in (("status", 0), ("doctor", 1)):
        assert world.json(command, code=code)["problems"] == [problem]
    [problem] = world.json("init", "memory", "--engine", "codex")["problems"]
    assert problem in world.json("status")["problems"]
    assert problem in world.json("doctor", code=1)["problems"]


def test_a_folder_with_other_files_is_warned_of_and_a_terminal_asks_first(newcomer):
    folder = newcomer.home / "Documents"
    folder.mkdir()
    (folder / "taxes.txt").write_text("private")
    with Terminal(newcomer, "init", folder) as terminal:
        terminal.answer("all the same?")
        assert "such as taxes.txt" in terminal.finish(code=1)
    assert [file.name for file in folder.iterdir()] == ["taxes.txt"]
    assert "such as taxes.txt" in newcomer.cli("init", folder).stderr
    assert "taxes.txt" not in newcomer.git("ls-files", at=folder)
    assert newcomer.json("init", folder)["problems"] == []


def test_join_needs_no_init(bare_world):
    remote = bare_remote(bare_world)
    founder = person(remote, "Founder")
    founder.learn(BUG, said=BUG_ANSWER + BUG_PROMPT)
    share(founder, remote)

    scripted = Machine(bare_world.root / "scripted", "Scripted")
    scripted.repo.mkdir()
    (scripted.repo / "diary.txt").touch()
    assert "metadocs init FOLDER" in scripted.cli("join", remote, code=1).stderr
    (scripted.repo / "diary.txt").unlink()
    assert "Created your own memory repo" in scripted.cli("join", remote).stdout
    assert (scripted.titles(), scripted.problems()) == ([BUG_TITLE], {})

    guided = Machine(bare_world.root / "guided", "Guided")
    guided.session(guided.shop()).exchange("Hello")
    with Terminal(guided, "join", remote) as terminal:
        terminal.answer("Distil them now?", NO)
        terminal.answer("Connect them?", YES)
        assert "go to its team" in terminal.finish()
    assert (guided.titles(), guided.model.calls) == ([BUG_TITLE], [])


def test_join_is_still_guided_after_a_first_try_that_failed(bare_world):
    remote = bare_remote(bare_world)
    founder = person(remote, "Founder")
    founder.learn(BUG, said=BUG_ANSWER + BUG_PROMPT)
    share(founder, remote)
    new = Machine(bare_world.root / "new", "New")
    new.session(new.shop()).exchange("Hello")
    with offline(remote):
        new.cli("join", remote, code=1)
    with Terminal(new, "join", remote) as terminal:
        terminal.answer("Distil them now?", NO)
        terminal.answer("Connect them?", YES)
        terminal.finish()
    with Terminal(new, "join", remote) as terminal:
        assert "[Y/n]" not in terminal.finish()
