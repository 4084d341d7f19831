"""The memory folders that agents keep for themselves on this machine."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from metadocs.base.errors import Problem, collect_failures
from metadocs.base.paths import Paths, holds_home
from metadocs.config import Config
from metadocs.entries.project import Project, slug
from metadocs.index import queries
from metadocs.packs.markdown.agent_formats import GEMINI_FILE
from metadocs.packs.markdown.importing import import_markdown, is_kept_out
from metadocs.packs.markdown.reader import read_markdown
from metadocs.packs.markdown.updating import Imported
from metadocs.sources.readers import claude, codex, gemini
from metadocs.writing.writer import Writer


@dataclass(frozen=True)
class AgentMemory:
    # `claude`, `codex` or `gemini`. It is also the import's name.
    agent: str
    path: Path
    # The names of the projects that it has notes for. Empty if they are all personal.
    projects: tuple[str, ...]
    notes: int


def find_agent_memories(
    paths: Paths, config: Config, problems: list[Problem] | None = None
) -> list[AgentMemory]:
    """Those with notes that have a place here. It changes nothing, and needs no memory repo."""
    found, labels = [], queries.labels(paths.index_file)

    def project_at(folder: str) -> Project:
        known = [key for key in queries.projects_at(paths.index_file, folder) if key in labels]
        return (
            Project(known[-1], labels[known[-1]]) if known else Project("", slug(Path(folder).name))
        )

    for path in dict.fromkeys(map(Path.resolve, _places(config))):
        with collect_failures([] if problems is None else problems):
            read = read_markdown(paths, config, path)
            projects = {one: project_at(one) for one in read.notes if one and not holds_home(one)}
            kept = {key: one for key, one in projects.items() if not is_kept_out(config, key, one)}
            # Only Codex keeps several projects in one folder.
            if not read.agent or (kept != projects and read.agent != "codex"):
                continue
            if count := sum(len(read.notes.get(folder, ())) for folder in (None, *kept)):
                names = {one.label for folder, one in kept.items() if read.notes[folder]}
                found.append(AgentMemory(read.agent, path, tuple(sorted(names)), count))
    return found


def import_agent_memory(writer: Writer, memory: AgentMemory) -> list[Imported]:
    """As `import PATH --name AGENT`: what became of its notes, by project. Raises Failure."""
    read = read_markdown(writer.paths, writer.config, memory.path)
    return import_markdown(writer, read, memory.agent).imported


def _places(config: Config) -> Iterator[Path]:
    more = map(Path, config.value_of("sources.claude.folders"))
    for root in (*claude.SOURCE.roots(), *more, *gemini.SOURCE.roots()):
        for pattern in ("*/memory/", "projects/*/memory/"):
            yield from sorted(filter(os.path.isdir, root.glob(pattern)))
    for source, name in ((codex.SOURCE, "memories"), (gemini.SOURCE, GEMINI_FILE)):
        yield from filter(os.path.exists, (root.parent / name for root in source.roots()))
