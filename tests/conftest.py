import os
import tempfile

import pytest
from hypothesis import settings

from tests.support.world import World

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def bare_world(tmp_path):
    """Every test, in or out of process, sees a scratch home and an environment built for it."""
    world = World(tmp_path)
    real = dict(os.environ)
    os.environ.clear()
    os.environ.update(world.env)
    yield world
    os.environ.clear()
    os.environ.update(real)
    # Or the next test would use this one's folder.
    tempfile.tempdir = None


@pytest.fixture
def world(bare_world):
    """With a memory repo, and the fake model behind the command engine."""
    bare_world.set_up(engine="command", engine_command=str(bare_world.model.program))
    return bare_world


@pytest.fixture
def claude_world(bare_world):
    """With a memory repo, and the fake model posing as `claude`."""
    bare_world.model.pose_as_claude()
    bare_world.set_up(engine="claude")
    return bare_world
