"""What a model call used."""

from dataclasses import dataclass

CHARS_PER_TOKEN = 4


@dataclass(frozen=True)
class Allowance:
    """One of a subscription's limits, as a call reported it."""

    # Such as "five-hour".
    name: str
    # By the person and by us together.
    percent_used: float
    resets_at: float
    # When the call began.
    asked_at: float


@dataclass(frozen=True)
class Usage:
    input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float = 0.0
    # The engine reported no tokens, so they are reckoned from the text's size.
    estimated: bool = False
    allowances: tuple[Allowance, ...] = ()
