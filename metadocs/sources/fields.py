"""Taking values from JSON whose shape is not promised. A wrong type reads as empty."""

import json
from datetime import UTC, datetime
from typing import Any

from metadocs.base.text import valid_unicode

# Larger numbers are milliseconds, and larger still are no time at all.
_LAST_SECOND = 1e11


def loaded(stored: object) -> Any:
    """The JSON in a database cell or a file. None if it is not JSON."""
    if isinstance(stored, bytes):
        stored = stored.decode("utf-8-sig", errors="replace")
    try:
        return json.loads(stored, strict=False) if isinstance(stored, str) else None
    except (ValueError, RecursionError):
        return None


def at(value: object, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def text_at(value: object, *keys: str) -> str:
    found = at(value, *keys)
    return valid_unicode(found) if isinstance(found, str) else ""


def objects_at(value: object, *keys: str) -> list[dict[str, Any]]:
    found = at(value, *keys)
    return [item for item in found if isinstance(item, dict)] if isinstance(found, list) else []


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
