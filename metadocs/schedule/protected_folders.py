"""The folders that macOS may deny to a launch agent, though the terminal can read them."""

import os
import sys
from pathlib import Path

from metadocs.base.denials import full_disk_access, remedy_for
from metadocs.base.errors import Problem
from metadocs.base.paths import Paths
from metadocs.config import Config
from metadocs.index.privacy import ExcludedFolders
from metadocs.index.schema import open_index
from metadocs.projects.registry import checkout_folders, unreadable_folders

_IN_HOME = ("Documents", "Desktop", "Downloads", "Library/Mobile Documents", "Library/CloudStorage")


def warnings(paths: Paths, config: Config) -> list[Problem]:
    needed = [Path(sys.prefix), paths.data_dir, *_needed(paths, config)]
    protected = [*(Path.home().resolve() / name for name in _IN_HOME), Path("/Volumes")]
    used = [str(one) for one in protected if any(_is_within(place, one) for place in needed)]
    if not used:
        return []
    message = f"macOS may keep scheduled runs out of {', '.join(used)}, where they need files."
    return [Problem("protected_folder", message, full_disk_access())]


def denied(paths: Paths, config: Config) -> list[Problem]:
    """Only from inside the scheduler does this tell anything."""
    closed = {}
    for folder in _needed(paths, config):
        try:
            os.listdir(folder)
        except PermissionError as error:
            closed[str(folder)] = error.strerror
        except OSError:
            continue
    if not closed:
        return []
    remedy = remedy_for(" ".join(map(str, closed.values())), "Check their permissions.")
    return [Problem("folder_denied", f"It may not read {', '.join(closed)}.", remedy)]


def _needed(paths: Paths, config: Config) -> list[Path]:
    with open_index(paths) as db:
        folders = [*checkout_folders(db), *unreadable_folders(db).values()]
    excluded = ExcludedFolders(config.excluded_folders)
    return [config.require_repo(), *(Path(one) for one in folders if not excluded.covers(one))]


def _is_within(place: Path, folder: Path) -> bool:
    return Path(str(place.resolve()).casefold()).is_relative_to(str(folder).casefold())
