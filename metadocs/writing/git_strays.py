"""Stray files among git's refs. Git takes each for a broken branch, and then fetches nothing."""

import logging
import os
import time
from pathlib import Path

from metadocs.base.files import make_private_dir
from metadocs.store.git_repo import GitRepo

log = logging.getLogger(__name__)


def set_aside(git_repo: GitRepo) -> None:
    """They are kept, since a conflicted copy of a branch may be all that names some commit."""
    top = Path(git_repo.on_disk.common_dir)
    for stray in git_repo.on_disk.stray_refs():
        place = git_repo.private_dir / "strays" / str(time.time_ns()) / stray.relative_to(top)
        make_private_dir(place.parent)
        os.replace(stray, place)
        log.info("Moved the stray file %s to %s.", stray, place)
