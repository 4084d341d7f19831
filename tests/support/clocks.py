"""A clock that is wrong."""

import time
from contextlib import contextmanager
from unittest.mock import patch


@contextmanager
def clock_off_by(world, seconds):
    """For metadocs and its git. Uptime goes on as it was, as when a real clock is set."""
    real, env = time.time, dict(world.env)
    moment = f"{int(real() + seconds)} +0000"
    world.env |= {"GIT_AUTHOR_DATE": moment, "GIT_COMMITTER_DATE": moment}
    with patch("time.time", lambda: real() + seconds):
        yield
    world.env = env
