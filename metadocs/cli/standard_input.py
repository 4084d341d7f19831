"""Reading what is piped into a command."""

import sys

from metadocs.base.errors import Failure


def read_input(most_bytes: int, remedy: str) -> bytes:
    """Reading stops at the limit, so an endless stream is refused too."""
    content = sys.stdin.buffer.read(most_bytes + 1)
    if len(content) > most_bytes:
        cause = f"Standard input is over {most_bytes >> 20} MiB, so nothing was done."
        raise Failure("input_too_large", cause, remedy)
    return content
