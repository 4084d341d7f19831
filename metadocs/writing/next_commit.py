"""The repo as it will be after a commit, without what is only in the work tree."""

import os
import re
from collections.abc import Collection, Mapping
from functools import cached_property

from metadocs.base.files import read_if_present
from metadocs.entries import document
from metadocs.entries.document import Document
from metadocs.entries.front_page import seal
from metadocs.store.git_repo import GitRepo
from metadocs.store.history import History
from metadocs.store.repo import Repo

_README = re.compile(r"readme(?:\.\w+)?", re.IGNORECASE)

Files = Mapping[str, bytes | None]


class NextCommit:
    def __init__(
        self,
        repo: Repo,
        git_repo: GitRepo,
        files: Files,
        documents: Mapping[str, Document],
        as_found: Collection[str],
    ) -> None:
        self._repo = repo
        self._git_repo = git_repo
        self._files = files
        self._documents = documents
        self._as_found = as_found

    @cached_property
    def paths(self) -> set[str]:
        present = {path: os.path.lexists(self._repo.root / path) for path in self._as_found}
        present |= {path: content is not None for path, content in self._files.items()}
        return {path for path in (*self._git_repo.blobs(), *present) if present.get(path, True)}

    def documents_of(self, label: str) -> list[Document]:
        return [self._document(one) for one in self._repo.paths_of(label) if one in self.paths]

    def versions_of(self, path: str) -> list[bytes | None]:
        """On disk and committed."""
        if path in self._files:
            return [self._files[path], None]
        return [self.on_disk(path), self._in_head(path)]

    def on_disk(self, path: str) -> bytes | None:
        """Whatever is no plain file counts as an empty one."""
        file = self._repo.root / path
        try:
            return b"" if file.is_symlink() or file.parent.is_symlink() else read_if_present(file)
        except OSError:
            return b""

    def has_other_readme(self, label: str) -> bool:
        """Ours would hide it on a git host, or be the same file where case does not count."""
        return label in self._with_other_readmes

    @cached_property
    def _with_other_readmes(self) -> set[str]:
        named = (path.partition("/") for path in self.paths)
        return {
            folder for folder, _, name in named if _README.fullmatch(name) and name != seal.NAME
        }

    @cached_property
    def _changed(self) -> set[str]:
        return self._git_repo.changed_paths()

    def _document(self, path: str) -> Document:
        if (content := self._files.get(path)) is not None:
            parsed = self._documents.get(path)
            is_same = parsed and parsed.text.encode() == content
            return parsed if parsed and is_same else document.parse(path, content)
        if path in self._as_found or path not in self._changed:
            return self._repo.document(path)
        return History(self._git_repo).version(path, self._in_head(path) or b"")

    def _in_head(self, path: str) -> bytes | None:
        if not (blob := self._git_repo.blobs().get(path)):
            return None
        if self._git_repo.has_filters():
            return self._git_repo.as_checked_out(path, blob)
        return self._git_repo.content(blob)
