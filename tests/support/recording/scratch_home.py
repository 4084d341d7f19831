"""A home with one checkout, in which an agent's real program is run against a mock."""

import json
import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.support.loopback_only import loopback_only
from tests.support.world import CHECKOUT

SAMPLES = CHECKOUT / "tests/samples/recorded"
# What the scratch home is called in a sample.
HOME = "/home/dev"
_LONGEST_TEXT = 400


class ScratchHome:
    def __init__(self, path):
        self.path, self.shop = path, path / "shop"
        tools = {os.path.dirname(shutil.which(name) or "/bin/sh") for name in ("node", "git")}
        self.env = {
            "HOME": str(path),
            "PATH": os.pathsep.join([*sorted(tools), "/usr/bin", "/bin"]),
            "LANG": "C.UTF-8",
            "TZ": "UTC",
            "DO_NOT_TRACK": "1",
            "PYTHONDONTWRITEBYTECODE": "1",
        }
        self.shop.mkdir()
        self.run("git", "init", "-q", "-b", "main")

    def commit(self, files):
        for name, text in files.items():
            self.write(f"shop/{name}", text)
        self.run("git", "add", ".")
        self.run("git", "-c", "user.name=dev", "-c", "user.email=dev@example.com", "commit", "-m.")

    def write(self, name, text):
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        (self.path / name).write_text(text)

    def run(self, *command):
        options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "timeout": 180}
        return subprocess.run(
            command, cwd=self.shop, env=self.env, text=True, check=True, **options
        ).stdout

    def save(self, target, text):
        target.parent.mkdir(parents=True, exist_ok=True)
        # Some paths are stored without their first slash.
        target.write_text(text.replace(str(self.path)[1:], HOME[1:]))

    def save_transcript(self, file, folder):
        """Into `folder` as into a home with no hidden folders, less the program's long prompts."""
        records = (_trimmed(json.loads(line)) for line in file.read_text().splitlines())
        lines = (f"{json.dumps(one, separators=(',', ':'))}\n" for one in records)
        self.save(folder / str(file.relative_to(self.path)).removeprefix("."), "".join(lines))


@contextmanager
def scratch_home():
    with loopback_only(), tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        yield ScratchHome(Path(folder).resolve())


def _trimmed(value):
    if isinstance(value, dict):
        return {key: _trimmed(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_trimmed(item) for item in value]
    if isinstance(value, str) and len(value) > _LONGEST_TEXT:
        return f"{value.lstrip().splitlines()[0][:40]} [cut]"
    return value
