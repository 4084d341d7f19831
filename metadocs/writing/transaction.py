"""The changes that make up one commit, gathered before anything is written."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from metadocs.base import clock, jsonfile
from metadocs.base.files import read_if_present
from metadocs.base.text import one_line, shorten, visible
from metadocs.entries import layout, records
from metadocs.entries.document import Document
from metadocs.entries.entry import Entry, Receipt
from metadocs.entries.project import Project
from metadocs.entries.records import Pin, Tombstone
from metadocs.store import trust
from metadocs.store.history import History
from metadocs.store.repo import Repo
from metadocs.writing.committer import commit_message
from metadocs.writing.team_filter import TeamFilter

_SUBJECT_CHARS = 72
_VERBS = {"forgotten": "forget", "retired": "retire", "restored": "restore"}


@dataclass(frozen=True)
class _Action:
    verb: str
    entry: Entry | None
    reason: str

    def __str__(self) -> str:
        if self.entry is None:
            return f"{self.verb} {self.reason}".strip()
        # A commit is no place for text that the person has just deleted.
        name = self.entry.id if self.verb == "forget" else self.entry.title
        return one_line(visible(f"{self.verb} {self.entry.kind}: {name}"))

    @property
    def trailer(self) -> str:
        return f"{self.verb} {self.entry.id if self.entry else ''} {self.reason}".strip()


class Transaction:
    def __init__(
        self, repo: Repo, history: History, actor: str, team_filter: TeamFilter | None
    ) -> None:
        self.repo = repo
        self.history = history
        self._team_filter = team_filter
        self._actor = actor
        self._today = clock.today()
        self._originals: dict[str, Document] = {}
        self._steps: list[_Action] = []
        self.records: dict[str, bytes | None] = {}
        self.projects = {project.id: project for project in repo.projects()}
        self.documents: dict[str, Document] = {}
        self.tombstones = repo.tombstones()

    @cached_property
    def _pins(self) -> set[str]:
        return self.repo.pins()

    def put(
        self, entry: Entry, verb: str | None, old: Entry | None = None, reason: str = ""
    ) -> Entry:
        """Returns the entry as it is written. With no verb, it comes from this repo's history."""
        if self._actor == "person":
            entry = self._without_purged(entry, old)
        entry = self.fitted(entry, public=() if verb else entry.receipts)
        if old and old.path != entry.path:
            self.remove(old.id, old.path)
        self.documents[entry.path] = self.document(entry.path).with_entry(entry)
        if verb:
            self.note(verb, entry, reason)
        return entry

    def _without_purged(self, entry: Entry, old: Entry | None) -> Entry:
        """The person may be putting back a version from before a purge."""
        there = old or self.document(entry.path).entries.get(entry.id)
        has = there.receipts if there else ()
        return entry.without_receipts(lambda one: one not in has and one in self._purged)

    @cached_property
    def _purged(self) -> set[Receipt]:
        return self.history.purged_receipts()

    def fitted(self, entry: Entry, public: Sequence[Receipt] = ()) -> Entry:
        """The entry as this repo would have it."""
        if not self._team_filter:
            return entry
        there = self.document(entry.path).entries.get(entry.id)
        return self._team_filter.entry(entry, [*public, *(there.receipts if there else ())])

    def remove(self, entry_id: str, path: str) -> None:
        if entry_id in self.document(path).entries:
            self.documents[path] = self.document(path).without(entry_id)

    def remove_everywhere(self, entry_ids: Collection[str]) -> None:
        for path in self.repo.all_paths():
            if here := [key for key in self.document(path).entries if key in entry_ids]:
                self.documents[path] = self.document(path).without(*here)

    def retire(self, entry: Entry, reason: str, as_of: str = "") -> None:
        self.remove(entry.id, entry.path)
        self.bury(entry, "retired", reason, as_of=as_of)

    def merge(self, entry: Entry, old: Entry, absorbed: Entry, reason: str) -> Entry:
        """`entry` is `old` joined with `absorbed`, whose id and pin lead to it from now on."""
        because = f": {reason}" if reason else ""
        # What a team has seen of either entry stays.
        entry = self.fitted(entry, public=[*old.receipts, *absorbed.receipts])
        self.put(entry, None, old)
        self.note("update", entry, f"merged with {absorbed.id}{because}")
        if absorbed.id in self._pins:
            self.pin(entry.id, True)
        self.remove(absorbed.id, absorbed.path)
        self.bury(absorbed, "retired", f"merged into {entry.id}", merged_into=entry.id)
        return entry

    def forget(self, entry: Entry, reason: str) -> None:
        """The tombstone also knows the model's wording, if the person had changed it."""
        earlier = self.history.as_last_distilled(entry) if entry.hand_edited else None
        self.bury(entry, "forgotten", reason, earlier)

    def bury(
        self,
        entry: Entry,
        state: str,
        reason: str,
        earlier: Entry | None = None,
        merged_into: str | None = None,
        as_of: str = "",
    ) -> None:
        old = self.tombstones.get(entry.id)
        pinned = state != "restored" and entry.id in self._pins
        ids = {project.label: key for key, project in self.projects.items()}
        stone = replace(
            Tombstone.of(entry, state, self._actor, self._plain(reason), self._today, ids),
            generation=old.generation + 1 if old else 1,
            earlier=earlier.fingerprint if earlier else None,
            pinned=pinned,
            merged_into=merged_into,
            as_of=as_of,
        )
        self.tombstones[entry.id] = stone
        self.record(stone.path, stone)
        if pinned:
            self.pin(entry.id, False)
        elif state == "restored" and old and old.pinned:
            self.pin(entry.id, True)
        self.note(_VERBS[state], entry, stone.reason)

    def unbury(self, entry: Entry) -> None:
        """As if the entry had never been removed."""
        stone = self.tombstones.pop(entry.id)
        self.record(stone.path, None)
        if stone.pinned:
            self.pin(entry.id, True)
        self.note("restore", entry, "put back by hand")

    def pin(self, entry_id: str, pinned: bool) -> None:
        self.record(layout.pin_path(entry_id), Pin(entry_id) if pinned else None)

    def pin_as_it_is(self, entry: Entry) -> None:
        """A pin that a teammate's later words do not inherit."""
        self.record(layout.pin_path(entry.id), Pin(entry.id, trust.pinned_text(entry)))

    def rule_on(self, entry: Entry, approved: bool) -> None:
        """Record the person's word on a team's entry that looks planted."""
        ruling = trust.Ruling(entry.id, trust.text_hash(entry), approved)
        self.record(trust.ruling_path(entry), ruling)
        self.note("trust" if approved else "distrust", entry)

    def record(self, path: str, record: object) -> None:
        """Write a record under `.metadocs/`, or with None remove it."""
        stored = read_if_present(self.repo.root / path) if record else None
        self.write(path, jsonfile.encode(record, [stored]) if record else None)

    def write(self, path: str, content: bytes | None) -> None:
        self.records[path] = content

    def note(self, verb: str, entry: Entry | None, reason: str = "") -> None:
        self._steps.append(_Action(verb, entry, self._plain(reason)))

    def _plain(self, reason: str) -> str:
        reason = one_line(visible(reason))
        return self._team_filter.local_paths.scrub(reason) if self._team_filter else reason

    def register(self, project: Project) -> None:
        """Record a project that has entries, and any aliases that are new."""
        path = records.project_path(project)
        known = next((one for one in self.repo.projects() if one.id == project.id), None)
        aliases = tuple(sorted({*project.aliases, *(known.aliases if known else ())}))
        if not known or known.aliases != aliases:
            self.record(path, replace(known or project, aliases=aliases))

    def document(self, path: str) -> Document:
        if path not in self._originals:
            self._originals[path] = self.repo.document(path)
        return self.documents.get(path) or self._originals[path]

    def is_outdated(self) -> bool:
        """Whether the person has saved one of these documents since it was read."""
        return any(self.repo.document(path) is not old for path, old in self._originals.items())

    def files(self) -> dict[str, bytes | None]:
        texts = {path: changed.text.encode() for path, changed in self.documents.items()}
        return {**texts, **self.records}

    def message(self) -> str:
        steps = self._steps
        projects = {step.entry.project for step in steps if step.entry}
        place = ", ".join(sorted(filter(None, projects))) or ("personal" if projects else "memory")
        verbs = Counter(step.verb for step in steps)
        summary = ", ".join(f"{verb} {count}" for verb, count in verbs.items())
        subject = f"{place}: {steps[0] if len(steps) == 1 else summary or 'edit by hand'}"
        message = commit_message(
            shorten(subject, _SUBJECT_CHARS),
            self._actor,
            details=[str(step) for step in steps] if len(steps) > 1 else [],
            trailers=[step.trailer for step in steps],
            member=self.repo.record.owner if self._team_filter else "",
        )
        return self._team_filter.local_paths.scrub(message) if self._team_filter else message
