"""A machine's files as text that can be reviewed, and back again.

A database becomes `NAME.db.sql`, a repository's objects and refs `history.fi` in its git folder,
and a leading dot `dot-`. Of a work tree only what differs from HEAD is kept.
"""

import json
import os
import re
import sqlite3
import subprocess
from contextlib import closing

from tests.release.dated_world import OPENED

_HISTORY = "history.fi"
_KEPT_IN_GIT = ("HEAD", "config", "logs", "metadocs")


class Recording:
    """One release's folder."""

    def __init__(self, folder):
        self.folder = folder

    def read(self, name):
        return json.loads((self.folder / f"{name}.json").read_text())

    def write(self, name, found):
        (self.folder / f"{name}.json").write_text(json.dumps(found, indent=1) + "\n")

    def unpack(self, world, part="home"):
        _unpack(world, self.folder / part)


def pack(world, files, folder, places):
    """`places` has the path that each placeholder stands for."""

    def store(path, content):
        for name, place in places.items():
            content = content.replace(os.fsencode(place), f"@{name}@".encode())
        parts = path.relative_to(world.root).parts
        target = folder.joinpath(*(re.sub(r"^\.", "dot-", part) for part in parts))
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(content)

    for path in files:
        if path.name.endswith(".git"):
            history = _git(world, path, "fast-export", "--all")
            # Filling in a path would change the commits' ids.
            assert os.fsencode(world.root) not in history
            store(path / _HISTORY, history)
        elif path.suffix == ".db":
            store(path.with_suffix(".db.sql"), _dump(path).encode())
        else:
            store(path, path.read_bytes())


def files_in(world, path):
    """With each git folder standing for its history."""
    if path.is_file():
        return [] if path.name.endswith(("-wal", "-shm")) else [path]
    if path.name.endswith(".git"):
        kept = (path / name for name in _KEPT_IN_GIT if (path / name).exists())
        return [path, *(file for one in kept for file in files_in(world, one))]
    if (path / ".git").exists():
        changed = _git(world, path, "status", "--porcelain", "-z", "-uall").decode()
        edited = [path / row[3:] for row in changed.split("\0") if row]
        return [*files_in(world, path / ".git"), *edited]
    return [file for one in sorted(path.iterdir()) for file in files_in(world, one)]


def _unpack(world, folder):
    def target_of(path):
        parts = path.relative_to(folder).parts
        return world.root.joinpath(*(re.sub("^dot-", ".", part) for part in parts))

    for history in sorted(folder.rglob(_HISTORY)):
        _rebuild(world, history, target_of(history.parent))
    for path in sorted(folder.rglob("*")):
        target = target_of(path)
        if path.is_dir():
            target.mkdir(mode=0o700, exist_ok=True)
        elif path.name.endswith(".db.sql"):
            _load(target.with_suffix(""), _filled_in(world, path).decode())
        elif path.name != _HISTORY:
            target.write_bytes(content := _filled_in(world, path))
            target.chmod(0o700 if content.startswith(b"#!") else 0o600)
            os.utime(target, (OPENED - 3600, OPENED - 3600))


def _filled_in(world, path):
    places = {"ROOT": world.root, "PYTHON": world.python, "CODE": world.root / "release"}
    content = path.read_bytes()
    for name, place in places.items():
        content = content.replace(f"@{name}@".encode(), os.fsencode(place))
    return content


def _git(world, folder, *arguments, stdin=b""):
    argv = ["git", "-C", folder, *arguments]
    return subprocess.check_output(argv, env=world.env, input=stdin)


def _rebuild(world, history, git_dir):
    for name in ("objects", "refs"):
        (git_dir / name).mkdir(parents=True)
    (git_dir / "HEAD").write_bytes(history.with_name("HEAD").read_bytes())
    _git(world, git_dir, "--git-dir=.", "fast-import", "--quiet", stdin=history.read_bytes())
    if git_dir.name == ".git":
        _git(world, git_dir.parent, "read-tree", "--reset", "-u", "HEAD")


def _dump(path):
    """Not `iterdump`, which cannot write a full-text table back, and hides paths in hex."""
    with closing(sqlite3.connect(path)) as db:
        lines = [
            f"PRAGMA {name} = {db.execute(f'PRAGMA {name}').fetchone()[0]};"
            for name in ("page_size", "user_version")
        ]
        [mode] = db.execute("PRAGMA journal_mode").fetchone()
        made = db.execute("SELECT type, name, sql FROM sqlite_master WHERE sql NOT NULL").fetchall()
        virtual = [name for _, name, sql in made if sql.startswith("CREATE VIRTUAL")]
        automatic = ("sqlite_", *(f"{name}_" for name in virtual))
        lines.append("BEGIN;")
        own = [(kind, sql) for kind, name, sql in made if not name.startswith(automatic)]
        lines += [f"{sql};" for kind, sql in own if kind != "trigger"]
        tables = [name for kind, name, _ in made if kind == "table" and name not in virtual]
        for name in sorted(tables, key=lambda name: name.startswith(automatic)):
            lines += [f"DELETE FROM {name};"] if name.startswith(automatic) else []
            for row in db.execute(f"SELECT * FROM {name}"):
                lines.append(f"INSERT INTO {name} VALUES ({', '.join(map(_literal, row))});")
        lines += [f"{sql};" for kind, sql in own if kind == "trigger"]
    return "\n".join([*lines, "COMMIT;", f"PRAGMA journal_mode = {mode};", ""])


def _literal(value):
    if isinstance(value, bytes):
        is_text = re.fullmatch(rb"[ -~]{8,}", value)
        return f"CAST({_literal(value.decode())} AS BLOB)" if is_text else f"X'{value.hex()}'"
    if isinstance(value, str):
        return "'" + value.replace("'", "''").replace("\0", "' || char(0) || '") + "'"
    return "NULL" if value is None else repr(value)


def _load(path, script):
    path.touch(0o600)
    with closing(sqlite3.connect(path)) as db:
        db.executescript(f"PRAGMA synchronous = OFF;\n{script}")
