"""Why an operation was dropped. Programs go by the code, and only people read the text."""

from dataclasses import dataclass
from enum import StrEnum, auto


class DropCode(StrEnum):
    ECHO = auto()
    # It breaks the protocol, or is past one of its limits.
    MALFORMED = auto()
    OVER_LIMIT = auto()
    # It is sound, but was in a reply that had one of those.
    DISCARDED = auto()
    # It tells a story that the person forgot, or that later dialogue retired.
    FORGOTTEN = auto()
    RETIRED = auto()
    # The person has rewritten the entry that it tells again.
    CORRECTED = auto()
    REJECTED = auto()
    ARCHIVED = auto()
    # The entry that it would change is gone, or rests on newer dialogue.
    GONE = auto()
    OUTDATED = auto()
    DRAFT = auto()
    UNMERGEABLE = auto()


@dataclass(frozen=True)
class Drop:
    code: DropCode
    # It follows "dropped because".
    text: str
