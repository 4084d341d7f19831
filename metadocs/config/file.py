"""Reading and changing config.toml. A change keeps the person's comments and layout."""

import json
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from metadocs.base.errors import Failure
from metadocs.base.files import read_if_present, write_atomically
from metadocs.config import followed
from metadocs.config.settings import SETTINGS, Config

FORMAT = 1
_NEW_FILE = f"# metadocs settings. `metadocs config` lists them all.\nversion = {FORMAT}\n"


def load(path: Path) -> Config:
    """With the rules of the person's other machines."""
    checked = _checked(path)
    others = followed.read(path)
    for key in followed.RULE_KINDS:
        if values := others.values_of(key):
            try:
                checked[key] = SETTINGS[key].check([*checked.get(key, ()), *values])
            except ValueError as expected:
                raise followed.damaged(path, f"`{key}` must be {expected}") from None
    sources = {key: value for key, value in checked.items() if key.startswith("sources.")}
    named = {SETTINGS[key].attribute: checked[key] for key in checked.keys() - sources}
    return Config(**named, sources=sources)


def own_rules(path: Path) -> dict[str, tuple[str, ...]]:
    """The `exclude` and `secrets` settings as this file alone has them."""
    checked = _checked(path)
    return {key: checked.get(key, ()) for key in followed.RULE_KINDS}


def _checked(path: Path) -> dict[str, Any]:
    checked: dict[str, Any] = {}
    for key, value in stored_values(path).items():
        if key not in SETTINGS:
            raise _bad(path, f"`{key}` is not a setting.{suggest_key(key)}")
        try:
            checked[key] = SETTINGS[key].check(value)
        except ValueError as expected:
            raise _bad(path, f"`{key}` must be {expected}.") from None
    return checked


def stored_values(path: Path) -> dict[str, object]:
    """What the file says, by dotted key, unchecked."""
    try:
        table = tomllib.loads(_read(path))
    except (ValueError, RecursionError) as error:
        raise _bad(path, f"it is not valid TOML: {error}.") from None
    version = str(table.pop("version", FORMAT)).strip()
    if version != str(FORMAT):
        raise Failure(
            "config_newer",
            f"{path} has version {version}, and this metadocs reads version {FORMAT}.",
            "Upgrade metadocs.",
        )
    return dict(_flatten(table))


def save(path: Path, changes: Mapping[str, object]) -> None:
    import tomlkit

    if not stored_values(path):
        # Settings that were lost have lifted no rule. Those that they sent now come back.
        followed.write(path, replace(followed.read(path), sent=[]))
    document = tomlkit.parse(_read(path) or _NEW_FILE)
    for key, value in changes.items():
        *sections, name = key.split(".")
        table: Any = document
        for section in sections:
            if not isinstance(table.get(section), Mapping):
                table[section] = tomlkit.table()
            table = table[section]
        table[name] = list(value) if isinstance(value, tuple) else value
    # Resolved, because a config kept with someone's dotfiles is a link.
    write_atomically(path.resolve(), tomlkit.dumps(document).encode())


def suggest_key(key: str) -> str:
    import difflib

    name = key.rpartition(".")[2]
    close = [known for known in SETTINGS if known.rpartition(".")[2] == name]
    close = close if len(close) == 1 else difflib.get_close_matches(key.lower(), SETTINGS, n=1)
    if not close:
        return ""
    misplaced = "." in key and close[0] == name
    return f" Did you mean `{close[0]}`{', above the first [section]' if misplaced else ''}?"


def _read(path: Path) -> str:
    raw = read_if_present(path) or b""
    try:
        return raw.decode(json.detect_encoding(raw))
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        raise _bad(path, f"line {line} is not UTF-8 text.") from None


def _flatten(table: Mapping[str, object], prefix: str = "") -> Iterator[tuple[str, object]]:
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def _bad(path: Path, cause: str) -> Failure:
    return Failure(
        "bad_config",
        f"Cannot use {path}: {cause}",
        "Edit the file, or set a value with `metadocs config KEY VALUE`.",
    )
