"""One call: build the prompt, ask the engine, save the reply, and only then apply it."""

import time
from collections import defaultdict
from dataclasses import dataclass, replace

from metadocs.base.database import Database
from metadocs.base.text import utc_day
from metadocs.config import Config
from metadocs.distill import proposals
from metadocs.distill.budget import PromptBudget, share
from metadocs.distill.dialogue import load_dialogue
from metadocs.distill.echo import Echoes
from metadocs.distill.prompt import Request, build_request, instructions
from metadocs.distill.protocol import ProtocolError
from metadocs.distill.related import RelatedEntries
from metadocs.distill.report import RunReport
from metadocs.distill.trial import try_engine
from metadocs.engines import Engine, Reply, Unanswered
from metadocs.entries.entry import Entry
from metadocs.entries.project import Project, counterpart
from metadocs.entries.proposal import Proposal
from metadocs.index import ledger
from metadocs.index.backlog import Backlog, Batch, track_of
from metadocs.recall.served import all_served
from metadocs.scanner import Scanner
from metadocs.store.trust import is_withheld
from metadocs.writing.writer import Paused, Writer


@dataclass(frozen=True)
class Call:
    batch: Batch
    request: Request
    near: list[Entry]
    budget: PromptBudget
    # How many of this run's updates had been made when the prompt was built.
    updates_seen: int


class BatchCalls:
    def __init__(
        self, db: Database, writer: Writer, engine: Engine, config: Config, report: RunReport
    ) -> None:
        self.backlog = Backlog(db, track_of(engine.name))
        self.scanner = Scanner.configured(config)
        self._db = db
        self._writer = writer
        self._engine = engine
        self._topics = config.topics
        self._batch_chars = config.batch_chars
        self._parallel_calls = config.parallel_calls
        self._report = report
        self._updates: list[Proposal] = []
        self._known: dict[str, RelatedEntries] = defaultdict(
            lambda: RelatedEntries(utc_day(time.time()))
        )
        self._given = all_served(db.path.parent)

    def prepare(self, batch: Batch, project: Project, budget: PromptBudget, at_once: int) -> Call:
        """The call counts from here."""
        near = self._near(project)
        request = self._request(batch, project, near, budget)
        request = replace(request, prompt=replace(request.prompt, at_once=at_once))
        self._report.tally["calls"] += 1
        return Call(batch, request, near, budget, len(self._updates))

    def ask(self, call: Call) -> Reply:
        """The one method that another thread may run."""
        return self._engine.complete(call.request.prompt)

    def save(self, call: Call, answer: Reply | Exception) -> None:
        """Raises ProtocolError, Unanswered or EngineDown, and then nothing has changed."""
        if isinstance(answer, Unanswered):
            ledger.record_call(self._db, self._engine.name, answer.usage)
        if isinstance(answer, Exception):
            raise answer
        origin = "extractive" if self._engine.name == "extractive" else "distiller"
        try:
            found = proposals.proposals_in(answer.text, call.request, origin, self.scanner)
            found = self._without_echoes(found, call)
            found = [replace(one, redone=self.backlog.is_redone(call.batch)) for one in found]
            unseen = self._updates[call.updates_seen :]
            found = [proposals.held_if_crossed(one, unseen) for one in found]
            self.backlog.store(call.batch, "answered", reply=proposals.encode(found))
        finally:
            ledger.record_call(self._db, self._engine.name, answer.usage)
        self._updates += [one for one in found if one.operation == "update" and not one.hold]

    def is_paused(self) -> bool:
        """For the rest of the run: a reply may be waiting, which later dialogue must not pass."""
        self._report.paused = self._report.paused or self._writer.memory.is_paused()
        return self._report.paused

    def most_at_once(self) -> int:
        return self._parallel_calls if self._engine.takes_several_calls() else 1

    def room(self) -> PromptBudget:
        """What a prompt may hold now. A call that overflows makes it less."""
        return share(self._engine.room(instructions(self._topics)), self._batch_chars)

    def engine_works(self) -> bool:
        """Tells a failing engine from a failing batch."""
        self._report.tally["calls"] += 1
        try:
            try_engine(self._db, self._engine, self._topics)
        except (ProtocolError, Unanswered):
            return False
        return True

    def apply_saved_replies(self) -> None:
        for key, saved in self.backlog.saved_replies():
            try:
                verdicts = self._writer.propose(proposals.decode(saved), "distiller")
            except Paused:
                self._report.paused = True
                return
            for verdict in verdicts:
                self._report.tally[verdict.outcome] += 1
                self._report.tally["retired"] += len(verdict.replaces)
            self.backlog.finish(key)

    def _without_echoes(self, found: list[Proposal], call: Call) -> list[Proposal]:
        if not found:
            return found
        everything = self._writer.memory.all_entries
        echoes = Echoes(
            call.request.turns, self._given, call.near, lambda: (one.entry for one in everything())
        )
        kept = [one for one in map(echoes.without_echo, found) if one]
        self._report.tally["dropped"] += len(found) - len(kept)
        return kept

    def _near(self, project: Project) -> list[Entry]:
        """The project's entries and the personal ones. Of two with one id the earlier counts."""
        memory = self._writer.memory
        found: dict[str, Entry] = {}
        if not memory.teams and (recorded := counterpart(project, memory.home.projects())):
            # The usual case, in which thousands of entries need not be handled one by one.
            for path in memory.home.paths_of(recorded.label):
                found |= memory.home.document(path).entries
        else:
            for _, entry in memory.entries_of(project):
                found.setdefault(entry.id, entry)
        for entry in memory.home.entries_of(None):
            found.setdefault(entry.id, entry)
        return list(found.values())

    def _is_withheld(self, entry: Entry) -> bool:
        memory = self._writer.memory
        is_own = memory.home.document(entry.path).entries.get(entry.id) == entry
        return not is_own and any(is_withheld(team, entry) for team in memory.teams)

    def _request(
        self, batch: Batch, project: Project, near: list[Entry], budget: PromptBudget
    ) -> Request:
        sessions = load_dialogue(self._db, self.backlog, batch, budget.lead_in)
        texts = ["\n".join(turn.text for turn in session) for session in sessions]
        known = self._known[project.id].closest(near, texts, budget.known)
        known = [entry for entry in known if not self._is_withheld(entry)]
        return build_request(project, sessions, known, self._topics, batch.complaint, self.scanner)
