"""Sharing a prompt's room among new dialogue, known entries and the lead-in."""

from dataclasses import dataclass

LEAD_IN_CHARS = 4_000
KNOWN_CHARS = 12_000
# The first lines, a marker for each session, and the complaint of a repair call.
_FRAME_CHARS = 600


@dataclass(frozen=True)
class PromptBudget:
    """In characters."""

    dialogue: int
    known: int = KNOWN_CHARS
    # Shared among the sessions of a call.
    lead_in: int = LEAD_IN_CHARS


def share(chars: int | None, batch_chars: int) -> PromptBudget:
    """`chars` is what the engine takes beside the instructions, if it has a bound."""
    if chars is None:
        return PromptBudget(batch_chars)
    chars -= _FRAME_CHARS
    known, lead_in = min(chars // 4, KNOWN_CHARS), min(chars // 10, LEAD_IN_CHARS)
    return PromptBudget(min(chars - known - lead_in, batch_chars), known, lead_in)
