"""Why an operation waits for the person. Code goes by the code, and only people read the text."""

from enum import StrEnum, auto
from typing import NamedTuple


class HoldCode(StrEnum):
    RECEIPTS = auto()
    ECHO = auto()
    SECRET = auto()
    INJECTION = auto()
    # Two calls changed one entry at once.
    CROSSED = auto()
    # Between a project's entries, or a teammate's, and the personal ones.
    COPIED = auto()
    # It may bring back what the person removed or rejected, or what newer dialogue reversed.
    RETOLD = auto()
    PROTECTED = auto()
    UNCLEAR_FILE = auto()
    CAP = auto()
    IMPORTED = auto()
    SETTING = auto()
    TEAM_REVIEW = auto()
    LOST_EDIT = auto()
    # The entry and the checkout's instructions disagree, and either may be the one to mend.
    CONTRADICTION = auto()
    # Stored without a code, or with one that this release does not know.
    OTHER = auto()


class Hold(NamedTuple):
    code: HoldCode
    # It follows "held because".
    text: str

    @classmethod
    def from_stored(cls, code: str | None, text: str) -> "Hold":
        """The first release stored only sentences. These two decide how long an item is kept."""
        if code is None and "`limits." in text:
            return cls(HoldCode.CAP, text)
        if code is None and text.endswith("has each member approve what they share"):
            return cls(HoldCode.TEAM_REVIEW, text)
        return cls(next((one for one in HoldCode if one == code), HoldCode.OTHER), text)
