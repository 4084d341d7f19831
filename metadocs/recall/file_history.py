"""The entries about a file whose path was typed in some folder."""

import os
from pathlib import Path

from metadocs.base.errors import Failure
from metadocs.base.git import nearest_folder
from metadocs.base.text import valid_unicode
from metadocs.projects.checkout import inspect
from metadocs.recall.hit import Hit
from metadocs.recall.recall import Recall


def history_of(recall: Recall, typed: str, folder: str, limit: int) -> list[Hit]:
    """`typed` starts from `folder` or, failing that, from the checkout's top. It may be gone."""
    named = Path(folder, os.path.expanduser(typed))
    if os.path.isdir(named):
        raise Failure("not_a_file", f"{named} is a folder.", "Give the path of a file in it.")
    # The file itself may be a link, which git knows by its own name.
    path = Path(os.path.realpath(named.parent), named.name)
    checkout = inspect(nearest_folder(path.parent))
    if not checkout or not path.is_relative_to(checkout.top):
        raise Failure(
            "not_in_a_checkout",
            f"{path} is in no git checkout.",
            "Give the path of a file in a project's checkout.",
        )
    if not (here := recall.project_at(checkout.top)):
        return []
    hits = recall.for_file(valid_unicode(path.relative_to(checkout.top).as_posix()), here, limit)
    if hits or os.path.lexists(path) or typed.startswith(("/", "~", "./", "../")):
        return hits
    return recall.for_file(valid_unicode(os.path.normpath(typed)), here, limit)
