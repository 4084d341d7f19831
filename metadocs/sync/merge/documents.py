"""Merging the documents and their tombstones, by entry id."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace

from metadocs.base.errors import Failure
from metadocs.entries import document, layout
from metadocs.entries.document import Document
from metadocs.entries.entry import Entry
from metadocs.entries.records import Tombstone, line_of_heirs
from metadocs.sync.merge.fate import Fate, decide
from metadocs.sync.merge.fields import changed_by_person
from metadocs.sync.merge.labels import projects_in
from metadocs.sync.merge.mending import conflict_sides, mended
from metadocs.sync.merge.screening import decoded, encoded
from metadocs.sync.merge.sides import Sides
from metadocs.sync.merge.stories import folded
from metadocs.sync.tree import File, Tree

ACTOR = "sync"


@dataclass(frozen=True)
class LostEdit:
    """An edit by hand that lost, and the entry that stands in its place, if any."""

    mine: Entry
    standing: Entry | None


@dataclass
class Merged:
    # Every document and tombstone that differs between the sides. None where it is to go.
    files: dict[str, File | None] = field(default_factory=dict)
    lost: list[LostEdit] = field(default_factory=list)
    # What the person has written or edited here, and the remote does not have yet.
    edited: list[Entry] = field(default_factory=list)
    # How many entries came, changed or went here.
    arrived: int = 0
    # Entries that are gone here because someone else forgot them, with their tombstones.
    forgotten: list[tuple[Entry, Tombstone]] = field(default_factory=list)


def merge_documents(trees: Sides[Tree], pins: Collection[str], today: str) -> Merged:
    result = Merged()
    trees = trees.map(lambda tree: _without_markers(tree, pins, today, result))
    paths = sorted({path for tree in trees.all for path in tree})
    files = {path: trees.at(path) for path in paths}
    differing = {
        path: one for path, one in files.items() if not one.base == one.local == one.remote
    }
    documents: dict[str, Sides[Document]] = {}
    for path, sides in differing.items():
        if layout.is_document(path):
            result.files[path] = sides.merged()
            if parsed := _parsed(path, sides):
                documents[path] = parsed
    stones = {
        path.rpartition("/")[2].removesuffix(".json"): sides
        for path, sides in files.items()
        if path.rpartition("/")[0] == layout.TOMBSTONES and path.endswith(".json")
    }
    changed_stones = {key for key in stones if layout.tombstone_path(key) in differing}
    entries = Sides(*(_entries(documents.values(), side) for side in range(3)))
    stone_sides = {
        key: stones.get(key, Sides(None, None, None)).map(lambda file: decoded(file, Tombstone))
        for key in [*entries.remote, *entries.local, *entries.base, *sorted(changed_stones)]
    }
    fates = {key: decide(entries.at(key), sides) for key, sides in stone_sides.items()}
    _undo_crossed_merges(fates, entries.remote, stone_sides)
    ids = {one.label: one.id for tree in trees.all for one in projects_in(tree).values()}
    _fold_twins(fates, entries, stone_sides, pins, ids, today)
    for path, parsed in documents.items():
        result.files[path] = _written(parsed, differing[path], fates)
    for key, fate in fates.items():
        local = entries.local.get(key)
        _note(result, key, fate, local, stones.get(key))
        result.arrived += _differ(local, fate.entry)
        if local and fate.entry and changed_by_person(entries.base.get(key), local):
            result.edited.append(fate.entry)
    return result


def _differ(one: Entry | None, other: Entry | None) -> bool:
    if one and other:
        return one.raw != other.raw and one.text_sum != other.text_sum
    return one is not other


def _without_markers(tree: Tree, pins: Collection[str], today: str, result: Merged) -> Tree:
    for path, file in tree.items():
        if layout.is_document(path) and (sides := conflict_sides(path, file.content)):
            stones = {name: one for name, one in tree.items() if name.startswith(layout.TOMBSTONES)}
            woven = Sides({}, stones | {path: File(sides[0])}, stones | {path: File(sides[1])})
            unwoven = merge_documents(woven, pins, today)
            files = {name: one for name, one in unwoven.files.items() if one and name not in stones}
            tree = tree | files
            result.files |= files
            result.lost += unwoven.lost
    return tree


def _parsed(path: str, files: Sides[File | None]) -> Sides[Document] | None:
    """None if it is unclear, and only one side changed it. `status` then names the line."""
    parsed = files.map(lambda file: document.parse(path, file.content if file else b""))
    if not files.clash and any(one.fault for one in parsed.all):
        return None
    parsed = parsed.map(mended)
    for side, name in ((parsed.local, "local"), (parsed.remote, "remote")):
        if side.fault:
            raise Failure(
                "sync_failed",
                f"The {name} {path} cannot be merged, for at line {side.fault.line} "
                f"{side.fault.cause}.",
                "Mend it here." if name == "local" else "Mend it in another clone, and push that.",
            )
    return parsed


def _entries(documents: Collection[Sides[Document]], side: int) -> dict[str, Entry]:
    return {key: one for sides in documents for key, one in sides.all[side].headed.items()}


def _undo_crossed_merges(
    fates: dict[str, Fate], remote: dict[str, Entry], stones: dict[str, Sides[Tombstone | None]]
) -> None:
    """Two sides that merged the same entries in opposite directions would leave neither."""
    gone = {key: fate.stone for key, fate in fates.items() if fate.stone and not fate.entry}
    for key in remote:
        if key in line_of_heirs(key, gone):
            fates[key] = Fate(remote[key], stones[key].remote)
            del gone[key]


def _fold_twins(
    fates: dict[str, Fate],
    entries: Sides[dict[str, Entry]],
    stones: dict[str, Sides[Tombstone | None]],
    pins: Collection[str],
    project_ids: dict[str, str],
    today: str,
) -> None:
    def only_in(side: dict[str, Entry], other: dict[str, Entry]) -> list[Entry]:
        new = (key for key in side if key not in other and key not in entries.base)
        return [side[key] for key in new if fates[key].entry and not fates[key].stone]

    def forgotten_by(place: int) -> list[Tombstone]:
        fresh = (one.all[place] for one in stones.values() if one.all[place] != one.base)
        return [
            one for one in fresh if one and one.state == "forgotten" and not fates[one.id].entry
        ]

    local, remote = only_in(entries.local, entries.remote), only_in(entries.remote, entries.local)
    for gone, reason, into in folded(local, remote, (forgotten_by(2), forgotten_by(1)), pins):
        stone = Tombstone.of(gone, "retired", ACTOR, reason, today, project_ids)
        fates[gone.id] = Fate(None, replace(stone, merged_into=into.id if into else None))
        if into:
            fates[into.id] = Fate(into, None)


def _written(
    parsed: Sides[Document], files: Sides[File | None], fates: dict[str, Fate]
) -> File | None:
    """The side that changed, or else the remote, with as few changes as the fates need."""
    start_is_local = files.remote == files.base or files.remote is None
    written = parsed.local if start_is_local else parsed.remote
    path = written.path
    if files.local and files.remote:
        preambles = parsed.map(lambda one: one.preamble)
        written = replace(written, preamble=_loose_text(preambles, written.preamble))
    if files.local and not start_is_local:
        written = _with_local_asides(written, parsed)
    for key in list(written.headed):
        entry = fates[key].entry
        if (entry is None or entry.path != path) and key in written.headed:
            written = written.without(key)
    for fate in fates.values():
        if fate.entry and fate.entry.path == path:
            old = written.headed.get(fate.entry.id)
            if old is None or old.raw.rstrip().splitlines() != fate.entry.raw.rstrip().splitlines():
                written = written.with_section(fate.entry)
    # A file that one side deleted goes, unless the other has typed something outside its entries.
    is_as_it_was = written.preamble.strip() == parsed.base.preamble.strip()
    if not written.headed and files.merged() is None and (is_as_it_was or not files.clash):
        return None
    file = File(written.text.encode(), (files.remote or files.local or File(b"")).mode)
    return next((one for one in files.all if one == file), file)


def _loose_text(versions: Sides[str], written: str) -> str:
    """Text outside entries has no id to merge by, so a clash keeps the lines of both."""
    texts = versions.map(str.rstrip)
    merged = texts.merged()
    if texts.clash:
        known = {*texts.remote.splitlines(), *texts.base.splitlines()}
        merged = "\n".join([merged, *(one for one in texts.local.splitlines() if one not in known)])
    if merged == written.rstrip():
        return written
    # Only a level-1 heading keeps it from being read as the end of the entry above.
    whole = merged if not texts.clash or texts.remote else texts.local
    return whole and f"{whole}\n\n"


def _with_local_asides(written: Document, parsed: Sides[Document]) -> Document:
    """Take over what the local side did to the text that follows entries."""
    asides = parsed.map(lambda one: {key: entry.after for key, entry in one.headed.items()})
    sections = [
        replace(one, after=_loose_text(asides.at(one.id).map(lambda text: text or ""), one.after))
        if one.id in asides.local
        else one
        for one in written.sections
    ]
    sections = [
        replace(one, raw=f"{one.raw}\n") if one.after and not one.raw.endswith("\n") else one
        for one in sections
    ]
    written = replace(written, sections=tuple(sections))
    known = (written.text, parsed.base.text)
    for key, aside in asides.local.items():
        if key not in asides.remote and not any(aside.rstrip() in text for text in known):
            written = document.parse(written.path, f"{written.text.rstrip()}\n\n{aside}".encode())
    return written


def _note(
    result: Merged, key: str, fate: Fate, local: Entry | None, files: Sides[File | None] | None
) -> None:
    if fate.lost:
        result.lost.append(LostEdit(fate.lost, fate.entry))
    elif local and not fate.entry and fate.stone:
        result.forgotten.append((local, fate.stone))
    stored = files.all if files else ()
    same = (one for one in stored if decoded(one, Tombstone) == fate.stone)
    file = next(same, encoded(fate.stone, stored)) if fate.stone else None
    if files or file:
        result.files[layout.tombstone_path(key)] = file
