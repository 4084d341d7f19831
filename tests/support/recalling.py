"""Writing entries straight into a repo's files, and opening recall on a scratch machine."""

import shutil

from metadocs import config
from metadocs.base import jsonfile
from metadocs.base.files import try_lock
from metadocs.base.paths import Paths
from metadocs.entries import layout, records
from metadocs.entries.entry import compose, in_own_words
from metadocs.entries.ids import new_id
from metadocs.entries.kinds import KINDS
from metadocs.entries.project import Project
from metadocs.recall import open_recall
from metadocs.recall.freshness.requests import Requests
from tests.support.world import wait_until


def recall_in(world):
    paths = Paths.at(world.state)
    return open_recall(paths, config.load(paths.config_file))


def wait_for_catch_up(world, seconds_to_start=30, seconds_to_end=60):
    """Until the background job has taken what a hook asked for, and has ended."""
    wait_until(lambda: not Requests(world.state).are_waiting(), seconds_to_start)
    with try_lock(world.state / "hooks/catch-up.lock", seconds_to_end) as is_finished:
        assert is_finished


def put(repo, project, title, text="", *, kind="note", path=None, fields=None, receipts=(), **meta):
    """Returns the id. A project's id is its label with `-id` after it."""
    meta = {"id": new_id(), "kind": kind, "origin": "distiller", "date": "2026-01-10", **meta}
    path = path or (f"{project}/{KINDS[kind].file}" if project else layout.USER_FILE)
    if fields:
        entry = compose(path, meta, {"title": title, **fields}, receipts)
    else:
        entry = in_own_words(path, meta, title, text, meta.get("tags", "")).with_receipts(receipts)
    (repo / path).parent.mkdir(exist_ok=True)
    with (repo / path).open("a") as file:
        file.write(f"\n{entry.raw}")
    if project and not (repo / layout.PROJECTS / f"{project}-id.json").exists():
        register(repo, project)
    return entry.id


def register(repo, label, *aliases, key=None):
    project = Project(key or f"{label}-id", label, aliases)
    file = repo / records.project_path(project)
    file.parent.mkdir(exist_ok=True)
    file.write_bytes(jsonfile.encode(project))
    return project.id


def pin(repo, entry_id):
    file = repo / layout.pin_path(entry_id)
    file.parent.mkdir(exist_ok=True)
    file.write_bytes(jsonfile.encode(records.Pin(entry_id)))


def team_repo(world):
    root = world.state / "teams/acme"
    shutil.copytree(world.repo, root)
    (root / layout.TEAM_RECORD).write_text('{"id": "t1", "name": "acme"}')
    (world.repo / layout.TEAMS).mkdir()
    (world.repo / layout.TEAMS / "t1.json").write_text('{"id": "t1", "name": "acme", "remote": ""}')
    return root
