"""Reading the memory repo's work tree. A file is parsed again only when it has changed."""

import os
from collections.abc import Sequence
from pathlib import Path

from metadocs.base import strays
from metadocs.base.denials import exists
from metadocs.base.errors import Failure, Problem
from metadocs.base.files import read_if_present
from metadocs.base.stamps import FileStamp
from metadocs.entries import layout, records
from metadocs.entries.document import Document, Fault
from metadocs.entries.document_limits import OVER_MAX_BYTES
from metadocs.entries.entry import Entry
from metadocs.entries.project import NO_CHECKOUT, Project, counterpart, free_label, slug
from metadocs.entries.records import Pause, Pauses, RepoRecord, Tombstone
from metadocs.scanner import Scanner
from metadocs.store import outlines
from metadocs.store.cache_folder import CacheFolder
from metadocs.store.oversize import MAX_FILE_BYTES
from metadocs.store.planted import PlantedChecks


class Repo:
    def __init__(self, root: Path) -> None:
        self.root = root
        if not exists(root / ".git") or not (root / layout.REPO_RECORD).is_file():
            raise Failure(
                "repo_missing",
                f"{root} is not a memory repo: it lacks .git or {layout.REPO_RECORD}.",
                "If it has moved, run `metadocs init` with its new path.",
            )
        self.record = records.read(root / layout.REPO_RECORD, RepoRecord)
        # The repo that has the person's pins, pause and personal entries.
        self.home = self
        self.cache_folder = CacheFolder(root)
        self.planted = PlantedChecks(self.cache_folder, self.document)
        self._documents: dict[str, tuple[FileStamp | None, Document]] = {}
        self._tombstones: dict[str, tuple[FileStamp | None, Tombstone]] = {}

    def require_writable(self) -> None:
        if self.record.format > layout.FORMAT:
            raise Failure(
                "repo_newer",
                f"{self.root} has format {self.record.format}, newer than this metadocs knows, "
                "so it is read-only.",
                "Upgrade metadocs.",
            )

    def paths_of(self, project: str | None) -> list[str]:
        """The documents of one project, or the personal ones. They need not exist."""
        if project:
            return [f"{project}/{name}" for name in layout.PROJECT_FILES]
        listed = (f"{layout.TOPICS}/{name}" for name in self._names_in(layout.TOPICS))
        topics = {path.removesuffix(".md"): [path] for path in listed if layout.is_document(path)}
        return [layout.USER_FILE, *self._without_copies(topics)]

    def all_paths(self) -> list[str]:
        folders = [name for name in self._names_in("") if name != layout.TOPICS and name[0] != "."]
        projects = {name: self.paths_of(name) for name in folders if not strays.is_stray(name)}
        paths = [*self.paths_of(None), *self._without_copies(projects)]
        return [path for path in paths if os.path.lexists(self.root / path)]

    def document(self, path: str) -> Document:
        stamp = self._stamp(path)
        if path not in self._documents or self._documents[path][0] != stamp:
            self._documents[path] = stamp, self._load(path, stamp)
        return self._documents[path][1]

    def fault_in(self, path: str) -> Problem | None:
        fault = self.document(path).fault
        return fault and Problem(
            "document_unclear",
            f"{self.root / path}, line {fault.line}: {fault.cause}.",
            "Mend the file. Until then it is neither committed nor written to.",
        )

    def wrote(self, written: Document) -> None:
        """Spare the parsing of a file that we have just written ourselves."""
        stamp = self._stamp(written.path)
        if read_if_present(self.root / written.path) == written.text.encode():
            self._documents[written.path] = stamp, written

    def entries_of(self, project: str | None) -> list[Entry]:
        return self._entries_in(self.paths_of(project))

    def all_entries(self) -> list[Entry]:
        return self._entries_in(self.all_paths())

    def pins(self) -> set[str]:
        return {name.removesuffix(".json") for name in self._records_in(layout.PINS)}

    def pauses(self) -> tuple[Pause, ...]:
        file = self.root / layout.PAUSES
        return records.read(file, Pauses).pauses if file.exists() else ()

    def is_paused(self) -> bool:
        return any(pause.end is None for pause in self.home.pauses())

    def projects(self) -> list[Project]:
        found = []
        for name in self._records_in(layout.PROJECTS):
            file = self.root / layout.PROJECTS / name
            project = records.read(file, Project)
            if project.label != slug(project.label) or name != f"{project.id}.json":
                raise records.damaged(file, "its id or label is not a valid name")
            found.append(project)
        return found

    def as_recorded(
        self, project: Project, scanner: Scanner, also: Sequence[Project] = ()
    ) -> Project:
        """The project under the id and label that the repo knows it by, or under a free label.

        `also` are projects that are about to be recorded.
        """
        known = [*self.projects(), *also]
        shareable = (alias for alias in project.aliases if not alias.startswith(NO_CHECKOUT))
        aliases = tuple(alias for alias in shareable if not scanner.find(alias))
        if found := counterpart(project, known):
            return Project(found.id, found.label, aliases, found.former)
        label = free_label(project.label, project.id, {one.label for one in known})
        return Project(project.id, label, aliases)

    def tombstones(self) -> dict[str, Tombstone]:
        known, self._tombstones = self._tombstones, {}
        for name in self._records_in(layout.TOMBSTONES):
            path = f"{layout.TOMBSTONES}/{name}"
            stamp = self._stamp(path)
            fresh = name in known and known[name][0] == stamp
            stone = known[name][1] if fresh else records.read(self.root / path, Tombstone)
            self._tombstones[name] = stamp, stone
        return {stone.id: stone for _, stone in self._tombstones.values()}

    def record_paths(self) -> set[str]:
        folders = layout.RECORD_FOLDERS
        return {f"{folder}/{name}" for folder in folders for name in self._records_in(folder)}

    def record_files(self, folder: str) -> list[Path]:
        return [self.root / folder / name for name in self._records_in(folder)]

    def _without_copies(self, documents: dict[str, list[str]]) -> list[str]:
        """By the name of their topic or folder. `shop 2` is a copy if it has an entry of `shop`."""

        def is_copy(name: str) -> bool:
            if not (original := strays.original_of(name, documents)):
                return False
            own, others = (self._entries_in(documents[one]) for one in (name, original))
            marks = {mark for entry in others for mark in (entry.id, entry.text_sum)}
            if any(entry.id in marks or entry.text_sum in marks for entry in own):
                return True
            # What the original has lost since must not live on in its copy.
            stones = self.tombstones()
            return any(
                stones[one.id].file in documents[original] for one in own if one.id in stones
            )

        return [path for name, paths in documents.items() if not is_copy(name) for path in paths]

    def _entries_in(self, paths: list[str]) -> list[Entry]:
        found = {key: one for path in paths for key, one in self.document(path).entries.items()}
        return list(found.values())

    def _load(self, path: str, stamp: FileStamp | None) -> Document:
        file = self.root / path
        folder = file.parent if "/" in path else None
        if file.is_symlink() or (folder and (folder.is_symlink() or folder.is_file())):
            return Document(path, fault=Fault(1, "it is not a plain file in a plain folder"))
        if stamp is None:
            return Document(path)
        if stamp.size > MAX_FILE_BYTES:
            return Document(path, fault=Fault(1, OVER_MAX_BYTES))
        try:
            content = file.read_bytes()
        except OSError as error:
            return Document(path, fault=Fault(1, f"it cannot be read ({error.strerror})"))
        return outlines.parsed(self.cache_folder, self.root, path, content)

    def _stamp(self, path: str) -> FileStamp | None:
        try:
            return FileStamp.of(os.lstat(self.root / path))
        except (FileNotFoundError, NotADirectoryError):
            return None

    def _records_in(self, folder: str) -> list[str]:
        place = self.root / folder
        if place.is_symlink() or place.parent.is_symlink():
            return []
        return [name for name in self._names_in(folder) if layout.is_record(f"{folder}/{name}")]

    def _names_in(self, folder: str) -> list[str]:
        try:
            return sorted(os.listdir(self.root / folder))
        except (FileNotFoundError, NotADirectoryError):
            return []
