"""Wrong turns that a new user takes, and what a terminal shows."""

import re
import shlex

import click
import pytest

from metadocs.cli import cli
from metadocs.cli.guidance import examples_of
from metadocs.cli.wrapping import wrap
from tests.support.people import Machine, bare_remote, forget, person, share
from tests.support.stories import BUG, BUG_ANSWER, BUG_TITLE, CHOICE, CHOICE_PROMPT, fact
from tests.support.terminal import on_a_terminal


@pytest.fixture
def newcomer(bare_world):
    return Machine(bare_world.root / "newcomer", "Newcomer")


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("stauts", "status"), ("rem", "remember"), ("delete", "forget"), ("Search", "search")],
)
def test_a_mistyped_command_gets_a_suggestion(newcomer, typed, meant):
    assert f"Did you mean `metadocs {meant}`?" in newcomer.cli(typed, code=2).stderr


def test_nonsense_gets_no_suggestion_and_help_is_understood(newcomer):
    assert "Did you mean" not in newcomer.cli("xyzzy", code=2).stderr
    assert newcomer.cli("help").stdout == newcomer.cli("--help").stdout
    assert newcomer.cli("help", "pin").stdout == newcomer.cli("pin", "--help").stdout


def test_every_command_with_an_argument_has_examples_that_parse():
    context = click.Context(cli)
    for name in cli.list_commands(context):
        command = cli.get_command(context, name)
        examples = examples_of(command)
        if any(isinstance(one, click.Argument) for one in command.params):
            assert examples, name
        for example in examples:
            typed = example.partition(f"metadocs {name}")[2].partition(" < ")[0]
            command.make_context(name, shlex.split(typed))


def test_too_few_or_too_many_arguments_are_answered_with_an_example(newcomer):
    assert "metadocs init ~/memory" in newcomer.cli("init", code=2).stderr
    assert 'remember "Deploys' in newcomer.cli("remember", "no", "quotes", code=2).stderr


def test_init_names_a_next_step_that_can_work(bare_world, newcomer):
    assert "Next: choose an engine" in bare_world.cli("init", bare_world.repo).stdout
    assert "`metadocs doctor`" in newcomer.cli("init", newcomer.repo).stdout
    newcomer.session(newcomer.home).exchange("Hello")
    assert "config projects all" in newcomer.cli("init", newcomer.repo).stdout
    assert "Next: `metadocs run`" in newcomer.cli("init", newcomer.repo, "--projects", "all").stdout


def test_a_wrong_name_or_id_says_where_to_look(newcomer):
    newcomer.cli("init", newcomer.repo)
    newcomer.learn(BUG, fact(1, "never said"), said=BUG_ANSWER)
    assert "Did you mean `shop`?" in newcomer.cli("list", "--project", "shpo").stderr
    assert "you mean `shop`" in newcomer.cli("remember", "Use UTC", "--project", "shpo").stderr
    assert "metadocs search" in newcomer.cli("show", "export", code=1).stderr
    assert "is held" in newcomer.cli("show", newcomer.json("review")[0]["id"], code=1).stderr
    key = newcomer.entry(BUG_TITLE)["id"]
    forget(newcomer, BUG_TITLE)
    assert "It was removed" in newcomer.cli("show", key, code=1).stderr
    assert "no file a.jsonl" in newcomer.cli("import", "a.jsonl", "--name", "a", code=1).stderr


def test_a_missing_editor_gets_a_remedy_and_leaves_no_copy_of_the_entry(world):
    key = world.json("remember", "Use UTC")["id"]
    world.env["EDITOR"] = "no-such-editor"
    assert "Set $VISUAL or $EDITOR" in world.cli("edit", key, code=1).stderr
    assert list((world.root / "tmp").iterdir()) == []


def test_an_entry_that_has_already_expired_is_remarked_on(world):
    assert "has passed" in world.cli("remember", "Use UTC", "--expires", "2020-01-01").stderr


def test_what_does_not_stop_a_run_is_a_warning(newcomer):
    newcomer.session(newcomer.root / "gone").exchange("Hello")
    newcomer.cli("init", newcomer.repo)
    for command in ("status", "doctor"):
        printed = newcomer.cli(command).stdout
        assert ("Warning: Skipping 1" in printed, "Problem" in printed) == (True, False)


def test_the_digest_lists_what_a_teammate_removed(bare_world):
    remote = bare_remote(bare_world)
    founder, joiner = person(remote, "Founder"), person(remote, "Joiner")
    founder.learn(BUG, CHOICE, said=f"{BUG_ANSWER} {CHOICE_PROMPT}")
    share(founder, remote)
    joiner.cli("join", remote)
    forgot = joiner.cli("forget", joiner.entry(BUG_TITLE)["id"], "--reason", "wrong")
    assert "the whole team" in forgot.stderr
    joiner.cli("sync")
    founder.cli("sync")
    card = founder.json("digest")
    assert [(one["title"], one["reason"]) for one in card["retired"]] == [(BUG_TITLE, "wrong")]
    assert (len(card["learned"]), len(card["decided"])) == (0, 1)


def test_a_terminal_gets_whole_words_dates_and_ids_that_work(world):
    chats = [world.session("billing-service", entrypoint="sdk-cli") for _ in range(2)]
    for number, chat in enumerate(chats):
        chat.id = f"01a2ac74-000{number}{chat.id[13:]}"
        chat.exchange(f"Task {number}")
    world.session(world.root / "a folder that is gone").exchange("Hello")
    world.cli("index")
    assert max(map(len, on_a_terminal(world, "status", columns=120).splitlines())) <= 120
    table = on_a_terminal(world, "sessions")
    ids = re.findall(r"^(\S+) +claude +2026-11-03 +billing-service ", table, re.MULTILINE)
    assert sorted(ids) == ["01a2ac74-0000", "01a2ac74-0001"]
    assert "sessions.include_headless" in table


def test_wrapping_keeps_indents_commands_and_fenced_code_whole():
    code = "```\n" + "word " * 20 + "\n```"
    text = f"  To go on, run `metadocs run --retry` and then wait\n{code}"
    assert wrap(text, 30) == f"  To go on, run\n  `metadocs run --retry` and\n  then wait\n{code}"
    assert wrap("Name  one two three four five six", 30, hang=6).endswith("five\n      six")
