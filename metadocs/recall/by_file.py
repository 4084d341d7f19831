"""Which entries bear on a file: those whose work edited it, and those that cite it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from metadocs.recall.selection import EntryFilter

# By convention a project has a file of such a name in many folders.
_IN_ANY_FOLDER = frozenset(
    [
        "__init__",
        "__main__",
        "main",
        "index",
        "mod",
        "lib",
        "readme",
        "conftest",
        "package",
        "page",
        "layout",
        "route",
        "types",
        "util",
        "utils",
        "helpers",
        "common",
        "config",
        "models",
        "views",
        "urls",
        "tests",
    ]
)
_SOURCE = "files JOIN entries ON key = entry"


class FileCue(NamedTuple):
    path: str
    # Then `path` may lack the folders in front.
    is_cited: bool
    closeness: float


def mentions(edited: Sequence[str], cited: Sequence[str], title: str) -> Iterator[FileCue]:
    """The most telling of the edited files comes first."""
    for place, path in enumerate(edited, 1):
        yield FileCue(path, False, 1 / place)
    for path in cited:
        yield FileCue(path, True, 2 if path in title else 1)


def about(path: str, entries: EntryFilter) -> list[int]:
    """Of one project's entries, the closest first. Of two as close, a trap, and then the newer."""
    folders = path.split("/")
    endings = {"/".join(folders[start:]) for start in range(len(folders))}
    if not _is_unambiguous(folders[-1], endings, entries):
        endings = endings - {folders[-1]}
    naming = entries.among("path", {path, *endings}).where("is_cited OR path = ?", path)
    closeness: Counter[int] = Counter()
    order = "ORDER BY is_trap DESC, date DESC, key DESC"
    for key, close in naming.rows("key, closeness", _SOURCE, order):
        closeness[key] += close
    return [key for key, _ in closeness.most_common()]


def paths_like(typed: str, entries: EntryFilter, limit: int) -> list[tuple[str, int]]:
    """Those that hold the typed text, or that end it, as they do an absolute path."""
    test = "instr(lower(path), lower(?)) OR substr(?, -length(path) - 1) = '/' || path"
    order = f"GROUP BY path ORDER BY 2 DESC, path LIMIT {limit:d}"
    # What is cited may also be a branch, a folder or a bare extension.
    files = entries.where("NOT is_cited OR path GLOB '*[^/.].[A-Za-z]*'")
    return files.where(test, typed, typed).rows("path, count(DISTINCT key)", _SOURCE, order)


def _is_unambiguous(name: str, endings: set[str], entries: EntryFilter) -> bool:
    """Judged by the files that the memory knows, since to list the checkout would take git."""
    if name.partition(".")[0].lower() in _IN_ANY_FOLDER:
        return False
    test = "substr(path, ?) = ? OR (path = ? AND NOT is_cited)"
    namesakes = entries.where(test, -len(name) - 1, f"/{name}", name)
    known = namesakes.rows("path, is_cited", _SOURCE)
    whole = max(endings, key=len)
    return all(path in endings if is_cited else path == whole for path, is_cited in known)
