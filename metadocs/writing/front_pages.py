"""Keeping each project's front page in step with what is committed, and off a person's file."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from metadocs.base import stamps
from metadocs.base.errors import Problem
from metadocs.base.jsonfile import JsonFile
from metadocs.base.text import digest
from metadocs.entries import layout
from metadocs.entries.document import Document
from metadocs.entries.front_page import seal
from metadocs.entries.local_paths import LocalPaths
from metadocs.scanner import Scanner
from metadocs.store.git_repo import GitRepo
from metadocs.store.repo import Repo
from metadocs.store.team import TeamRepo
from metadocs.writing.next_commit import Files, NextCommit


@dataclass(frozen=True)
class _Checked:
    """Hashes of the repo and of each project, as they were when the pages were last right."""

    version: int = 1
    repo: str = ""
    projects: dict[str, str] = field(default_factory=dict)


class FrontPages:
    def __init__(
        self, repo: Repo, git_repo: GitRepo, scanner: Scanner, local_paths: LocalPaths | None
    ) -> None:
        """`local_paths` is given for a team repo, which must have none."""
        self.notices: list[Problem] = []
        self._repo = repo
        self._git_repo = git_repo
        self._scanner = scanner
        self._local_paths = local_paths
        self._checked = JsonFile(git_repo.private_dir / "cache/front-pages.json", _Checked)

    def for_commit(
        self, files: Files, documents: Mapping[str, Document], as_found: Collection[str] = ()
    ) -> Files:
        """The pages that change with these files, of which `documents` are parsed already."""
        paths = [*files, *as_found]
        labels = _labels_in(paths)
        if pinned := _names_under(layout.PINS, paths):
            held = map(self._repo.document, self._repo.all_paths())
            labels |= _labels_in(one.path for one in held if pinned & one.entries.keys())
        return self._pages(
            labels, NextCommit(self._repo, self._git_repo, files, documents, as_found)
        )

    def may_be_outdated(self) -> bool:
        """An idle run asks this, so it reads no document."""
        return (self._checked.read() or _Checked()).repo != self._state_of_repo()

    def outdated(self) -> Files:
        """After a merge, or a commit by hand or by a release that makes no pages."""
        known = (self._checked.read() or _Checked()).projects
        whole, states = self._state_of_repo(), self._state_of_projects()
        labels = {label for label, state in states.items() if known.get(label) != state}
        pages = self._pages(labels, NextCommit(self._repo, self._git_repo, {}, {}, ()))
        right = {label: one for label, one in states.items() if seal.path_of(label) not in pages}
        self._checked.write(_Checked(repo="" if pages else whole, projects=right))
        return pages

    def _state_of_repo(self) -> str:
        pages = sorted(self._repo.root.glob(seal.path_of("[!.]*")))
        return digest(self._git_repo.head() or "", *(str(stamps.of_file(one)) for one in pages))

    def _state_of_projects(self) -> dict[str, str]:
        blobs = self._git_repo.blobs()
        records = (path for path in blobs if path.startswith((layout.PINS, layout.MEMBERS)))
        shared = digest(*(path + blobs[path] for path in records))
        parts = {
            label: [shared, str(stamps.of_file(self._repo.root / seal.path_of(label)))]
            for label in _labels_in(blobs)
        }
        for path, blob in blobs.items():
            if (folder := path.partition("/")[0]) in parts:
                parts[folder].append(path + blob)
        return {label: digest(*each) for label, each in parts.items()}

    def _pages(self, labels: set[str], commit: NextCommit) -> Files:
        if not labels:
            return {}
        # Only here, since an idle run has no page to make.
        from metadocs.entries.front_page.contents import contents_of
        from metadocs.entries.front_page.wording import page_of

        names, pins = self._names(), _names_under(layout.PINS, commit.paths)
        pages: dict[str, bytes | None] = {}
        found = {path: commit.on_disk(path) for path in map(seal.path_of, labels)}
        for label in sorted(labels):
            path = seal.path_of(label)
            versions = commit.versions_of(path)
            sources = {seal.source_of(one) for one in versions if one is not None}
            if None in sources:
                self._note_if_edited(path, versions[0])
                continue
            contents = contents_of(label, commit.documents_of(label), names, pins)
            if not contents.counts or commit.has_other_readme(label):
                if sources:
                    pages[path] = None
            elif None in versions or sources != {contents.source}:
                pages[path] = page_of(contents, self._is_unfit)
        # The person may have saved one in the meantime.
        return {path: page for path, page in pages.items() if commit.on_disk(path) == found[path]}

    def _names(self) -> dict[str, str]:
        if not isinstance(team := self._repo, TeamRepo):
            return {}
        members = (file.stem for file in team.record_files(layout.MEMBERS))
        return {by: team.member_name(by) or "" for by in members}

    def _is_unfit(self, text: str) -> bool:
        """The same as would stop a push."""
        has_path = self._local_paths and self._local_paths.first_line_in(text)
        return bool(has_path or self._scanner.find(text))

    def _note_if_edited(self, path: str, content: bytes | None) -> None:
        if seal.was_edited(content or b""):
            self.notices.append(
                Problem(
                    "front_page_edited",
                    f"{self._repo.root / path} was edited, so it is no longer updated, and may "
                    "name entries that are gone.",
                    "To have it made again, remove it with `git rm -f` and commit that. To keep "
                    "it as your own, delete its first line.",
                )
            )


def _labels_in(paths: Iterable[str]) -> set[str]:
    ours = (path for path in paths if layout.is_document(path) or seal.is_place(path))
    return set(filter(None, map(layout.project_of, ours)))


def _names_under(folder: str, paths: Iterable[str]) -> set[str]:
    return {PurePosixPath(path).stem for path in paths if path.startswith(f"{folder}/")}
