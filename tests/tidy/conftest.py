import subprocess

import pytest

from tests.support.stories import BUG, learn


@pytest.fixture
def commit(world):
    """Commit files to the project on a day. None removes one."""

    def make(subject, day, files, hour=12):
        shop = world.checkout()
        for path, text in files.items():
            (shop / path).parent.mkdir(parents=True, exist_ok=True)
            if text is None:
                (shop / path).unlink()
            else:
                (shop / path).write_text(text)
        world.git("add", "-A", at=shop)
        dates = {f"GIT_{who}_DATE": f"{day}T{hour}:00:00Z" for who in ("AUTHOR", "COMMITTER")}
        person = ["-c", "user.name=Owner", "-c", "user.email=owner@example.com"]
        argv = ["git", "-C", shop, *person, "commit", "-qm", subject]
        subprocess.run(argv, env=world.env | dates, check=True)

    return make


@pytest.fixture
def export(world, commit):
    """A bug's entry, and the code that it tells of."""
    files = {"export/rows.py": "WEEKEND = (5, 6)\n", "checks.py": "def test_monday_export(): ...\n"}
    commit("Add the export", "2026-11-02", files)
    assert learn(world, BUG)["calls"] == 1
    world.model.follow()
    return world.json("list")[0]


@pytest.fixture
def renamed(export, commit):
    files = {"checks.py": "def test_weekday_export(): return 'kept in a file'\n"}
    commit("Check every weekday", "2026-11-10", files)
    return export
