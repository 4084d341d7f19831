"""Laying a real project's sessions, checkout and memory into a scratch machine.

A set is a folder with `set.json`, which names the repository, its final commit and its stored
sessions. `clone` is a git folder of that repository, with all its branches.
"""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

# Long enough ago for every session to count as finished.
_MODIFIED = 1.79e9


def lay_out(folder, clone, world, with_memory):
    """Returns the checkout. The memory, if wanted, is `world.repo`. Run `metadocs init` next."""
    folder, clone = Path(folder).resolve(), Path(clone).resolve()
    described = json.loads((folder / "set.json").read_text())
    checkout = _lay_checkout(described, clone, world)
    for stored in described["sessions"]:
        shown = subprocess.check_output(["git", "-C", clone, "show", stored], env=world.env)
        _lay_session(list(_records(shown.decode())), checkout, world.home)
    if with_memory:
        lay_memory(folder / "memory", world)
    return checkout


def lay_memory(source, world):
    ignored = shutil.ignore_patterns(".git")
    shutil.copytree(source, world.repo, copy_function=shutil.copyfile, ignore=ignored)
    for made in [world.repo, *world.repo.rglob("*")]:
        made.chmod(0o700 if made.is_dir() else 0o600)
    world.git("init", "-q", "-b", "main")
    world.git("add", "-A")
    world.git("commit", "-q", "-m", "Start the memory", "-m", "Metadocs-Actor: distiller")


def _lay_checkout(described, clone, world):
    name, final = described["repo"], described["code"]
    checkout = world.home / "code" / name.split("/")[1]
    world.git("clone", "-q", "--single-branch", "-b", "main", clone, checkout, at=world.home)
    world.git("reset", "-q", "--hard", final, at=checkout)
    world.git("update-ref", "refs/remotes/origin/main", final, at=checkout)
    world.git("remote", "set-url", "origin", f"https://github.com/{name}.git", at=checkout)
    return checkout


def _lay_session(records, checkout, home):
    if records[0].get("type") == "session_meta":
        meta = records[0]["payload"]
        began_in, stamp = meta["cwd"], meta["timestamp"][:19].replace(":", "-")
        day = stamp[:10].replace("-", "/")
        path = home / ".codex/sessions" / day / f"rollout-{stamp}-{meta['id']}.jsonl"
    else:
        began_in = next(record["cwd"] for record in records if "cwd" in record)
        session = next(record["sessionId"] for record in records if record.get("type") == "user")
        place = re.sub("[^A-Za-z0-9]", "-", str(checkout))
        path = home / ".claude/projects" / place / f"{session}.jsonl"
    text = "".join(json.dumps(record, separators=(",", ":")) + "\n" for record in records)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text.replace(began_in, str(checkout)))
    os.utime(path, (_MODIFIED, _MODIFIED))


def _records(text):
    """The stored copies sometimes hold two records on one line."""
    decoder = json.JSONDecoder()
    for line in text.split("\n"):
        while line := line.strip():
            record, end = decoder.raw_decode(line)
            yield record
            line = line[end:]
