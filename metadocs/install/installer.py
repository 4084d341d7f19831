"""Putting our parts into agents' files, and taking them out. One bad file stops no other."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from metadocs.base.errors import Failure, Problem, collect_failures
from metadocs.base.files import read_if_present
from metadocs.base.paths import Paths
from metadocs.install import record as records
from metadocs.install.hosts import Target
from metadocs.install.part import Unusable, Wanted
from metadocs.install.record import InstalledFile
from metadocs.install.their_file import TheirFile

Action = Literal["created", "changed", "unchanged", "deleted", "skipped"]


@dataclass(frozen=True)
class FileChange:
    target: Target
    action: Action
    backup: Path | None = None
    # Whether our part is being taken out.
    removing: bool = False


@dataclass
class InstallOutcome:
    changes: list[FileChange] = field(default_factory=list)
    # What became of the script that agents start.
    launcher: Action | None = None
    warnings: list[Problem] = field(default_factory=list)
    failures: list[Problem] = field(default_factory=list)


def distinct(targets: Iterable[Target]) -> list[Target]:
    """People link one AGENTS.md into several agents' folders."""
    found: dict[tuple[str, str], Target] = {}
    for target in targets:
        found.setdefault((os.path.realpath(target.path), target.part_name), target)
    return list(found.values())


class Installer:
    def __init__(self, paths: Paths, wanted: Wanted, dry_run: bool) -> None:
        self.outcome = InstallOutcome()
        self.record = records.load(paths)
        self._paths = paths
        self._wanted = wanted
        self._dry_run = dry_run

    def wire(self, target: Target) -> None:
        with self._attempt(target, removing=False):
            file, part = TheirFile.read(target.path), target.part
            text = part.wire(file.text, self._wanted)
            for cause in part.cautions(text):
                message, remedy = f"{target.path}: {cause}.", "Change that, unless you meant it."
                self.outcome.warnings.append(Problem("agent_file_caution", message, remedy))
            noted = self.record.files.get(str(target.path)) or InstalledFile(
                target.agent, target.part_name
            )
            if text == file.text:
                self._note(target, noted)
                self.outcome.changes.append(FileChange(target, "unchanged"))
                return
            file.require_writable()
            backup = self._back_up(target, file)
            if part.unwire(file.text) == file.text:
                noted.created = file.content is None
                noted.original = backup.name if backup else None
            # Noted first, so that `--remove` finds it after a crash.
            self._note(target, noted)
            if not self._dry_run:
                file.replace(file.encoded(text))
            action: Action = "created" if file.content is None else "changed"
            self.outcome.changes.append(FileChange(target, action, backup))

    def unwire(self, target: Target) -> None:
        with self._attempt(target, removing=True):
            # A file that never had our part is no concern of ours, even if it is broken.
            if os.path.isfile(target.path) and b"metadocs" in target.path.read_bytes():
                self._take_out(target, TheirFile.read(target.path))
            self.record.files.pop(str(target.path), None)
            if not self._dry_run:
                self._remove_emptied_folders()
                records.save(self._paths, self.record)

    def _take_out(self, target: Target, file: TheirFile) -> None:
        part = target.part
        noted = self.record.files.get(str(target.path))
        original = self._original(noted)
        text = part.unwire(file.text, original or "")
        if text == file.text:
            return
        is_only_ours = part.is_the_whole_file
        # If all else is as we left it, the original comes back even where an edit is not exact.
        if noted and original is not None:
            as_left = part.unwire(part.wire(original, self._wanted), original)
            if text == as_left:
                text, is_only_ours = original, noted.created
        deleting = is_only_ours and not target.path.is_symlink()
        file.require_writable()
        backup = self._back_up(target, file)
        if not self._dry_run:
            file.replace(None if deleting else file.encoded(text))
        action: Action = "deleted" if deleting else "changed"
        self.outcome.changes.append(FileChange(target, action, backup, removing=True))

    def _original(self, noted: InstalledFile | None) -> str | None:
        if noted and noted.original:
            path = records.backups_dir(self._paths) / noted.original
            content = read_if_present(path)
            return None if content is None else TheirFile(path, content).text
        return "" if noted and noted.created else None

    def _back_up(self, target: Target, file: TheirFile) -> Path | None:
        if self._dry_run or file.content is None:
            return None
        part = target.part
        content = file.encoded(part.unwire(file.text)) if part.holds_memory else file.content
        return records.back_up(self._paths, target, content)

    def _note(self, target: Target, noted: InstalledFile) -> None:
        self.record.files[str(target.path)] = noted
        missing = (str(folder) for folder in target.path.parents if not os.path.lexists(folder))
        self.record.created_folders = sorted({*self.record.created_folders, *missing})
        if not self._dry_run:
            records.save(self._paths, self.record)

    def _remove_emptied_folders(self) -> None:
        for folder in sorted(self.record.created_folders, reverse=True):
            with suppress(OSError):
                os.rmdir(folder)
                self.record.created_folders.remove(folder)

    @contextmanager
    def _attempt(self, target: Target, removing: bool) -> Iterator[None]:
        failures: list[Problem] = []
        with collect_failures(failures):
            try:
                yield
            except Unusable as cause:
                raise Failure(
                    "agent_file_unusable",
                    f"{target.path} was left alone: {cause}.",
                    "Mend the file, then run `metadocs install` again, with the same options.",
                ) from None
        if failures:
            self.outcome.failures += failures
            self.outcome.changes.append(FileChange(target, "skipped", removing=removing))
