"""What most agents record alike: blocks of text, times and ids."""

import re
from datetime import UTC, datetime
from typing import Any

from metadocs.base.loose_json import text_at

# Larger numbers are milliseconds, and larger still are no time at all.
_LAST_SECOND = 1e11
_RANDOM = re.compile(r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-|(?<![A-Za-z0-9])[A-Za-z0-9]{20}")


def is_random(name: str) -> bool:
    """Whether an id was made to be unique. A date, a count or a title can come again."""
    return bool(_RANDOM.search(name))


def joined_text(blocks: list[dict[str, Any]]) -> str:
    return "\n\n".join(filter(None, (text_at(block, "text").strip() for block in blocks)))


def moment(stamp: object) -> float | None:
    """Seconds since 1970, from ISO 8601, seconds or milliseconds."""
    if isinstance(stamp, str):
        try:
            parsed = datetime.fromisoformat(stamp.strip())
            stamp = (parsed if parsed.tzinfo else parsed.replace(tzinfo=UTC)).timestamp()
        except (ValueError, OverflowError):
            return None
    if not isinstance(stamp, (int, float)) or not 0 < stamp < _LAST_SECOND * 1000:
        return None
    return stamp if stamp < _LAST_SECOND else stamp / 1000
