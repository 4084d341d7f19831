import os
import subprocess
import sys
import zipfile

import pytest

from tests.support.world import CHECKOUT

pytestmark = pytest.mark.slow


def test_a_built_wheel_works_outside_the_checkout(world):
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", world.root, CHECKOUT]
    subprocess.run(build, env=world.env, check=True, capture_output=True)
    [wheel] = world.root.glob("metadocs_memory-*.whl")
    unpacked = world.root / "site"
    zipfile.ZipFile(wheel).extractall(unpacked)
    world.env["PYTHONPATH"] = str(unpacked)
    script = (
        "from metadocs.base.files import bundled\n"
        "print(*map(bundled, ('prompts', 'launchd', 'systemd')))"
    )
    places = subprocess.check_output(
        [sys.executable, "-c", script], env=world.env, cwd=world.home, text=True
    )
    assert all(place.startswith(f"{unpacked}{os.sep}metadocs") for place in places.split())
    assert "4 added" in world.cli("demo").stdout
