"""The small JSON files under `.metadocs/`."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from metadocs.base import jsonfile
from metadocs.base.errors import Failure
from metadocs.base.jsonfile import Record
from metadocs.entries import layout
from metadocs.entries.entry import Entry
from metadocs.entries.project import Project
from metadocs.entries.similarity import Fingerprint, Recurrence, recurrence, strongest


@dataclass(frozen=True)
class RepoRecord:
    format: int
    role: str = "home"
    # The `by` of the owner's entries, on all of their machines.
    owner: str = ""


@dataclass(frozen=True)
class Pin:
    id: str
    # For an entry in a team repo: a hash of the text that was pinned.
    text: str = ""


@dataclass(frozen=True)
class Pause:
    start: float
    # None while it lasts.
    end: float | None = None


@dataclass(frozen=True)
class Pauses:
    pauses: tuple[Pause, ...] = ()


@dataclass(frozen=True)
class Tombstone:
    id: str
    # `forgotten` by a person, `retired` by a model, or `restored` by a person.
    state: str
    actor: str
    reason: str
    date: str
    generation: int
    # A project's id, or its label if it has none. None for a personal entry.
    project: str | None
    file: str
    # Hashes of the sessions that its receipts named.
    sessions: frozenset[str]
    fingerprint: Fingerprint
    # Of the model's wording, if the person had changed it.
    earlier: Fingerprint | None = None
    # The pin comes back with the entry.
    pinned: bool = False
    # The id of the entry that took its place in a merge.
    merged_into: str | None = None
    # The day of the dialogue or commit that retired it. `date` is when that was distilled.
    as_of: str = ""

    @classmethod
    def of(
        cls,
        entry: Entry,
        state: str,
        actor: str,
        reason: str,
        date: str,
        project_ids: Mapping[str, str],
    ) -> "Tombstone":
        """An entry's first. `project_ids` are by label."""
        return cls(
            id=entry.id,
            state=state,
            actor=actor,
            reason=reason,
            date=date,
            generation=1,
            project=entry.project and project_ids.get(entry.project, entry.project),
            file=entry.path,
            sessions=entry.sessions,
            fingerprint=entry.fingerprint,
        )

    def recurs_in(self, entry: Entry, redone: bool) -> Recurrence:
        same_session = bool(self.sessions & entry.sessions)
        wordings = filter(None, (self.fingerprint, self.earlier))
        return strongest(
            recurrence(entry.fingerprint, own, same_session, redone) for own in wordings
        )

    @property
    def heir(self) -> str | None:
        """The first release copies `merged_into` to later tombstones, but gives a new reason."""
        if self.state == "retired" and self.merged_into and self.merged_into in self.reason:
            return self.merged_into
        return None

    def tells(self, entry: Entry) -> bool:
        return self.recurs_in(entry, redone=False) == "surely"

    @property
    def path(self) -> str:
        return layout.tombstone_path(self.id)


def line_of_heirs(entry_id: str, stones: Mapping[str, Tombstone]) -> list[str]:
    """What it was merged into, and that in turn. A circle ends with the first id that recurs."""
    line: list[str] = []
    while (stone := stones.get(entry_id)) and stone.heir and stone.heir not in line:
        entry_id = stone.heir
        line.append(entry_id)
    return line


def project_path(project: Project) -> str:
    return f"{layout.PROJECTS}/{project.id}.json"


def read(file: Path, shape: type[Record]) -> Record:
    try:
        return jsonfile.decode(file.read_bytes(), shape)
    except ValueError as error:
        raise damaged(file, str(error)) from None


def damaged(file: Path, cause: str) -> Failure:
    return Failure(
        "repo_record_damaged", f"Cannot read {file}: {cause}.", "Bring it back with `git restore`."
    )
