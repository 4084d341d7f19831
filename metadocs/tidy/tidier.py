"""Going through the projects: pick the suspects, ask, save the reply, commit, then note it done."""

import logging
import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import Any, NamedTuple

from metadocs.base.database import Database
from metadocs.base.errors import Problem, collect_failures
from metadocs.base.text import counted, digest, shorten
from metadocs.distill.protocol import ProtocolError
from metadocs.distill.quota import Quota
from metadocs.distill.report import Progress, RunReport
from metadocs.engines import Engine, Unanswered, engine_for
from metadocs.entries.entry import Entry
from metadocs.entries.hold import HoldCode
from metadocs.entries.kinds import PROJECT_KINDS
from metadocs.entries.project import Project
from metadocs.entries.proposal import Proposal
from metadocs.entries.redaction import redacted
from metadocs.index import ledger, queries
from metadocs.index.privacy import cleaned
from metadocs.index.selection import Selection
from metadocs.projects.instruction_files import read_instructions
from metadocs.projects.registry import all_projects
from metadocs.store.repo import Repo
from metadocs.store.trust import is_withheld
from metadocs.tidy import state, watching
from metadocs.tidy.codebase import Codebase
from metadocs.tidy.excerpts import related_excerpts
from metadocs.tidy.marks import StaleMarks, read_marks
from metadocs.tidy.question import PROMPT_CHARS, Question, instructions
from metadocs.tidy.state import Looked
from metadocs.tidy.suspects import Inspection, Suspect
from metadocs.writing.approval import target_of
from metadocs.writing.pauses import private_spans
from metadocs.writing.writer import Paused, Writer

log = logging.getLogger(__name__)


class Contradiction(NamedTuple):
    entry: Entry
    # It names the file, and quotes it.
    reason: str


@dataclass
class SavedReply:
    # The name of the `Looked` that it settles these suspects in.
    place: str
    suspects: list[str]
    proposals: list[dict[str, Any]]


@dataclass
class Pending:
    """The suspects of one project in one repo."""

    project: Project
    repo: Repo
    looked: Looked
    suspects: list[Suspect] = field(default_factory=list)

    @property
    def place(self) -> str:
        return f"{self.project.id} in {digest(str(self.repo.root))[:16]}"


class Tidier:
    """The caller holds the run lock."""

    def __init__(
        self, db: Database, writer: Writer, selection: Selection, quota: Quota, report: RunReport
    ) -> None:
        self._db, self._writer, self._selection, self._report = db, writer, selection, report
        self._config, self._memory, self._quota = writer.config, writer.memory, quota
        self._clean = cache(lambda text: redacted(cleaned(text, writer.scanner), writer.scanner))
        self._watched = state.Watched()
        # Why some projects could not be looked at.
        self.unseen: list[Problem] = []
        self.suspects: list[Suspect] = []
        # The ids of the suspects that the model has answered for.
        self.answered: set[str] = set()

    def survey(self, retry: bool) -> list[Pending]:
        """It stores nothing. With `retry`, parked suspects count again."""
        stamp = watching.stamp_of(self._db, self._memory, self._selection)
        self._watched = state.Watched(stamp, with_instructions=self._config.tidy_instructions)
        found = []
        for project in all_projects(self._db):
            if project.id in self._selection.projects:
                repos = dict.fromkeys(repo for repo, _ in self._memory.entries_of(project))
                for repo in repos:
                    with collect_failures(self.unseen):
                        found.append(self._look(project, repo, retry))
        self.suspects = [suspect for pending in found for suspect in pending.suspects]
        return found

    def estimate(self, found: Sequence[Pending]) -> list[Question]:
        """Asks no engine for its room."""
        questions: list[Question] = []
        for pending in found:
            left = pending.suspects
            while left:
                question = Question.first_of(pending.project, left, self._clean, PROMPT_CHARS)
                questions += filter(None, [question])
                left = left[len(question.suspects) if question else 1 :]
        return questions

    def work(self, max_calls: int, progress: Progress, *, retry: bool) -> None:
        """Raises EngineDown."""
        try:
            self._apply_saved_reply()
            found = self.survey(retry)
            with self._db.transaction():
                state.store(self._db, state.WATCHED, None)
                for pending in found:
                    state.store(self._db, pending.place, pending.looked)
            for pending in found:
                if not self._work_on(pending, max_calls, progress):
                    return
            if not self.unseen:
                state.store(self._db, state.WATCHED, self._watched)
        except Paused:
            self._report.paused = True

    def contradictions(self) -> list[Contradiction]:
        """Those that the person has yet to rule on, also from earlier runs."""
        return [
            Contradiction(entry, held.reason)
            for held in self._writer.queue.waiting()
            if held.hold.code is HoldCode.CONTRADICTION
            if held.proposal.project.id in self._selection.projects
            if (entry := target_of(self._memory, held))
        ]

    def _look(self, project: Project, repo: Repo, retry: bool) -> Pending:
        folders = self._folders(project)
        refs = {folder: watching.refs_of(folder) for folder in folders}
        self._watched.refs |= refs
        pending = Pending(project, repo, Looked())
        looked = pending.looked = state.load(self._db, pending.place, Looked) or Looked()
        entries = self._entries(project, repo)
        for seen in looked.entries.values():
            if retry and seen.state == "parked":
                seen.state = "due"
        files = {folder: self._instructions_in(folder) for folder in folders}
        texts = (text for some in files.values() for text in some.values())
        stamp = digest(*refs.values(), *texts, *(entry.id + entry.claim for entry in entries))
        if looked.refs == stamp and all(one.state != "due" for one in looked.entries.values()):
            return pending
        marks, code = self._marks(project), None
        if marks.top:
            pauses = private_spans(self._writer.paths, self._memory.home)
            code = Codebase(marks.top, self._selection.excluded_folders, pauses)
        entries = [entry for entry in entries if entry.id not in marks.exempt]
        stale = {}
        if marks.stale and code and code.is_checked_out:
            stale = {one.id: marks.stale[one.id] for one in entries if one.id in marks.stale}
        stones = repo.tombstones()
        restored = {key for key, stone in stones.items() if stone.state == "restored"}
        excerpts = related_excerpts(entries, files.get(marks.top or "", {}))
        inspection = Inspection(entries, stale, restored, looked, code, excerpts)
        pending.suspects, waiting = inspection.pick(self._clean, self._config.tidy_file_contents)
        claims = {entry.id: entry.claim for entry in entries if entry.id not in waiting}
        due = {one.entry.id: stale.get(one.entry.id, "") for one in pending.suspects}
        pending.looked = Looked(stamp, code.tip if code else looked.tip)
        hashes = {key: [one.hash for one in found] for key, found in excerpts.items()}
        pending.looked.entries = looked.carried_over(claims, due, stones, hashes)
        return pending

    def _instructions_in(self, top: str) -> dict[str, str]:
        files = read_instructions(top) if self._config.tidy_instructions else {}
        is_excluded = self._selection.excluded_folders.covers
        return {
            self._clean(name): self._clean(text)
            for name, text in files.items()
            if not is_excluded(os.path.join(top, name))
        }

    def _entries(self, project: Project, repo: Repo) -> list[Entry]:
        """Of one repo only, so that nothing private can be worked into a team's entry."""
        return [
            entry
            for holder, entry in self._memory.entries_of(project)
            if holder is repo and entry.kind in PROJECT_KINDS
            if not entry.is_draft and not is_withheld(repo, entry)
        ]

    def _marks(self, project: Project) -> StaleMarks:
        return read_marks(self._writer.paths, self._config, project, self._folders(project))

    def _work_on(self, pending: Pending, max_calls: int, progress: Progress) -> bool:
        """Whether to go on to the next project."""
        left = pending.suspects
        if left and (unwritable := self._writer.unwritable(pending.project, pending.repo)):
            self.unseen += unwritable
            return True
        while left := self._as_they_are(pending, left):
            if not self._may_call(max_calls):
                return False
            progress(f"Tidying {pending.project.label}", len(self.answered), len(self.suspects))
            room = self._room()
            question = Question.first_of(pending.project, left, self._clean, room)
            asked = question.suspects if question else left[:1]
            try:
                if not question:
                    self._park(pending, asked, "it does not fit in the model's window")
                elif not self._ask(pending, question, max_calls):
                    return False
            except (ProtocolError, Unanswered) as failure:
                if self._room() < room:
                    continue
                self._park(pending, asked, f"the model gave no usable reply ({failure})")
                return False
            left = left[len(asked) :]
        return True

    def _as_they_are(self, pending: Pending, suspects: Sequence[Suspect]) -> list[Suspect]:
        """An earlier reply may have changed or removed some of the entries."""
        if not suspects:
            return []
        live = {entry.id: entry for entry in self._entries(pending.project, pending.repo)}
        kept = []
        for one in suspects:
            later = [live[entry.id] for entry in one.later if entry.id in live]
            if one.entry.id in live and (later or one.lines or one.excerpts):
                kept.append(replace(one, entry=live[one.entry.id], later=later))
        return kept

    @cached_property
    def _engine(self) -> Engine:
        engine = engine_for(self._config)
        engine.locate()
        return engine

    def _room(self) -> int:
        room = self._engine.room(instructions(self._config.tidy_instructions))
        return PROMPT_CHARS if room is None else min(room, PROMPT_CHARS)

    def _may_call(self, max_calls: int) -> bool:
        if self._memory.is_paused():
            raise Paused
        self._report.reached_cap = self._report.tally["calls"] >= max_calls
        return not self._report.reached_cap and self._quota.allows_call()

    def _ask(self, pending: Pending, question: Question, max_calls: int) -> bool:
        """False if no call was left for a repair."""
        try:
            self._call(pending, question, "")
        except ProtocolError as error:
            log.info("The reply was discarded: %s.", error)
            if not self._may_call(max_calls):
                return False
            self._call(pending, question, str(error))
        self._apply_saved_reply()
        return True

    def _call(self, pending: Pending, question: Question, complaint: str) -> None:
        self._report.tally["calls"] += 1
        try:
            reply = self._engine.complete(question.prompt(complaint))
        except Unanswered as failure:
            ledger.record_call(self._db, self._config.engine, failure.usage)
            raise
        try:
            proposals = question.proposals_in(reply.text, self._writer.scanner)
            ids = [suspect.entry.id for suspect in question.suspects]
            saved = SavedReply(pending.place, ids, [one.as_json() for one in proposals])
            state.store(self._db, state.SAVED_REPLY, saved)
        finally:
            ledger.record_call(self._db, self._config.engine, reply.usage)

    def _apply_saved_reply(self) -> None:
        if not (saved := state.load(self._db, state.SAVED_REPLY, SavedReply)):
            return
        proposals = list(map(Proposal.from_json, saved.proposals))
        verdicts = self._writer.propose(proposals, "tidy")
        self._report.tally.update(verdict.outcome for verdict in verdicts)
        looked = state.load(self._db, saved.place, Looked) or Looked()
        for key in looked.entries.keys() & saved.suspects:
            looked.entries[key].state = "settled"
        written = {
            proposal.entry_id
            for proposal, verdict in zip(proposals, verdicts, strict=True)
            if verdict.outcome in ("updated", "merged", "repeated")
        }
        if written:
            self._take_as_seen(proposals[0].project, written, looked)
        with self._db.transaction():
            state.store(self._db, saved.place, looked)
            state.store(self._db, state.SAVED_REPLY, None)
        self.answered.update(saved.suspects)

    def _take_as_seen(self, project: Project, written: set[str], looked: Looked) -> None:
        """What the model has just written is no news, even if it is stale in a new way."""
        stale = self._marks(project).stale
        for _, entry in self._memory.entries_of(project):
            if entry.id in written and (seen := looked.entries.get(entry.id)):
                seen.claim, seen.stale = entry.claim, stale.get(entry.id, "")

    def _folders(self, project: Project) -> list[str]:
        folders = queries.folders_of(self._db.path, project.id)
        return [one for one in folders if not self._selection.excluded_folders.holds(one)]

    def _park(self, pending: Pending, suspects: Sequence[Suspect], reason: str) -> None:
        looked = state.load(self._db, pending.place, Looked) or pending.looked
        for suspect in suspects:
            looked.entries[suspect.entry.id].state = "parked"
        state.store(self._db, pending.place, looked)
        entries = counted(len(suspects), "entry", "entries")
        reason = shorten(self._writer.scanner.redact(reason), 300)
        self._report.failures.append(
            Problem(
                "tidy_failed",
                f"{entries} of {pending.project.label} could not be tidied: {reason}.",
                "Nothing was changed, and runs leave it until there is new evidence. "
                "`metadocs tidy` tries again.",
            )
        )
