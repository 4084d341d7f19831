"""Finding the work tree around a folder without starting git, for hooks."""

import os

from metadocs.base.git import WorkTree
from metadocs.base.paths import holds_home


def tree_around(folder: str) -> WorkTree | None:
    """A dotfiles repo around the whole home is no project."""
    while not (tree := WorkTree.at(folder)) and folder != os.path.dirname(folder):
        folder = os.path.dirname(folder)
    return None if holds_home(folder) else tree
