"""Making a pack of one project: nothing personal, nothing local and no secret."""

import datetime
import io
import os
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import msgspec

from metadocs.base import clock
from metadocs.base.errors import Failure
from metadocs.base.files import write_atomically
from metadocs.base.paths import Paths
from metadocs.base.text import visible
from metadocs.config import Config
from metadocs.entries import layout, markdown
from metadocs.entries.document import Document
from metadocs.entries.entry import Entry, Receipt, newest_receipts
from metadocs.entries.kinds import CHOICES, KINDS, PROJECT_KINDS
from metadocs.entries.local_paths import LocalPaths
from metadocs.entries.project import Project, counterpart
from metadocs.index.schema import open_index
from metadocs.packs import format, matching, reader
from metadocs.packs.format import Pack, PackedEntry, PackedProject, PackedReceipt
from metadocs.scanner import Scanner
from metadocs.store.memory import Memory
from metadocs.store.project_names import not_among_projects
from metadocs.store.repo import Repo
from metadocs.store.trust import is_withheld


@dataclass(frozen=True)
class Secret:
    """Where one is. Never its value."""

    entry: str
    file: str
    line: int
    kind: str


@dataclass(frozen=True)
class Export:
    pack: Pack
    # By reason: `expired`, `personal` or `withheld`.
    left_out: Counter[str]
    secrets: list[Secret]


def export_pack(paths: Paths, config: Config, name: str, file: Path, quotes: bool) -> Export:
    """Nothing is written if it has a secret."""
    memory = Memory(paths, config)
    if not (source := matching.source(memory, name)):
        raise not_among_projects(paths, config, name)
    with open_index(paths) as db:
        project, checkouts = matching.as_indexed(db, source)
    scanner, today = Scanner.configured(config), clock.today()
    made = Exporter(memory, scanner, LocalPaths(checkouts), quotes, today).gather(project)
    if not made.secrets:
        write_pack(made.pack, file)
    return made


@dataclass(frozen=True)
class Exporter:
    memory: Memory
    scanner: Scanner
    paths: LocalPaths
    quotes: bool
    today: str

    def gather(self, project: Project) -> Export:
        """From every repo that has the project."""
        entries: dict[str, PackedEntry] = {}
        left_out: Counter[str] = Counter()
        secrets: list[Secret] = []
        for repo, path in self._files_of(project):
            if fault := repo.fault_in(path):
                raise Failure(fault.code, fault.message, "Mend the file, then export again.")
            for line, entry in _with_lines(repo.document(path)):
                if reason := self._why_left_out(repo, entry):
                    left_out[reason] += 1
                    continue
                packed = entries.setdefault(entry.id, self._packed(entry))
                secrets += (
                    Secret(self.scanner.redact(entry.id), str(repo.root / path), line + at, kind)
                    for at, kind in self._secrets_in(packed, entry)
                )
        return Export(Pack(self._named(project), tuple(entries.values())), left_out, secrets)

    def _files_of(self, project: Project) -> Iterator[tuple[Repo, str]]:
        if self.memory.problems:
            raise Failure.of(self.memory.problems[0])
        for repo in self.memory.repos:
            recorded = counterpart(project, repo.projects())
            if recorded or (repo is self.memory.home and not project.id):
                yield from ((repo, path) for path in repo.paths_of((recorded or project).label))

    def _why_left_out(self, repo: Repo, entry: Entry) -> str | None:
        reasons = {
            # One that was moved here from USER.md.
            "personal": entry.kind in KINDS.keys() - PROJECT_KINDS,
            "expired": entry.has_expired(self.today),
            "withheld": is_withheld(repo, entry),
        }
        return next((reason for reason, holds in reasons.items() if holds), None)

    def _named(self, project: Project) -> PackedProject:
        aliases = [
            alias
            for alias in project.aliases
            if re.search(format.ALIAS, alias) and not self.scanner.find(alias)
        ]
        label = self.scanner.redact(visible(project.label))
        return PackedProject(label, project.id or None, tuple(aliases[: format.MAX_ALIASES]))

    def _packed(self, entry: Entry) -> PackedEntry:
        note_type = entry.meta.get("type")
        return PackedEntry(
            id=entry.id,
            kind=entry.kind if entry.kind in PROJECT_KINDS else layout.default_kind(entry.path),
            title=self._shareable(entry.title).strip() or "Untitled",
            body=self._shareable(entry.body),
            type=note_type if note_type in CHOICES["type"] else None,
            tags=tuple(map(self._shareable, entry.tags)),
            date=_day(entry.meta.get("date")),
            expires=_day(entry.last_day),
            draft=entry.is_draft,
            receipts=tuple(filter(None, map(self._receipt, newest_receipts(entry.receipts)))),
        )

    def _receipt(self, receipt: Receipt) -> PackedReceipt | None:
        if not (day := _day(receipt.date)):
            return None
        return PackedReceipt(
            role=receipt.role,
            agent=format.agent_name(receipt.agent, self.scanner),
            date=day,
            quote=self._shareable(receipt.quote) if self.quotes and receipt.quote else None,
        )

    def _shareable(self, text: str) -> str:
        return self.paths.scrub(visible(text))

    def _secrets_in(self, packed: PackedEntry, entry: Entry) -> list[tuple[int, str]]:
        """The kind of each secret in what would go, and how far below the heading it is."""
        quotes = (receipt.quote or "" for receipt in packed.receipts)
        text = "\n\n".join([packed.title, packed.body, *quotes])
        views = {text, markdown.unescape(text), ",".join(packed.tags), packed.id}
        found = {
            view[one.start : one.end].partition("\n")[0]: one.kind
            for view in sorted(views)
            for one in self.scanner.find(view)
        }
        lines = [visible(line) for line in entry.raw.split("\n")]
        places = set()
        for value, kind in found.items():
            holding = (
                at
                for at, line in enumerate(lines)
                if value in line or value in markdown.unescape_line(line)
            )
            places |= {(at, kind) for at in list(holding) or [0]}
        return sorted(places)


def write_pack(pack: Pack, file: Path) -> None:
    """Only a pack that an import would take is written."""
    content = b"".join(pack.lines())
    try:
        reader.parse(io.BytesIO(content))
    except reader.Refusal as refusal:
        at = f" at entry {pack.entries[refusal.line - 2].id}" if refusal.line > 1 else ""
        raise Failure(
            refusal.code,
            f"No pack was written, since an import would refuse it{at}: {refusal.cause}.",
            "Shorten or forget entries, or use `metadocs share`, which has no such limit.",
        ) from None
    if file.exists() and not file.is_file():
        raise Failure("file_error", f"{file} is not a plain file.", "Give the name of a file.")
    write_atomically(Path(os.path.realpath(file)), content)


def _with_lines(document: Document) -> Iterator[tuple[int, Entry]]:
    """Each entry, after the number of its heading's line."""
    line, counted_to, end = 1, 0, len(document.preamble)
    for section in document.sections:
        start = document.text.index(section.raw, end)
        line += document.text.count("\n", counted_to, start)
        counted_to, end = start, start + len(section.raw)
        yield line, section


def _day(written: str | None) -> datetime.date | None:
    """None for whatever else was typed by hand."""
    try:
        return msgspec.convert(written, datetime.date)
    except msgspec.ValidationError:
        return None
