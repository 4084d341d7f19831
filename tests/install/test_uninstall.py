import tomllib

import pytest

from tests.support.agent_files import LIVED_IN, lay, snapshot
from tests.support.stories import BUG, BUG_TITLE, learn
from tests.support.world import CHECKOUT

THEIRS = "0 5 * * * their-own-job\n"


@pytest.fixture
def crontab(world):
    return world.fake_crontab(THEIRS)


def test_it_undoes_enable_and_install_and_keeps_the_data(world, crontab):
    lay(world, LIVED_IN)
    learn(world, BUG)
    before = snapshot(world)
    world.cli("enable")
    world.cli("install")
    lay(world, {"state/hooks/due/session": ""})
    assert crontab.read_text() != THEIRS

    said = world.cli("uninstall").stdout
    assert (crontab.read_text(), snapshot(world)) == (THEIRS, before)
    assert list(world.state.glob("hooks/due/*")) == []
    assert all(f"  {place}\n" in said for place in (world.repo, world.state))
    package = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]["name"]
    assert f"`pipx uninstall {package}`" in said
    assert world.titles() == [BUG_TITLE]
    again = world.json("uninstall")
    assert (again["schedule"], again["files"]) == ([], [])
    assert again["remains"]["repo"] == str(world.repo)


def test_a_scheduler_that_fails_and_bad_settings_do_not_keep_the_wiring(world, crontab):
    world.cli("enable")
    world.cli("install", "--agent", "claude")
    world.program("crontab", "echo refused >&2; exit 1")
    (world.state / "config.toml").write_text("repo = [")
    done = world.cli("uninstall", code=1)
    assert "refused" in done.stderr
    assert "config.toml" in done.stdout
    assert not (world.home / ".claude.json").exists()


def test_with_nothing_set_up_it_names_no_data(bare_world):
    assert bare_world.json("uninstall")["remains"] == {}
