"""What `install` keeps in one file of an agent. A part works on text, and touches no file."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

SERVER = "metadocs"
# The server's unlisted tool, which answers a hook.
HOOK_TOOL = "hook"
THEIR_SERVER = f"it has a server called `{SERVER}` that `install` did not write, which is kept"


class Unusable(Exception):
    """Why a file has to be left alone, as words that follow its name and a colon."""


@dataclass(frozen=True)
class Wanted:
    launcher: str
    preferences: str = ""


class Part(ABC):
    # Whether its text comes from the memory. No backup may outlast a `forget`.
    holds_memory: ClassVar[bool] = False
    is_the_whole_file: ClassVar[bool] = False

    @property
    @abstractmethod
    def gives(self) -> str:
        """What the agent gets from it, in words for the person."""

    @abstractmethod
    def wire(self, text: str, wanted: Wanted) -> str:
        """The text with our part in it and up to date."""

    @abstractmethod
    def unwire(self, text: str, original: str = "") -> str:
        """The text without our part. `original` tells which empty tables were there before."""

    def launchers(self, text: str) -> set[str]:
        """The programs that our part of this text starts."""
        return set()

    def cautions(self, text: str) -> list[str]:
        """What the person has set that keeps our part from working as it should."""
        return []
