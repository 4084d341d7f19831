"""How far a stored time is believed. One past the present came from a wrong clock, and is unknown.

It is not read as "now", which would keep it the newest for ever. Nor is it overwritten, since the
clock that is wrong may be this one.
"""

import sys
import time

from metadocs.base.text import utc_day

# Two clocks that are both in order can differ by this much.
_SKEW_SECONDS = 300
# Those that go on counting while the machine sleeps.
_SINCE_BOOT = time.CLOCK_BOOTTIME if sys.platform == "linux" else time.CLOCK_MONOTONIC


def today() -> str:
    return utc_day(time.time())


def latest() -> float:
    """The last time that is believed."""
    return time.time() + _SKEW_SECONDS


def is_ahead(moment: float) -> bool:
    return moment > latest()


def believed(moment: float) -> float:
    """0 if it is ahead, so that it is older than any other."""
    return 0 if is_ahead(moment) else moment


def believed_day(day: str) -> str:
    """Empty if it is after today, so that it is older than any other."""
    return "" if day > today() else day


def is_recent(moment: float, seconds: float) -> bool:
    return believed(moment) > time.time() - seconds


def uptime() -> float:
    """Setting the clock does not change it."""
    return time.clock_gettime(_SINCE_BOOT)


def time_of_uptime(then: float) -> float:
    """When that was, by the clock as it is now. After a restart: when it was at the latest."""
    up = uptime()
    return time.time() - (up - then if up >= then else up)
