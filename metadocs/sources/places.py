"""Finding agents' files."""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from metadocs.sources.model import OnError, Store

EDITOR_VARIABLES = ("VSCODE_APPDATA", "VSCODE_PORTABLE")


def from_environment(variable: str, otherwise: Path) -> Path:
    chosen = os.environ.get(variable)
    return Path(os.path.abspath(os.path.expanduser(chosen))) if chosen else otherwise


def config_home() -> Path:
    return from_environment("XDG_CONFIG_HOME", Path.home() / ".config")


def data_home() -> Path:
    return from_environment("XDG_DATA_HOME", Path.home() / ".local/share")


def desktop_data() -> Path:
    """Where desktop applications keep their files."""
    return (
        Path.home() / "Library/Application Support" if sys.platform == "darwin" else config_home()
    )


def listing(folder: str, on_error: OnError) -> list[os.DirEntry[str]]:
    try:
        return list(os.scandir(folder))
    except (FileNotFoundError, NotADirectoryError):
        return []
    except OSError as error:
        on_error(error)
        return []


def files_under(root: str, depth: int, pattern: str, on_error: OnError) -> Iterator[str]:
    """Files whose whole name matches, at most `depth` folders down. The root may be such a file."""
    wanted = re.compile(pattern).fullmatch
    if os.path.isfile(root) and wanted(os.path.basename(root)):
        yield root
    folders = [(root, depth)]
    for folder, left in folders:
        for entry in listing(folder, on_error):
            if wanted(entry.name):
                yield entry.path
            elif left and entry.name != "subagents" and entry.is_dir():
                folders.append((entry.path, left - 1))


def narrowed(root: str, *names: str) -> list[str]:
    """These folders within the root if it has any, or else the root itself."""
    inner = (os.path.join(root, name) for name in names)
    return [folder for folder in inner if os.path.isdir(folder)] or [root]


def database_store(path: str) -> Store:
    """A live database's newest rows are in its write-ahead log."""
    return Store(path, (f"{os.path.realpath(path)}-wal",))


def find_databases(pattern: str, roots: list[str], on_error: OnError) -> Iterator[Store]:
    """A root that is a file counts whatever its name."""
    for root in roots:
        paths = [root] if os.path.isfile(root) else files_under(root, 0, pattern, on_error)
        yield from map(database_store, paths)


def editor_folders(*forks: str) -> list[Path]:
    """The `User` folder of each build of VS Code, and of these editors that are made from it."""
    home, desktop = Path.home(), from_environment("VSCODE_APPDATA", desktop_data())
    names = ("Code", "Code - Insiders", "Code - OSS", "VSCodium", *forks)
    # What runs on a machine that is edited from another.
    servers = ["vscode-server", "vscode-server-insiders", "vscodium-server"]
    servers += (f"{name.lower()}-server" for name in forks)
    folders = (
        *(desktop / name for name in names),
        *(home / f".{name}/data" for name in servers),
        home / ".var/app/com.visualstudio.code/config/Code",
        home / ".var/app/com.vscodium.codium/config/VSCodium",
        data_home() / "code-server",
        from_environment("VSCODE_PORTABLE", desktop / "Code") / "user-data",
    )
    return [folder / "User" for folder in folders]
