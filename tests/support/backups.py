"""A second machine to restore on, and archives that have been tampered with."""

import hashlib
import io
import json
import tarfile

from metadocs.backup.archive import MANIFEST
from tests.support.world import World


def new_machine(beside, name="new"):
    (beside.root / name).mkdir()
    return World(beside.root / name)


def back_up(world):
    world.cli("backup", file := world.root / "saved.tar.gz")
    return file


def restore(world, file, *options, code=0):
    engine = ("--engine-command", world.model.program)
    return world.cli("init", world.repo, "--from", file, *engine, *options, code=code)


def files_of(file):
    with tarfile.open(file) as tar:
        return {one.name: tar.extractfile(one).read() for one in tar if one.name != MANIFEST}


def forge(file, files, special=(), listed=None, **said):
    """With a list of files that agrees with them, as someone who knows the format would make."""
    whole = files | {one.name: b"" for one in special}
    entries = {
        name: {"size": len(content), "sha256": hashlib.sha256(content).hexdigest()}
        for name, content in whole.items()
    }
    manifest = {"format": 1, "files": entries | (listed or {}), **said}
    with tarfile.open(file, "w:gz", compresslevel=1) as tar:
        for name, content in {MANIFEST: json.dumps(manifest).encode(), **files}.items():
            member = tarfile.TarInfo(name)
            member.size, member.mode = len(content), 0o755
            tar.addfile(member, io.BytesIO(content))
        for member in special:
            tar.addfile(member)
    return file


def all_but_logs(world):
    found = {one: one.is_file() and one.read_bytes() for one in world.root.rglob("*")}
    return {
        one: what for one, what in found.items() if one != world.state and "logs" not in one.parts
    }
