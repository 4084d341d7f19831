"""Paths that were stored under one home folder, and are read under another."""

import os
from dataclasses import dataclass
from pathlib import Path


def names_of_home() -> tuple[str, ...]:
    return tuple(dict.fromkeys((str(Path.home()), os.path.realpath(Path.home()))))


@dataclass(frozen=True)
class HomeChange:
    old: tuple[str, ...]
    new: str

    def moved(self, path: str) -> str:
        for home in self.old:
            if home != "/" and f"{path}/".startswith(f"{home}/"):
                return self.new + path.removeprefix(home)
        return path

    def if_there(self, path: str) -> str:
        return moved if os.path.exists(moved := self.moved(path)) else path

    def every_form(self, folder: str) -> list[str]:
        """As old transcripts name it, and as new ones will."""
        if folder.startswith("~/"):
            return [folder, *(home + folder[1:] for home in self.old if home != self.new)]
        return [folder, self.moved(folder)]
