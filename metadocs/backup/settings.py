"""The archive's settings, fitted to this machine, with no command that the person has not seen."""

import json
import shlex
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from metadocs import config
from metadocs.backup.homes import HomeChange
from metadocs.base.errors import Failure
from metadocs.config import SETTINGS, followed, values
from metadocs.config.file import stored_values
from metadocs.scanner import Scanner

# Shown the lines of such settings, the person says whether to take them. None if nobody is there.
Consent = Callable[[list[str]], bool] | None

_EXCLUDED = "exclude.folders"
_LONGEST_SHOWN = 1_000


def fit(file: Path, here: Path, chosen: Mapping[str, object], change: HomeChange) -> list[str]:
    """What `here` already says wins, and what is `chosen` over that.

    Returns the keys of commands and servers that have only the archive's word.
    """
    config.load(file)
    theirs, own = stored_values(file), stored_values(here)
    fitted = {key: _moved(key, value, change) for key, value in theirs.items()} | own
    # A rule that stopped applying would let private text through.
    for key in followed.RULE_KINDS:
        if rules := [*_listed(theirs.get(key)), *_listed(own.get(key))]:
            fitted[key] = list(dict.fromkeys(rules))
    excluded, received = _listed(fitted.get(_EXCLUDED)), followed.read(file).values_of(_EXCLUDED)
    forms = (form for one in (*excluded, *received) for form in change.every_form(one.strip()))
    if more := [form for form in dict.fromkeys(forms) if form not in (*excluded, *received)]:
        fitted[_EXCLUDED] = [*excluded, *more]
    fitted |= chosen
    config.save(file, {key: value for key, value in fitted.items() if value != theirs.get(key)})
    config.load(file)
    return [key for key in reaching_out(theirs) if key not in own and key not in chosen]


def reaching_out(stored: Mapping[str, object]) -> list[str]:
    """The keys that run a command or name a server. A new one is known by its check."""
    checks = (values.command, values.base_url)
    return [key for key, value in stored.items() if value and SETTINGS[key].check in checks]


def require_consent(file: Path, keys: list[str], consent: Consent) -> None:
    stored = stored_values(file)
    # As JSON, so that no character can hide another.
    lines = [f"{key} = {json.dumps(stored[key])}" for key in keys]
    # A secret would be printed redacted, and that part would go unseen.
    is_legible = all(len(line) <= _LONGEST_SHOWN and not Scanner().find(line) for line in lines)
    if lines and not (consent and is_legible and consent(lines)):
        shown = "; ".join(line[:_LONGEST_SHOWN] for line in lines)
        raise Failure(
            "backup_not_agreed",
            "Nothing was restored. The backup's settings run a command or name a server, and you "
            f"have not agreed to that: {shown}.",
            "Restore it in a terminal, which asks. Or first give each a value of your own, which "
            "may be '', with `metadocs config KEY VALUE`.",
        )


def _moved(key: str, value: Any, change: HomeChange) -> object:
    check = SETTINGS[key].check
    if check is values.command:
        words = shlex.split(value)
        moved = [change.if_there(word) for word in words]
        return value if moved == words else shlex.join(moved)
    if check is values.folders:
        return [change.moved(one) for one in _listed(value)]
    return change.moved(value) if isinstance(value, str) else value


def _listed(value: Any) -> list[str]:
    return [value] if isinstance(value, str) else list(value or ())
