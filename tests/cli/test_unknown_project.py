"""Every command and tool that takes a project says the same of one that it does not know."""

import click
import pytest

from metadocs.cli import cli
from metadocs.entries.project import unknown_project
from metadocs.index import queries
from tests.support.mcp_client import in_process
from tests.support.people import bare_remote, person, share
from tests.support.stories import BUG, BUG_ANSWER, learn

SAID = "No project is called shpo. Did you mean `shop`?"
# What else each needs, and its exit code. Any other command is given the option alone.
USES = {
    "init": (["REPO"], 0),
    "run": ([], 2),
    "tidy": ([], 2),
    "list": ([], 0),
    "search": (["export"], 0),
    "share": (["REMOTE", "--yes"], 2),
    "join": (["REMOTE"], 2),
    "export": (["other.jsonl"], 1),
    "import": (["shop.jsonl", "--name", "theirs"], 0),
    "remember": (["Use UTC"], 0),
    "move": (["6B1N0CW"], 1),
}


def options_for_projects(group=cli, above=()):
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        if isinstance(command, click.Group):
            yield from options_for_projects(command, (*above, name))
        flags = {flag for one in command.params for flag in one.opts}
        yield from ((" ".join([*above, name]), one) for one in flags & {"--project", "--projects"})


def words(text):
    return " ".join(text.split())


@pytest.mark.parametrize(("command", "option"), list(options_for_projects()))
def test_each_command_suggests_the_nearest_name(bare_world, command, option):
    remote = bare_remote(bare_world)
    machine = person(remote, "Founder")
    machine.learn(BUG, said=BUG_ANSWER)
    if command == "join":
        share(machine, remote)
        machine = person(remote, "Teammate")
    if command == "import":
        machine.cli("export", "shop.jsonl", "--project", "shop")
    more, code = USES.get(command, ([], 1))
    more = [{"REPO": machine.repo, "REMOTE": remote}.get(one, one) for one in more]
    said = words(machine.cli(*command.split(), *more, option, "shpo", code=code).stderr)
    assert said.count(SAID) == 1
    assert "No entries" not in said


def test_so_do_the_other_ways_to_name_one(world):
    learn(world, BUG)
    for typed in (
        "search --sessions a --project",
        "list --json --project",
        "config exclude.projects",
    ):
        assert SAID in words(world.cli(*typed.split(), "shpo", code=None).stderr)


def test_a_former_name_leads_to_the_present_one(bare_world):
    remote = bare_remote(bare_world)
    machine = person(remote, "Founder")
    machine.learn(BUG, said=BUG_ANSWER)
    share(machine, remote)
    machine.cli("projects", "rename", "shop", "store")
    machine.cli("sync")
    said = "No project is called shop. It is now `store`."
    for typed in ("run", "tidy", "list", "brief", "search a", "search a --sessions", "export a"):
        assert said in words(machine.cli(*typed.split(), "--project", "shop", code=None).stderr)
    joining = person(remote, "Teammate").cli("join", remote, "--projects", "shop", code=2)
    assert said in words(joining.stderr)

    # In a setting it still counts, so a warning would be untrue.
    assert "No project" not in machine.cli("init", machine.repo, "--projects", "shop").stderr
    assert "No project" not in machine.cli("config", "exclude.projects", "shop").stderr
    assert "store" not in machine.cli("list", "--project", "shop").stderr


def test_so_does_each_tool(world):
    learn(world, BUG)
    with in_process() as agent:
        schemas = {name: tool.input_schema for name, tool in agent.tools().items()}
        taking = {name: one for name, one in schemas.items() if "project" in one["properties"]}
        assert taking.keys() >= {"recall", "search_sessions", "remember"}
        for name, schema in taking.items():
            needed = dict.fromkeys(schema["required"], "The export runs in UTC on every host.")
            assert SAID in agent.refused(name, project="shpo", **needed)


def test_a_project_with_no_entries_is_not_called_unknown(world):
    world.session().exchange("Nothing is distilled yet")
    world.cli("index")
    (key,) = queries.labels(world.state / "index.db")
    for name in ("shop", key):
        assert "shop has no entries yet" in world.cli("list", "--project", name).stderr


def test_a_project_that_is_kept_out_is_not_named(world):
    learn(world, BUG)
    world.session("merger").exchange("Keep this to yourself")
    (world.home / "diary").mkdir()
    world.session(world.home / "diary").exchange("And this")
    world.cli("index")
    world.configure(exclude__projects=["merger"])
    with in_process() as agent:
        for typed in ("merge", "diar"):
            assert agent.refused("recall", query="x", project=typed).endswith("projects: shop.")


@pytest.mark.parametrize(
    ("typed", "labels", "said"),
    [
        ("Bill", ["billing", "shop"], "Did you mean `billing`?"),
        ("zebra", ["shop", "billing"], "The projects: billing, shop."),
        ("zebra", [], "The projects: none yet."),
        ("Shop", ["shop"], "The project shop has no entries yet."),
        ("", ["project"], "No project is called ''."),
    ],
)
def test_the_wording(typed, labels, said):
    assert said in str(unknown_project(typed, labels))
