"""All that metadocs knows of git's command lines, output and files.

Hooks import this, so it loads neither `subprocess` nor GitPython until git is asked something.
"""

from metadocs.base.git.log import BlobChange, Commit
from metadocs.base.git.on_disk import WorkTree, nearest_folder
from metadocs.base.git.repository import Repository, TreeEntry

__all__ = ["BlobChange", "Commit", "Repository", "TreeEntry", "WorkTree", "nearest_folder"]
