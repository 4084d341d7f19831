"""Which names a project's checkout has. They count as said, though nobody said them."""

import logging
import re
import time
from collections.abc import Collection, Iterable
from pathlib import Path

from metadocs.base import git
from metadocs.base.errors import Failure

_SECONDS = 20

log = logging.getLogger(__name__)


def names_in_checkout(folders: Iterable[str], names: Collection[str]) -> set[str]:
    """In its files or their paths. Where git cannot tell there are none, and a hold follows."""
    for folder in filter(git.WorkTree.at, folders):
        checkout = git.Repository(Path(folder), time.monotonic() + _SECONDS)
        try:
            if head := checkout.head():
                in_paths = re.findall(r"\w+", " ".join(checkout.tree(head)))
                return checkout.log.words_in(head, names) | set(names).intersection(in_paths)
        except Failure as failure:
            log.info("Names were not looked up: %s", failure.problem.message)
    return set()
