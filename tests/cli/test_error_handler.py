"""Every front end words and logs an error in the same way."""

import json

import pytest
from click.testing import CliRunner

from metadocs.base.errors import Failure
from metadocs.cli import cli
from metadocs.hooks import hosts, main
from tests.support.mcp_client import in_process
from tests.support.page import visiting
from tests.support.stories import made_up_token


def command(*_):
    done = CliRunner().invoke(cli, ["search", "x"])
    assert done.exit_code == 1
    return done.stderr


def page(world, *_):
    with visiting(world) as visitor:
        return visitor.open("/entries").words


def tool(*_):
    with in_process() as agent:
        return agent._result("recall", None, {"query": "x"}).content[0].text


def hook(_, monkeypatch, capfd):
    monkeypatch.setattr(hosts, "_read_object", dict)
    assert main(["session-start"]) == 0
    return json.loads(capfd.readouterr().out)["systemMessage"]


@pytest.mark.parametrize("front_end", [command, page, tool, hook])
@pytest.mark.parametrize("is_bug", [False, True])
def test_an_error_is_worded_without_its_secret(world, monkeypatch, capfd, front_end, is_bug):
    token = made_up_token()

    def fail(*_, **__):
        raise KeyError(token) if is_bug else Failure("odd", f"Saw {token}.", f"Drop {token}.")

    monkeypatch.setattr("metadocs.recall.selection.EntryFilter.rows", fail)
    monkeypatch.setattr("metadocs.recall.recall.Recall.project_at", fail)
    with world.in_use():
        said = front_end(world, monkeypatch, capfd)
    assert ("has a bug (KeyError)" if is_bug else "Drop [REDACTED:github-token]") in said
    assert token not in said
    assert token.encode() not in world.everything_written()
    if is_bug:
        assert "in fail" in (world.state / "logs/metadocs.log").read_text()
