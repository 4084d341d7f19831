"""Each file that metadocs keeps is in a backup, or is declared to be rebuildable."""

import re
import sys
from fnmatch import fnmatchcase
from pathlib import Path

from metadocs.backup import contents
from metadocs.base.paths import Paths
from tests.support.backups import files_of
from tests.support.people import bare_remote, person, share
from tests.support.stories import BUG, BUG_ANSWER, fact
from tests.support.world import CHECKOUT

SOURCE = "".join(file.read_text() for file in CHECKOUT.glob("metadocs/**/*.py"))


def is_declared(name):
    top = name.partition("/")[0]
    is_passing = name.endswith((".lock", "-wal", "-shm"))
    return is_passing or any(fnmatchcase(top, one) for one in contents.REBUILDABLE)


def test_each_that_the_source_names():
    in_state = re.findall(r'data_dir / f?"([^"{]+)"', SOURCE)
    assert {"spare.db", "index.db", "inbox"} <= set(in_state)
    lost = filter(contents.is_left_out_of_state, in_state)
    assert [name for name in lost if not is_declared(name)] == []
    in_settings = re.findall(r'(?:config_dir / |config_file\.with_name\()"([^"]+)"', SOURCE)
    assert set(in_settings) == set(contents.SETTINGS_FILES)
    in_git = re.findall(r'private_dir / "([^"]+)"', SOURCE)
    lost = {name for name in in_git if not contents.is_git_data(f"metadocs/{name}")}
    assert lost == {"writer.lock", "merge-index", "cache/front-pages.json"}


def test_each_that_use_leaves_behind(bare_world):
    remote = bare_remote(bare_world)
    machine = person(remote, "Founder")
    # The usual layout, in which the settings have a folder of their own.
    del machine.env["METADOCS_HOME"]
    with machine.in_use():
        paths = Paths.locate()
    machine.cli("init", machine.repo, "--engine-command", machine.model.program)
    machine.learn(BUG, fact(1, "never said"), said=BUG_ANSWER)
    share(machine, remote)
    for typed in ("pause", "resume", "config exclude.projects x", "search export", "digest", "run"):
        machine.cli(*typed.split())
    machine.cli("install", "--agent", "claude")

    file = machine.root / "saved"
    assert machine.json("backup", file)["problems"] == []
    saved = files_of(file).keys()
    folders = {"state": paths.data_dir, "settings": paths.config_dir, "repo": machine.repo}
    kept = {
        Path(part, one.relative_to(folder))
        for part, folder in folders.items()
        for one in folder.rglob("*")
        if one.is_file() and ".git" not in one.parts
    }
    assert Path("state/pauses.json") in kept
    lost = ("/".join(one.parts[1:]) for one in kept if not _is_among(one, saved))
    assert [name for name in lost if not is_declared(name)] == []


def _is_among(file, saved):
    """On macOS, the settings and the state are in one folder."""
    inside = "/".join(file.parts[1:])
    is_one_folder = sys.platform == "darwin" and file.parts[0] != "repo"
    parts = ("settings", "state") if is_one_folder else file.parts[:1]
    return any(f"{part}/{inside}" in saved for part in parts)
