import re

import click
import pytest

from metadocs.cli import cli
from metadocs.config import SETTINGS
from tests.support.world import CHECKOUT

PAGES = [CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/**/*.md"))]


def test_the_reference_has_exactly_the_commands_and_their_options():
    usage, _, shapes = (CHECKOUT / "docs/reference/commands.md").read_text().partition("\n## JSON")
    documented = {}
    for cell in re.findall(r"^\| (`[a-z].*?`) \| ", usage, re.MULTILINE):
        for name, rest in re.findall(r"`([a-z]+)([^`]*)`", cell):
            documented.setdefault(name, set()).update(re.findall(r"--[a-z-]+", rest))
    for cell in re.findall(r"^\| (`.*?`) \| ", shapes, re.MULTILINE):
        for name in re.findall(r"`([a-z]+)`", cell):
            documented[name].add("--json")
    context = click.Context(cli)
    commands = [cli.get_command(context, name) for name in cli.list_commands(context)]
    assert all(command.help for command in commands)
    assert documented == {
        command.name: {
            one.opts[0]
            for each in (command, *getattr(command, "commands", {}).values())
            for one in each.params
            if isinstance(one, click.Option)
        }
        for command in commands
    }


def test_the_settings_page_lists_exactly_the_settings():
    page = (CHECKOUT / "docs/reference/settings.md").read_text()
    assert re.findall(r"^\| `([a-z_.]+)`", page, re.MULTILINE) == [
        key for key in SETTINGS if not key.startswith("sources.")
    ]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors_in(target), f"{path}#{anchor}"


def anchors_in(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", one.lower()).replace(" ", "-") for one in headings}


def test_the_modules_that_the_pages_name_exist():
    pages = [page for page in PAGES if page.parent.name in ("internals", "decisions")]
    named = {
        path for page in pages for path in re.findall(r"`([a-z_/]+/[a-z_]+\.py)`", page.read_text())
    }
    roots = (CHECKOUT, CHECKOUT / "metadocs")
    assert named
    assert [path for path in named if not any((root / path).exists() for root in roots)] == []
