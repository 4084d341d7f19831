"""Generated pages take no part in a merge. One side's is kept until they are made again."""

from metadocs.entries.front_page import seal
from metadocs.sync.merge.sides import Sides
from metadocs.sync.tree import File, Tree


def is_page(path: str, file: File | None) -> bool:
    return bool(seal.is_place(path) and file and file.is_plain and seal.source_of(file.content))


def set_pages_aside(trees: Sides[Tree]) -> tuple[Sides[Tree], Tree]:
    """The trees without them, and those to put back where no person's file is."""
    pages = trees.map(lambda tree: {path: one for path, one in tree.items() if is_page(path, one)})
    rest = (
        {path: file for path, file in tree.items() if path not in aside}
        for tree, aside in zip(trees.all, pages.all, strict=True)
    )
    kept = {path: pages.at(path).merged() for path in pages.local | pages.remote}
    return Sides(*rest), {path: file for path, file in kept.items() if file}
