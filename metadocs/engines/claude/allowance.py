"""How much of the subscription is used, from the events of a `claude -p` call."""

from collections.abc import Iterable
from typing import Any

from metadocs.base.loose_json import at, number_at, object_at, text_at
from metadocs.base.usage import Allowance

_HOUR, _WEEK = 3_600, 7 * 86_400
# By claude's name for each: ours, and its length in seconds.
_WINDOWS = {
    "five_hour": ("five-hour", 5 * _HOUR),
    "seven_day": ("weekly", _WEEK),
    "seven_day_opus": ("weekly Opus", _WEEK),
    "seven_day_sonnet": ("weekly Sonnet", _WEEK),
}


def allowances_in(events: Iterable[dict[str, Any]], asked_at: float) -> tuple[Allowance, ...]:
    """None with an API key, a cloud or most gateways."""
    windows: dict[str, Any] = {}
    for event in events:
        info = object_at(event, "rate_limit_info")
        # Older versions tell only of the limit that is nearest, and only when it is near.
        windows |= {text_at(info, "rateLimitType"): info} | object_at(info, "unifiedWindows")
    found = []
    for key, (name, length) in _WINDOWS.items():
        window = windows.get(key)
        is_refused = at(window, "status") == "rejected"
        if is_refused or at(window, "utilization") is not None:
            percent = max(round(100 * number_at(window, "utilization"), 2), 100 * is_refused)
            # A wrong time must not stop runs for longer than the window lasts.
            latest = asked_at + length + _HOUR
            resets_at = min(number_at(window, "resetsAt") or asked_at + length, latest)
            found.append(Allowance(name, percent, resets_at, asked_at))
    return tuple(found)
