"""What an agent did during an exchange, beside what it said. It holds no file's contents."""

from dataclasses import dataclass
from typing import NamedTuple


class MadeCommit(NamedTuple):
    # As git printed it, so usually shortened. Empty where git was quiet.
    id: str
    subject: str


@dataclass(frozen=True)
class FailedCommand:
    command: str
    errors: tuple[str, ...]
    # Later in the same exchange.
    passed: bool = False


@dataclass(frozen=True)
class Work:
    # Empty where it is not known, or HEAD was detached.
    branch: str = ""
    # In the index they are relative to the checkout, and all inside it.
    files: tuple[str, ...] = ()
    commits: tuple[MadeCommit, ...] = ()
    failures: tuple[FailedCommand, ...] = ()
    # Commands that failed in an earlier exchange of the session, and passed in this one.
    now_passing: tuple[str, ...] = ()
