"""Reading a markdown file or folder whole, into notes, before anything is written."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from metadocs.base.connection import peek
from metadocs.base.errors import Failure
from metadocs.base.paths import Paths, holds_home
from metadocs.config import Config
from metadocs.index.privacy import ExcludedFolders
from metadocs.packs.format import MAX_ENTRIES
from metadocs.packs.markdown import agent_formats
from metadocs.packs.markdown.files import SourcePaths, files_at, text_of, too_large
from metadocs.packs.markdown.notes import SourceNote, notes_in
from metadocs.packs.markdown.outline import Outline, outline
from metadocs.projects.checkout import inspect
from metadocs.scanner import Scanner
from metadocs.sources.private import without_private


@dataclass(frozen=True)
class Markdown:
    """A file or folder, as it was read."""

    path: Path
    # Whose own memory it is, if any agent's.
    agent: str
    paths: SourcePaths
    # By the path that entries keep.
    files: dict[str, Path]
    # By the working folder that an agent has them for: "" if none is known, None if personal.
    notes: dict[str | None, list[SourceNote]]


def read_markdown(paths: Paths, config: Config, path: Path) -> Markdown:
    """It changes nothing, and needs no memory repo."""
    path, scanner = path.resolve(), Scanner.configured(config)
    excluded = ExcludedFolders([*config.excluded_folders])
    ours = ExcludedFolders(map(str, filter(None, [config.repo, paths.teams_dir])))
    if excluded.covers(str(path)) or ours.covers(str(path)):
        why = "is part of the memory" if ours.covers(str(path)) else "is in `exclude.folders`"
        raise Failure("import_refused", f"{path} {why}. Nothing was imported.", "Name another.")
    agent = agent_formats.agent_of(path)
    if agent == "codex" and path.is_dir():
        named = (path / name for name in agent_formats.CODEX_FILES)
        found = [file for one in named if one.is_file() for file in files_at(one, bool)]
    else:
        found = files_at(path, lambda one: excluded.holds(one) or ours.holds(one))
    checkout = None if agent else inspect(path if path.is_dir() else path.parent)
    sources = SourcePaths(Path(checkout.top) if checkout and not holds_home(checkout.top) else None)
    files = {scanner.redact(sources.written(file)): file for file in found}
    folder = ""
    if agent in ("claude", "gemini") and path.name != agent_formats.GEMINI_FILE:
        memory = path if path.is_dir() else path.parent
        known = [row[0] for row in peek(paths.index_file, "SELECT path FROM folders")]
        folder = agent_formats.working_folder(agent, memory, known)
    notes: dict[str | None, list[SourceNote]] = defaultdict(list)
    if agent != "codex" and path.name != agent_formats.GEMINI_FILE:
        notes[folder] = []
    for source, file in files.items():
        # Before it is split or cut, since a part of a secret would not be found.
        text, secrets = scanner.clean(without_private(text_of(file)))
        for place, note in _placed_notes(source, outline(text), agent, folder):
            notes[place].append(_noting_secret(note, secrets))
        if sum(map(len, notes.values())) > MAX_ENTRIES:
            raise too_large(f"{path} would make over {MAX_ENTRIES:,} entries")
    return Markdown(path, agent, sources, files, dict(notes))


def _placed_notes(
    source: str, document: Outline, agent: str, folder: str
) -> Iterator[tuple[str | None, SourceNote]]:
    name = source.rpartition("/")[2]
    groups: Iterable[tuple[str, list[SourceNote]]]
    if agent == "codex" and name in agent_formats.CODEX_FILES:
        groups = agent_formats.codex_notes(source, document)
    elif agent == "gemini" and name == agent_formats.GEMINI_FILE:
        groups = [("", agent_formats.gemini_notes(source, document))]
    else:
        groups = [(folder, notes_in(source, document))]
    return ((None if one.is_personal else place, one) for place, some in groups for one in some)


def _noting_secret(note: SourceNote, kinds: Iterable[str]) -> SourceNote:
    """`kinds` are those of the secrets that were taken out of its file."""
    text = " ".join(note.fields.values())
    found = next((kind for kind in kinds if f"[REDACTED:{kind}]" in text), "")
    return replace(note, secret=found) if found else note
