"""Which part of the code each entry concerns. It goes by the entries alone, never by a checkout."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from metadocs.entries.entry import Entry

# A folder with more entries than this gives its busiest files a heading of their own.
_CROWDED = 12
_FEWEST_FOR_A_FILE = 3
# A relative path with a suffix, in backticks. It may go on to a line or a function.
_CITED = re.compile(r"`((?:\w[\w-]*/(?:[\w.-]+/)*)?[\w-]+(?:\.[\w-]+)*\.[a-z]\w{0,5})[`:]")
_PROSE = (".md", ".txt", ".rst")


class Grouped(NamedTuple):
    # By folder, which ends in a slash, or by file. The checkout's top is "./".
    by_place: dict[str, list[Entry]]
    # Entries that name no file, by a tag that they share.
    by_subject: dict[str, list[Entry]]
    others: list[Entry]


def grouped(entries: Sequence[Entry]) -> Grouped:
    """Each entry once, in the order given."""
    edited = {one.id: one.basis.files for one in entries}
    cited = {one.id: _CITED.findall(one.raw.partition("\n> ")[0]) for one in entries}
    known = _whole_paths(
        {path for paths in edited.values() for path in paths},
        {path for paths in cited.values() for path in paths if "/" in path},
    )
    files = {}
    for key, paths in edited.items():
        named = [known[path] for path in cited[key] if path in known]
        # What the entry speaks of tells more than what else was edited, and code more than prose.
        ranked = [*(path for path in named if path in paths), *paths, *named]
        code = (path for path in ranked if not path.endswith(_PROSE))
        if file := next(code, paths[0] if paths else ""):
            files[key] = file
    by_subject, others = _by_subject([one for one in entries if one.id not in files])
    return Grouped(_by_place(entries, files), by_subject, others)


def _whole_paths(edited: set[str], cited: set[str]) -> dict[str, str]:
    """People leave out folders. For each way to cite a file, the one file that it can mean."""
    meant: dict[str, set[str]] = defaultdict(set)
    for path in sorted(edited | cited, key=lambda path: -len(path)):
        if path in edited or path not in meant:
            names = path.split("/")
            for start in range(len(names)):
                meant["/".join(names[start:])].add(path)
    unique = {ending: min(paths) for ending, paths in meant.items() if len(paths) == 1}
    return unique | {path: path for path in edited}


def _by_place(entries: Sequence[Entry], files: dict[str, str]) -> dict[str, list[Entry]]:
    in_file, in_folder = Counter(files.values()), Counter(map(_folder, files.values()))
    groups = defaultdict(list)
    for entry in entries:
        if file := files.get(entry.id):
            is_busy = in_folder[_folder(file)] > _CROWDED and in_file[file] >= _FEWEST_FOR_A_FILE
            groups[file if is_busy else _folder(file)].append(entry)
    return dict(sorted(groups.items()))


def _by_subject(entries: Sequence[Entry]) -> tuple[dict[str, list[Entry]], list[Entry]]:
    """An entry goes under the first of its tags that others have too, if any of them join it."""
    uses = Counter(tag for entry in entries for tag in set(entry.tags))
    wanted = {one.id: [tag for tag in one.tags if uses[tag] > 1] for one in entries}
    firsts = Counter(tags[0] for tags in wanted.values() if tags)
    chosen = {
        key: next((tag for tag in tags if firsts[tag] > 1), max(tags, key=lambda tag: uses[tag]))
        for key, tags in wanted.items()
        if tags
    }
    sizes = Counter(chosen.values())
    groups = defaultdict(list)
    for entry in entries:
        tag = chosen.get(entry.id, "")
        groups[tag if sizes[tag] > 1 else ""].append(entry)
    others = groups.pop("", [])
    return dict(sorted(groups.items())), others


def _folder(path: str) -> str:
    return f"{path.rpartition('/')[0] or '.'}/"
