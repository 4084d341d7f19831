"""A rule as the home repo has it: one to a file, so that two machines' changes never clash."""

import os
from dataclasses import dataclass
from pathlib import Path

from metadocs.base import jsonfile
from metadocs.base.errors import Failure
from metadocs.base.text import digest
from metadocs.config import SETTINGS
from metadocs.config.followed import RULE_KINDS
from metadocs.entries import layout, records
from metadocs.scanner import Scanner
from metadocs.store.repo import Repo
from metadocs.writing.rules.pattern_shape import is_only_a_shape

# Enough for another machine to know that it has the rule too, and far too few to give it away.
_PRIVATE_ID_DIGITS = 3
_SETTING_OF = {kind: setting for setting, kind in RULE_KINDS.items()}


@dataclass(frozen=True)
class RuleRecord:
    kind: str
    # `on`, `lifted`, or `private` for one whose text may not be stored.
    state: str
    text: str = ""
    # Of an excluded project, which may have another name on another machine.
    project_id: str = ""

    @property
    def setting(self) -> str:
        return _SETTING_OF[self.kind]


def as_stored(setting: str, value: str, scanner: Scanner) -> tuple[str, RuleRecord]:
    """Its id, and its record."""
    record = RuleRecord(RULE_KINDS[setting], "on", _portable(setting, value))
    if (
        (setting == "secrets.patterns" and not is_only_a_shape(value))
        or scanner.find(record.text)
        or scanner.find(jsonfile.encode(record).decode())
    ):
        return private_id(setting, value), RuleRecord(record.kind, "private")
    return plain_id(setting, value), record


def plain_id(setting: str, value: str) -> str:
    return digest(setting, _portable(setting, value))[:16]


def private_id(setting: str, value: str) -> str:
    return f"{RULE_KINDS[setting]}-{digest(_portable(setting, value))[:_PRIVATE_ID_DIGITS]}"


def path_of(rule_id: str) -> str:
    return f"{layout.RULES}/{rule_id}.json"


def stored_in(home: Repo) -> dict[str, RuleRecord]:
    """By id. One that cannot be obeyed is a failure, since to pass over it could leak."""
    return {file.stem: _checked(file) for file in home.record_files(layout.RULES)}


def _checked(file: Path) -> RuleRecord:
    record = records.read(file, RuleRecord)
    if record.kind not in _SETTING_OF or record.state not in ("on", "lifted", "private"):
        message = f"{file} holds a kind of rule that this metadocs does not know."
        raise Failure("rules_newer", message, "Upgrade metadocs. Nothing is distilled until then.")
    try:
        if record.state == "on":
            SETTINGS[record.setting].check(list(filter(None, [record.text, record.project_id])))
    except ValueError as expected:
        raise records.damaged(file, f"`{record.setting}` must be {expected}") from None
    return record


def _portable(setting: str, value: str) -> str:
    """Each machine has its own home folder."""
    if setting != "exclude.folders":
        return value
    folder = Path(os.path.normpath(value))
    for home in (Path.home(), Path.home().resolve()):
        start = Path(*folder.parts[: len(home.parts)])
        if start == home or _is_same_folder(start, home):
            return "~/" + "/".join(folder.parts[len(home.parts) :])
    return str(folder)


def _is_same_folder(one: Path, other: Path) -> bool:
    try:
        return one.samefile(other)
    except OSError:
        return False
