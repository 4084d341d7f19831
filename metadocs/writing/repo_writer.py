"""The part of the writer that works in one repo: hand edits first, then the gate, then a commit."""

import logging
from collections import ChainMap
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from typing import TypeVar

from metadocs.base import clock
from metadocs.base.errors import Failure, Problem
from metadocs.base.files import write_atomically
from metadocs.base.text import counted
from metadocs.config import Config
from metadocs.entries import document
from metadocs.entries.drop import Drop, DropCode
from metadocs.entries.entry import Entry
from metadocs.entries.hold import Hold, HoldCode
from metadocs.entries.project import Project
from metadocs.entries.proposal import Proposal, screened
from metadocs.scanner import Scanner
from metadocs.store.git_repo import NO_IDENTITY, GitRepo
from metadocs.store.oversize import why_too_large
from metadocs.store.repo import Repo
from metadocs.store.team import TeamRepo
from metadocs.store.trust import is_withheld
from metadocs.writing.committer import Committer, commit_message
from metadocs.writing.drop_record import as_dropped
from metadocs.writing.front_pages import FrontPages
from metadocs.writing.gate import GateContext, Verdict, judge, new_entry
from metadocs.writing.hand_edits import HandEdits
from metadocs.writing.limits import Limits
from metadocs.writing.live_entries import LiveEntries
from metadocs.writing.next_commit import Files
from metadocs.writing.quote_keeping import keep_quotes
from metadocs.writing.review import ReviewQueue
from metadocs.writing.survey import Survey
from metadocs.writing.team_filter import TeamFilter
from metadocs.writing.transaction import Transaction

_ATTEMPTS = 3
_NEARLY_REJECTED = Hold(HoldCode.RETOLD, "it is close to one that you rejected")
_VERBS = {"added": "add", "updated": "update", "merged": "confirm"}

Result = TypeVar("Result")

log = logging.getLogger(__name__)


class Paused(Exception):
    """The memory is paused, so nothing was judged."""


class RepoWriter:
    def __init__(
        self, repo: Repo, queue: ReviewQueue, config: Config, team_filter: TeamFilter | None = None
    ) -> None:
        repo.require_writable()
        self.repo = repo
        self.git_repo = GitRepo(repo.root)
        anonymous = team_filter.team.anonymous if team_filter else NO_IDENTITY
        self.committer = Committer(self.git_repo, anonymous)
        self.notices: list[Problem] = []
        # Whether it has committed a folder's new name, which the session index has yet to learn.
        self.has_renamed = False
        self._queue = queue
        self._config = config
        self._scanner = Scanner.configured(config)
        self._team_filter = team_filter
        local_paths = team_filter.local_paths if team_filter else None
        self.hand_edits = HandEdits(self.git_repo, repo, self._scanner, local_paths)
        self.history, self.checks = self.hand_edits.history, self.hand_edits.checks
        self.front_pages = FrontPages(repo, self.git_repo, self._scanner, local_paths)

    def keep_hand_edits(self) -> dict[str, Problem]:
        """Commit what the person has changed. Returns the files that must be mended first."""
        with self.committer.locked():
            return self._keep_hand_edits(self.hand_edits.in_new_folders()).blocked

    def update_front_pages(self) -> None:
        """Those that no commit of ours has brought up to date."""
        with self.committer.locked():
            # A commit of ours would hide the person's from the next look.
            survey = self._keep_hand_edits([])
            if pages := self.front_pages.outdated():
                message = commit_message("Update the front pages", "sync", [], [])
                self._commit_with(pages, {}, message)
                self._mark_seen(survey)
            self.committer.keep_pages_from_clashing()

    def unwritable(self, project: Project) -> list[Problem]:
        """What must be mended before the project's files can take an entry."""
        paths = self.repo.paths_of(project.label)
        blocked = self.hand_edits.survey(paths).blocked
        self.checks.fill_in_hashes(paths)
        return [blocked[path] for path in paths if path in blocked]

    def propose(self, proposals: Sequence[Proposal], actor: str) -> list[Verdict]:
        with self.committer.locked(), self._queue.reading_once():
            if self.repo.is_paused():
                raise Paused
            self._keep_renamed_folders()
            project = self.repo.as_recorded(proposals[0].project, self._scanner)
            clean = [screened(replace(one, project=project), self._scanner) for one in proposals]
            if self._team_filter:
                clean = list(map(self._team_filter.proposal, clean))
            for _ in range(_ATTEMPTS):
                if (verdicts := self._try(clean, proposals[0].project.id, actor)) is not None:
                    return verdicts
        raise _kept_changing()

    def edit(self, change: Callable[[Transaction], Result], actor: str) -> Result:
        with self.committer.locked():
            for _ in range(_ATTEMPTS):
                self._keep_renamed_folders()
                transaction = self._transaction(actor)
                # Read before the hand edits are committed, so that any later one shows.
                for path in self.repo.all_paths():
                    transaction.document(path)
                self._keep_hand_edits([])
                transaction.tombstones.update(self.repo.tombstones())
                result = change(transaction)
                survey = self._keep_hand_edits(list(transaction.documents))
                for path, problem in survey.blocked.items():
                    if path in transaction.documents:
                        raise Failure.of(problem)
                self._refuse_secrets(transaction)
                _refuse_misreading(transaction)
                pages = self.front_pages.for_commit(transaction.files(), transaction.documents)
                if not transaction.is_outdated():
                    self._commit(transaction, survey, pages)
                    return result
        raise _kept_changing()

    def _refuse_secrets(self, transaction: Transaction) -> None:
        found = [*map(self.checks.secret_in, transaction.documents.values())]
        for content in filter(None, transaction.records.values()):
            found += self._scanner.find(content.decode(errors="replace"))
        if secret := next(filter(None, found), None):
            raise Failure(
                "secret_refused",
                f"Nothing was saved: the text holds a secret ({secret.kind}).",
                "Say where the secret lives instead, or allow it with `secrets.allow`.",
            )

    def _refuse_too_large(self, path: str, content: bytes) -> None:
        if excess := why_too_large(self.repo.root, path, content):
            raise Failure(
                "document_full",
                f"Nothing was saved, since {self.repo.root / path} would be too large: {excess}.",
                "Make room with `metadocs forget` or `metadocs move`.",
            )

    def _transaction(self, actor: str) -> Transaction:
        return Transaction(self.repo, self.history, actor, self._team_filter)

    def _try(self, proposals: list[Proposal], own_id: str, actor: str) -> list[Verdict] | None:
        project, home = proposals[0].project, self.repo.home
        paths = [*self.repo.paths_of(project.label), *self.repo.paths_of(None)]
        transaction = self._transaction(actor)
        # Read before the hand edits are committed, so that any later one shows as a change.
        found: dict[str, Entry] = {}
        for path in paths:
            found |= transaction.document(path).entries
        survey = self._keep_hand_edits(paths)
        self.checks.fill_in_hashes(paths)
        transaction.tombstones.update(self.repo.tombstones())
        forgotten_at_home = {}
        if self._team_filter:
            found = {entry.id: entry for entry in home.entries_of(None)} | found
            forgotten_at_home = {
                key: replace(stone, project=project.id) if stone.project else stone
                for key, stone in home.tombstones().items()
                if stone.project in (own_id, None) and stone.state != "restored"
            }
        live = LiveEntries(found)
        context = GateContext(
            live=live,
            tombstones=ChainMap(transaction.tombstones, forgotten_at_home),
            blocked_paths=frozenset(survey.blocked),
            owner=self.repo.record.owner,
            topics=self._config.topics,
            pins=frozenset(home.pins()),
            hold_all=self._why_all_is_held(),
            is_withheld=lambda entry: is_withheld(self.repo, entry),
            model_may_retire=self._config.model_may_retire,
            limits=Limits.configured(self._config),
            today=clock.today(),
            scanner=self._scanner,
            as_distilled=cache(self.history.as_last_distilled),
        )
        decided = {}
        # Changes first: a new entry must not merge into one that this reply retires.
        for place, proposal in sorted(enumerate(proposals), key=lambda x: x[1].operation == "add"):
            verdict = self._judge(proposal, context)
            decided[place] = (proposal, verdict, live.get(proposal.entry_id))
            _stage(verdict, proposal, transaction, live)
        if self.repo.as_recorded(project, self._scanner).label != project.label:
            # Its folder was renamed just now, and must not be made again.
            raise _kept_changing()
        pages = self.front_pages.for_commit(transaction.files(), transaction.documents)
        if transaction.is_outdated():
            return None
        if not transaction.documents.keys().isdisjoint(self.repo.paths_of(project.label)):
            transaction.register(project)
        self._commit(transaction, survey, pages)
        with self._queue.transaction():
            self._queue.remove_made_good(proposals)
            verdicts = [self._settle(*decided[place], context) for place in range(len(proposals))]
        # Once for each cap, since the advice takes a look at every entry.
        held = {one.hold: one for one in verdicts if one.hold}
        self.notices += filter(None, map(self._cap_advice, held.values()))
        return verdicts

    def _why_all_is_held(self) -> Hold | None:
        if isinstance(self.repo, TeamRepo) and self.repo.requires_review:
            reason = f"the team `{self.repo.name}` has each member approve what they share"
            return Hold(HoldCode.TEAM_REVIEW, reason)
        return Hold(HoldCode.SETTING, 'review = "all"') if self._config.review == "all" else None

    def _judge(self, proposal: Proposal, context: GateContext) -> Verdict:
        verdict = judge(proposal, context)
        if not verdict.entry or (verdict.outcome == "merged" and not verdict.absorbed):
            return verdict
        target = context.live.get(proposal.entry_id)
        rejected = self._queue.was_rejected(proposal, verdict.entry, target)
        if rejected == "surely":
            return Verdict.dropped(DropCode.REJECTED, "the person rejected its twin")
        if rejected == "perhaps" and verdict.outcome != "held":
            return replace(Verdict.held(verdict.entry, _NEARLY_REJECTED), absorbed=verdict.absorbed)
        return verdict

    def _commit(self, transaction: Transaction, survey: Survey, pages: Files) -> None:
        files = transaction.files()
        for path in transaction.documents:
            self._refuse_too_large(path, files.get(path) or b"")
        if team_filter := self._team_filter:
            team_filter.refuse_personal(files)
            keep_quotes(team_filter.team, transaction, team_filter.taken_out)
            team_filter.taken_out.clear()
        if files:
            self._commit_with(pages, files, transaction.message())
            self._mark_seen(survey)
        for written in transaction.documents.values():
            self.repo.wrote(written)
            self.checks.note_sound(written)

    def _commit_with(
        self, pages: Files, files: Files, message: str, as_found: Sequence[str] = ()
    ) -> None:
        if pages:
            self.committer.keep_pages_from_clashing()
        self.committer.commit({**files, **pages}, self._scanner.redact(message), as_found)

    def _settle(
        self, proposal: Proposal, verdict: Verdict, target: Entry | None, context: GateContext
    ) -> Verdict:
        if verdict.outcome in ("held", "dropped"):
            log.debug("%s %s: %s", verdict.outcome.capitalize(), proposal.entry_id, verdict.reason)
        if verdict.drop:
            self._keep_dropped(proposal, verdict.drop, context)
        if not verdict.hold or not verdict.entry:
            return verdict
        entry = replace(verdict.entry, raw=self._scanner.redact(verdict.entry.raw))
        if verdict.absorbed:
            proposal = replace(proposal, absorbed_claim=verdict.absorbed.claim)
        is_new = self._queue.hold(proposal, entry, verdict.hold, target)
        # With no `twin_id`, "merged" means that its twin was already held.
        return replace(verdict, outcome="held" if is_new else "merged", entry=entry)

    def _keep_dropped(self, proposal: Proposal, drop: Drop, context: GateContext) -> None:
        # A change is kept without its entry, which may be another by the time that it is taken.
        entry = Entry("", "")
        if proposal.operation == "add":
            entry = new_entry(proposal, context.owner, context.topics)
            entry = replace(entry, raw=self._scanner.redact(entry.raw))
        self._queue.keep_dropped(as_dropped(proposal, drop, entry, context.tombstones.values()))

    def _cap_advice(self, verdict: Verdict) -> Problem | None:
        if not verdict.entry or not verdict.hold or verdict.hold.code is not HoldCode.CAP:
            return None
        live = self.repo.entries_of(verdict.entry.project)
        return Limits.configured(self._config).advice(verdict.entry, live, clock.today())

    def _keep_renamed_folders(self) -> None:
        """Before a change works out its paths."""
        if self.hand_edits.renamed_folders():
            self._keep_hand_edits([])

    def _keep_hand_edits(self, also: Sequence[str]) -> Survey:
        survey = self.hand_edits.survey(also)
        if survey.to_mend:
            self.notices += [one for one in survey.notices if one not in self.notices]
            # Before the commit, whose failure would put the files back without the hand edits.
            for found, kept in survey.to_mend:
                if self.repo.document(found.path) is not found:
                    raise _kept_changing()
                write_atomically(self.repo.root / found.path, kept.text.encode())
            survey = self.hand_edits.survey(also)
        self.notices += [one for one in survey.notices if one not in self.notices]
        pins = self.repo.pins()
        survey.renamed = {key: heir for key, heir in survey.renamed.items() if key in pins}
        if survey.has_changes:
            self._commit_hand_edits(survey)
        self._mark_seen(survey)
        return survey

    def _mark_seen(self, survey: Survey) -> None:
        if survey.complete:
            self.history.mark_seen()

    def _commit_hand_edits(self, survey: Survey) -> None:
        transaction = self._transaction("person")
        survey.stage(transaction)
        self.has_renamed |= bool(survey.folders)
        files = transaction.files()
        pages = self.front_pages.for_commit(files, transaction.documents, survey.uncommitted)
        self._commit_with(pages, files, transaction.message(), survey.uncommitted)
        if survey.deleted:
            entries = counted(len(survey.deleted), "entry", "entries")
            self.notices.append(
                Problem(
                    "deleted_by_hand",
                    f"{entries} deleted by hand will stay out.",
                    "Git history still holds the text: rewrite the history if it was sensitive.",
                )
            )


def _kept_changing() -> Failure:
    return Failure(
        "repo_busy",
        "The repo's files kept changing while they were being written.",
        "Try again. Nothing is lost.",
    )


def _refuse_misreading(transaction: Transaction) -> None:
    """What is written must read back as the entries that were meant."""
    for path, meant in transaction.documents.items():
        read = document.parse(path, meant.text.encode())
        if read.fault or read.entries.keys() != meant.entries.keys():
            cause = read.fault.cause if read.fault else "its entries would change their ids"
            raise Failure(
                "document_unclear",
                f"Nothing was saved, since {path} would be unclear: {cause}.",
                "Make the change in the file itself.",
            )


def _stage(
    verdict: Verdict, proposal: Proposal, transaction: Transaction, live: LiveEntries
) -> None:
    entry, reason = verdict.entry, proposal.reason
    if entry and verdict.outcome == "retired":
        transaction.retire(live.pop(entry.id), verdict.reason, proposal.date)
    elif entry and verdict.absorbed and verdict.outcome == "merged":
        transaction.merge(entry, live[entry.id], live.pop(verdict.absorbed.id), reason)
        live[entry.id] = entry
    elif entry and verdict.outcome in _VERBS:
        transaction.put(entry, _VERBS[verdict.outcome], live.get(entry.id), reason)
        live[entry.id] = entry
        for twin in verdict.replaces:
            transaction.retire(live.pop(twin.id), f"replaced by {entry.id}")
