"""One call: build the prompt, then check the reply and save it. Nothing here commits."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import partial

from metadocs.base import clock
from metadocs.base.database import Database
from metadocs.config import Config
from metadocs.distill import proposals
from metadocs.distill.budget import PromptBudget
from metadocs.distill.checkout_names import names_in_checkout
from metadocs.distill.dialogue import load_dialogue
from metadocs.distill.echo import Echoes
from metadocs.distill.neighbours import with_neighbours
from metadocs.distill.prompt import Request, build_request
from metadocs.distill.related import RelatedEntries
from metadocs.distill.same_day import dropped_if_earlier
from metadocs.distill.saved import save_reply
from metadocs.engines import Reply, Unanswered
from metadocs.entries.entry import Entry
from metadocs.entries.project import Project
from metadocs.entries.proposal import Proposal
from metadocs.index import ledger, queries
from metadocs.index.backlog import Backlog, Batch
from metadocs.index.privacy import ExcludedFolders
from metadocs.recall.served import all_served
from metadocs.scanner import Scanner
from metadocs.store.memory import Memory
from metadocs.store.trust import is_withheld


@dataclass(frozen=True)
class Call:
    batch: Batch
    request: Request
    near: list[Entry]
    budget: PromptBudget
    # How many of this run's updates had been made when the prompt was built.
    updates_seen: int


class BatchCalls:
    def __init__(self, db: Database, backlog: Backlog, memory: Memory, config: Config) -> None:
        self._db = db
        self._backlog = backlog
        self._memory = memory
        self._config = config
        self._scanner = Scanner.configured(config)
        self._excluded = ExcludedFolders(config.excluded_folders)
        self._updates: list[Proposal] = []
        self._related = defaultdict[str, RelatedEntries](lambda: RelatedEntries(clock.today()))
        self._served = all_served(db.path.parent)

    def prepare(self, batch: Batch, project: Project, budget: PromptBudget, at_once: int) -> Call:
        near = self._near(project)
        sessions = load_dialogue(self._db, self._backlog, batch, budget.lead_in)
        closest = self._related[project.id].closest(near, sessions, budget.known)
        request = build_request(
            project,
            sessions,
            self._config.topics,
            self._scanner,
            known=[entry for entry in closest if not self._is_withheld(entry)],
            work_room=budget.work,
            complaint=batch.complaint,
            is_ahead=batch.is_ahead,
        )
        request = replace(
            request,
            prompt=replace(request.prompt, at_once=at_once),
            with_neighbours=with_neighbours(self._db, batch, sessions, self._excluded),
        )
        return Call(batch, request, near, budget, len(self._updates))

    def save(self, call: Call, answer: Reply | Exception) -> None:
        """Raises ProtocolError, Unanswered or EngineDown, and then nothing has changed."""
        if isinstance(answer, Unanswered):
            ledger.record_call(self._db, self._config.engine, answer.usage)
        if isinstance(answer, Exception):
            raise answer
        origin = "distiller" if self._config.engine_kind.uses_model else "extractive"
        folders = queries.folders_of(self._db.path, call.request.project.id)
        in_checkout = partial(names_in_checkout, folders)
        try:
            found = proposals.proposals_in(
                answer.text, call.request, origin, self._scanner, in_checkout
            )
            kept = self._checked_for_echoes(found, call)
            redone = self._backlog.is_redone(call.batch)
            kept = [replace(one, redone=redone) for one in kept]
            known = {entry.id: entry for entry in call.request.known.values()}
            kept = [dropped_if_earlier(one, known, self._db) for one in kept]
            unseen = self._updates[call.updates_seen :]
            kept = [proposals.held_if_crossed(one, unseen) for one in kept]
            save_reply(self._backlog, call.batch, kept)
        finally:
            ledger.record_call(self._db, self._config.engine, answer.usage)
        self._updates += [
            one for one in kept if one.operation == "update" and not (one.hold or one.drop)
        ]

    def _checked_for_echoes(self, found: list[Proposal], call: Call) -> list[Proposal]:
        if not found:
            return found
        everything = self._memory.all_entries
        echoes = Echoes(
            call.request.turns, self._served, call.near, lambda: (one.entry for one in everything())
        )
        return list(map(echoes.judged, found))

    def _near(self, project: Project) -> list[Entry]:
        """The project's entries and the personal ones. Of two with one id the earlier counts."""
        found: dict[str, Entry] = {}
        for _, entry in self._memory.entries_of(project):
            found.setdefault(entry.id, entry)
        for entry in self._memory.home.entries_of(None):
            found.setdefault(entry.id, entry)
        return list(found.values())

    def _is_withheld(self, entry: Entry) -> bool:
        memory = self._memory
        is_own = memory.home.document(entry.path).entries.get(entry.id) == entry
        return not is_own and any(is_withheld(team, entry) for team in memory.teams)
