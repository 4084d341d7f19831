"""Moves the clock of every Python that has this folder on its PYTHONPATH, as `sitecustomize`.

Held items, open notes and given words expire, and dates inside commits cannot be rewritten. So a
recorded home is always opened on the day that it was recorded, or on a day that a test chooses.
"""

import datetime
import os
import time
from pathlib import Path

_SHIFT = float(Path(__file__).with_name("shift").read_text())
_time, _time_ns, _gmtime, _localtime = time.time, time.time_ns, time.gmtime, time.localtime


class _Datetime(datetime.datetime):
    @classmethod
    def now(cls, tz=None):
        return cls.fromtimestamp(time.time(), tz)


time.time = lambda: _time() + _SHIFT
time.time_ns = lambda: _time_ns() + int(_SHIFT * 1e9)
time.gmtime = lambda when=None: _gmtime(time.time() if when is None else when)
time.localtime = lambda when=None: _localtime(time.time() if when is None else when)
datetime.datetime = _Datetime
os.environ["GIT_AUTHOR_DATE"] = os.environ["GIT_COMMITTER_DATE"] = f"{int(time.time())} +0000"
