"""The `exclude` and `secrets` rules that came from the person's other machines.

They are kept beside config.toml, so that they hold even while the memory repo cannot be read.
"""

from dataclasses import dataclass, field
from pathlib import Path

from metadocs.base.jsonfile import JsonFile

# Each setting that follows the person, and what the repo calls one of its values.
RULE_KINDS = {
    "exclude.projects": "project",
    "exclude.folders": "folder",
    "secrets.patterns": "pattern",
    "secrets.allow": "allow",
}


@dataclass(frozen=True)
class Received:
    id: str
    setting: str
    value: str


@dataclass
class Followed:
    format: int = 1
    # The ids of the rules that this machine's settings had when they were last sent.
    sent: list[str] = field(default_factory=list)
    # Of those that were typed since. They are sent even if another machine has lifted them.
    typed: list[str] = field(default_factory=list)
    received: list[Received] = field(default_factory=list)

    def values_of(self, setting: str) -> list[str]:
        return [one.value for one in self.received if one.setting == setting]


def read(config_file: Path) -> Followed:
    return _file(config_file).read() or Followed()


def write(config_file: Path, followed: Followed) -> None:
    if followed != read(config_file):
        _file(config_file).write(followed)


def damaged(config_file: Path, cause: str) -> Exception:
    return _file(config_file).damaged(cause)


def _file(config_file: Path) -> JsonFile[Followed]:
    remedy = "Delete it. The next run takes the rules from the memory repo again."
    return JsonFile(config_file.with_name("followed-rules.json"), Followed, "rules", remedy)
