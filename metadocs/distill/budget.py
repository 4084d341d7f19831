"""Sharing a prompt's room among new dialogue, known entries, the lead-in and the work."""

from collections.abc import Callable
from dataclasses import dataclass

from metadocs.config import Config
from metadocs.distill.prompt import instructions

LEAD_IN_CHARS = 4_000
KNOWN_CHARS = 12_000
WORK_CHARS = 5_000
# The first lines, a marker for each session, and the complaint of a repair call.
_FRAME_CHARS = 600


@dataclass(frozen=True)
class PromptBudget:
    """In characters."""

    dialogue: int
    known: int = KNOWN_CHARS
    # Shared among the sessions of a call.
    lead_in: int = LEAD_IN_CHARS
    work: int = WORK_CHARS


def prompt_budget(room: Callable[[str], int | None], config: Config) -> PromptBudget:
    """`room` says what the engine takes beside the instructions, if it has a bound."""
    chars = room(instructions(config.topics))
    if chars is None:
        return PromptBudget(config.batch_chars)
    chars -= _FRAME_CHARS
    known, lead_in = min(chars // 4, KNOWN_CHARS), min(chars // 10, LEAD_IN_CHARS)
    work = min(chars // 16, WORK_CHARS)
    dialogue = min(chars - known - lead_in - work, config.batch_chars)
    return PromptBudget(dialogue, known, lead_in, work)
