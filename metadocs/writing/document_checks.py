"""What is wrong with a document as it is on disk, whoever wrote it."""

from collections.abc import Iterable

from metadocs.base.errors import Problem
from metadocs.base.text import shorten
from metadocs.entries import layout
from metadocs.entries.document import Document
from metadocs.entries.ids import short_id
from metadocs.entries.local_paths import LocalPaths
from metadocs.scanner import Scanner
from metadocs.scanner.finding import Finding
from metadocs.store.document_cache import DocumentCache
from metadocs.store.repo import Repo


class DocumentChecks:
    def __init__(self, repo: Repo, scanner: Scanner, local_paths: LocalPaths | None) -> None:
        """`local_paths` is given for a team repo, which must have none."""
        self._repo = repo
        self._local_paths = local_paths
        self._cache = DocumentCache(repo.cache_folder, scanner)
        self._sound: dict[str, Document] = {}

    def note_sound(self, written: Document) -> None:
        self._sound[written.path] = written
        self._cache.note(written, secret=None)

    def problem_in(self, path: str) -> Problem | None:
        found = self._repo.document(path)
        if found.fault:
            return self._repo.fault_in(path)
        if self._sound.get(path) is not found and (secret := self.secret_in(found)):
            return Problem(
                "secret_in_document",
                f"{self._repo.root / path}, line {secret.line_in(found.text)}: "
                f"a secret ({secret.kind}).",
                "Remove it, or allow it with `secrets.allow`. Until then the file is neither "
                "committed nor written to. If it was ever committed, git history still holds it.",
            )
        self._sound[path] = found
        return None

    def secret_in(self, found: Document) -> Finding | None:
        return self._cache.secret_in(found)

    def fill_in_hashes(self, paths: Iterable[str]) -> None:
        """For those of these documents that were found sound."""
        for path in paths:
            if (found := self._repo.document(path)) is self._sound.get(path):
                self._cache.fill_in_hashes(found)

    def unreadable_expiries(self, path: str) -> list[Problem]:
        return [
            Problem(
                "expires_unreadable",
                f"{self._repo.root / path}: the `expires` of {short_id(entry.id)} "
                f"({shorten(entry.title, 60)}) is not a date, so the entry does not expire.",
                "Write it as YYYY-MM-DD.",
            )
            for entry in self._repo.document(path).expiring
            if not entry.last_day
        ]

    def local_path_in(self, now: Document, before: Document) -> Problem | None:
        if not self._local_paths:
            return None
        committed = set(before.text.splitlines())
        typed = "\n".join("" if line in committed else line for line in now.text.splitlines())
        if not (line := self._local_paths.first_line_in(typed)):
            return None
        return Problem(
            "local_path",
            f"{self._repo.root / now.path}, line {line}: a local path, in a team's repo.",
            "Make it relative, or start it with `~`. Until then the file is neither committed nor "
            "written to.",
        )

    def text_in_no_entry(self, now: Document, before: Document) -> list[Problem]:
        """In a project's file it may well be an introduction, so it is not taken for an entry."""
        typed = now.loose_texts().values() if layout.project_of(now.path) else ()
        if not (new := next((one for one in typed if one.entry.body not in before.text), None)):
            return []
        words = now.text.find(new.entry.body.partition("\n")[0], new.start)
        line = now.text.count("\n", 0, max(words, new.start)) + 1
        return [
            Problem(
                "text_in_no_entry",
                f"{self._repo.root / now.path}, line {line}: text under no `##` heading is kept, "
                "but agents are not given it.",
                "If it is meant for them, put a `## ` heading above it.",
            )
        ]
