import os
import sys
from pathlib import Path

import pytest

from tests.release.dated_world import DatedWorld
from tests.release.packing import Recording

# Set it to a release's Python, to see that the release itself passes.
PYTHON = os.environ.get("METADOCS_TEST_PYTHON", sys.executable)


@pytest.fixture(params=sorted(Path(__file__).parent.glob("v[0-9]*")), ids=lambda one: one.name)
def recording(request):
    return Recording(request.param)


@pytest.fixture
def empty(tmp_path):
    return DatedWorld(tmp_path / "empty", PYTHON)


@pytest.fixture
def released(tmp_path, recording):
    """The home that a release left, some hours later."""
    world = DatedWorld(tmp_path / "released", PYTHON)
    recording.unpack(world)
    return world
