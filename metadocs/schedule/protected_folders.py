"""The folders that macOS may deny to a launch agent, though the terminal can read them."""

import os
import sys
from pathlib import Path

from metadocs.base.errors import Problem
from metadocs.base.paths import Paths
from metadocs.config import Config
from metadocs.index.schema import open_index
from metadocs.projects.registry import checkout_folders

_IN_HOME = ("Documents", "Desktop", "Downloads", "Library/Mobile Documents", "Library/CloudStorage")


def warnings(paths: Paths, config: Config) -> list[Problem]:
    needed = [Path(sys.prefix), paths.data_dir, *_needed(paths, config)]
    protected = [*(Path.home().resolve() / name for name in _IN_HOME), Path("/Volumes")]
    used = [str(one) for one in protected if any(_is_within(place, one) for place in needed)]
    if not used:
        return []
    message = f"macOS may keep scheduled runs out of {', '.join(used)}, where they need files."
    return [Problem("protected_folder", message, _remedy())]


def denied(paths: Paths, config: Config) -> list[Problem]:
    """Only from inside the scheduler does this tell anything."""
    closed = []
    for folder in _needed(paths, config):
        try:
            os.listdir(folder)
        except PermissionError:
            closed.append(str(folder))
        except OSError:
            continue
    if not closed:
        return []
    remedy = _remedy() if sys.platform == "darwin" else "Check their permissions."
    return [Problem("folder_denied", f"It may not read {', '.join(closed)}.", remedy)]


def _needed(paths: Paths, config: Config) -> list[Path]:
    with open_index(paths) as db:
        return [config.require_repo(), *map(Path, checkout_folders(db))]


def _is_within(place: Path, folder: Path) -> bool:
    return Path(str(place.resolve()).casefold()).is_relative_to(str(folder).casefold())


def _remedy() -> str:
    return (
        f"Give {os.path.realpath(sys.executable)} Full Disk Access, in System Settings under "
        "Privacy & Security, or move those folders."
    )
