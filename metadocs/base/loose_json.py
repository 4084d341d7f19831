"""Taking values from another program's JSON, whose shape is not promised.

A value that is missing, or of the wrong type, reads as empty.
"""

import json
from typing import Any

from metadocs.base.text import valid_unicode


def loaded(stored: object) -> Any:
    """The JSON in a database cell, a file or a line. None if it is not JSON."""
    if isinstance(stored, bytes):
        stored = stored.decode("utf-8-sig", errors="replace")
    try:
        return json.loads(stored, strict=False) if isinstance(stored, str) else None
    except (ValueError, RecursionError):
        return None


def at(value: object, *steps: str | int) -> Any:
    """Each step is an object's key, or a place in a list."""
    for step in steps:
        if isinstance(value, dict):
            value = value.get(step)
        elif isinstance(value, list) and isinstance(step, int) and step < len(value):
            value = value[step]
        else:
            return None
    return value


def text_at(value: object, *steps: str) -> str:
    found = at(value, *steps)
    return valid_unicode(found) if isinstance(found, str) else ""


def number_at(value: object, *steps: str) -> float:
    found = at(value, *steps)
    return found if isinstance(found, int | float) and 0 <= found < 1e12 else 0


def count_at(value: object, *steps: str) -> int:
    return int(number_at(value, *steps))


def object_at(value: object, *steps: str) -> dict[str, Any]:
    found = at(value, *steps)
    return found if isinstance(found, dict) else {}


def list_at(value: object, *steps: str) -> list[Any]:
    found = at(value, *steps)
    return found if isinstance(found, list) else []


def objects_at(value: object, *steps: str) -> list[dict[str, Any]]:
    return [item for item in list_at(value, *steps) if isinstance(item, dict)]
