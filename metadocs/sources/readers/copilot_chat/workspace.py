"""Which folders a window of VS Code had open."""

import os
from pathlib import Path
from urllib.parse import unquote

from metadocs.base import jsonc
from metadocs.base.loose_json import objects_at, text_at
from metadocs.sources.whole_json import side_file


def folders_of(storage: Path, session: object) -> list[str]:
    """A folder on another machine stays an address, which names no project here."""
    window = side_file(storage / "workspace.json")
    if address := text_at(session, "workingDirectory") or text_at(window, "folder"):
        return [_local(address)]
    file = _local(text_at(window, "workspace") or text_at(window, "configuration"))
    try:
        text = Path(file).read_text("utf-8-sig") if os.path.isfile(file) else ""
        listed = objects_at(jsonc.load(text), "folders")
    except (ValueError, RecursionError):
        return []
    paths = (text_at(one, "path") or _local(text_at(one, "uri")) for one in listed)
    return [os.path.normpath(os.path.join(os.path.dirname(file), one)) for one in paths if one]


def path_of(uri: object) -> str:
    return text_at(uri, "fsPath") or text_at(uri, "path") or _local(text_at(uri))


def _local(address: str) -> str:
    return unquote(address.removeprefix("file://")) if address.startswith("file:///") else address
