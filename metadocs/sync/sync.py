"""Syncing one repo: repair, fetch, merge and push, again if someone else pushed first."""

import random
import time
from dataclasses import dataclass, field, replace
from functools import partial

from metadocs.base.errors import Failure, Problem
from metadocs.base.git.remote import Remote
from metadocs.base.text import counted, shorten, visible
from metadocs.store.git_repo import GitRepo
from metadocs.store.repo import Repo
from metadocs.store.team import TeamRepo
from metadocs.store.trust import is_forgotten_at_home
from metadocs.sync import rewritten
from metadocs.sync.addresses import no_remote
from metadocs.sync.catch_up import catch_up
from metadocs.sync.intake import Intake, take_in
from metadocs.sync.ledger import last_sync, record_sync
from metadocs.sync.lost_edits import hold_lost_edits
from metadocs.sync.merge import Merge
from metadocs.sync.merge.documents import LostEdit
from metadocs.sync.outgoing import refuse_leaks
from metadocs.sync.repair import back_out_of_pull, unweave_stash
from metadocs.sync.rewritten import OnRewrite
from metadocs.writing import operations
from metadocs.writing.writer import Writer

_ATTEMPTS = 8
_LONGEST_WAIT_SECONDS = 0.25


@dataclass
class Synced:
    """What one repo's sync did."""

    name: str
    path: str
    # Entries that came, changed or went.
    received: int = 0
    pushed: bool = False
    # Edits by hand that lost, and now wait in the review queue.
    held: int = 0
    warnings: list[Problem] = field(default_factory=list)
    failure: Problem | None = None


def sync_repo(
    writer: Writer, repo: Repo, push: bool = True, on_rewrite: OnRewrite = OnRewrite.REFUSE
) -> Synced:
    """A failure is returned, and recorded for `status`."""
    syncer = _Syncer(writer, repo)
    try:
        syncer.run(push, on_rewrite)
    except Failure as failure:
        message = writer.scanner.redact_message(failure.problem.message)
        syncer.result.failure = replace(failure.problem, message=message)
    if push or syncer.result.failure:
        record = last_sync(syncer.git_repo)
        when = record.time if syncer.result.failure else time.time()
        record_sync(syncer.git_repo, replace(record, time=when, problem=syncer.result.failure))
    return syncer.result


class _Syncer:
    def __init__(self, writer: Writer, repo: Repo) -> None:
        self._writer = writer
        self._repo = repo
        self._team = repo if isinstance(repo, TeamRepo) else None
        self.git_repo = GitRepo(repo.root)
        self.result = Synced(self._team.name if self._team else "home", str(repo.root))

    def run(self, push: bool, on_rewrite: OnRewrite) -> None:
        self._repair()
        branch = self.git_repo.own_branch()
        if not (remote := Remote.of(self.git_repo, branch)):
            raise no_remote(self.git_repo.root)
        self.result.warnings += self._writer.keep_hand_edits(self._repo).values()
        for attempt in range(_ATTEMPTS):
            tip = remote.fetch()
            if last := rewritten.dropped_tip(self.git_repo, remote, tip):
                rewritten.require_request(self.git_repo, remote, tip, on_rewrite)
            if last and tip and on_rewrite is OnRewrite.FOLLOW:
                self._follow_rewrite(last, tip)
            else:
                self._take(tip)
            # After the fetch, so that what the remote has comes back with its history.
            self.result.warnings += catch_up(self._writer, self._repo, just_fetched=True)
            self._note_tip(remote, tip)
            if self._team:
                _carry_tombstones(self._writer, self._team)
            if not push:
                return
            # Not after a mere fetch, which must leave nothing to push.
            self._writer.update_front_pages(self._repo)
            if self._push(remote, str(branch), tip):
                return
            time.sleep(random.uniform(0, _LONGEST_WAIT_SECONDS * (attempt + 1)))
        raise Failure(
            "sync_failed",
            f"Someone else pushed to {remote.address} first, {_ATTEMPTS} times in a row.",
            "Sync again. The commits are safe here.",
        )

    def _repair(self) -> None:
        """After a `git pull` that stopped half way."""
        writer, git_repo = self._writer, self.git_repo
        # The first release's remedy for a rewritten remote was a rebase.
        problem = last_sync(git_repo).problem
        was_rewritten = bool(problem and "was rewritten" in problem.message)
        back_out = partial(back_out_of_pull, or_rebase=was_rewritten)
        if backed_out := writer.merge(self._repo, back_out, even_mid_merge=True):
            self.result.warnings.append(backed_out.notice)
            remote = Remote.of(git_repo)
            if not (remote and rewritten.dropped_tip(git_repo, remote, remote.tip())):
                self._take(backed_out.commit)
        self.result.warnings += writer.merge(
            self._repo, lambda committer: unweave_stash(committer, self._keep_lost_edits)
        )

    def _intake(self) -> Intake:
        pins = self._writer.memory.home.pins()
        return Intake(self.git_repo, bool(self._team), pins, self._keep_lost_edits)

    def _take(self, tip: str | None) -> None:
        intake = self._intake()
        if merged := take_in(self._writer, self._repo, lambda one: intake.take(one, tip)):
            self._count(merged)
            # An entry that someone deleted on the git host gets its tombstone here.
            self._writer.keep_hand_edits(self._repo)

    def _follow_rewrite(self, last: str, tip: str) -> None:
        writer, repo = self._writer, self._repo
        # The spare copy is about to follow too, and must first have given what it alone has.
        self.result.warnings += catch_up(writer, repo, just_fetched=True)
        follow = partial(rewritten.follow, writer, repo, self._intake(), tips=(last, tip))
        merged, held = take_in(writer, repo, follow)
        self._count(merged)
        self.result.warnings.append(rewritten.about_following(repo, held))

    def _count(self, merged: Merge) -> None:
        self.result.received += merged.entries.arrived
        self.result.warnings += about_unfit(merged.unfit, self.result.name)

    def _push(self, remote: Remote, branch: str, tip: str | None) -> bool:
        # Named, so that nothing leaves unchecked, whatever is committed or checked out later.
        commit = self.git_repo.tip_of(branch)
        if commit == tip:
            remote.track()
            return True
        paths = self._writer.local_paths if self._team else None
        refuse_leaks(remote, commit, self._writer.scanner, paths)
        if remote.push(commit):
            self.result.pushed = True
            self._note_tip(remote, commit)
        return self.result.pushed

    def _note_tip(self, remote: Remote, tip: str | None) -> None:
        if (record := last_sync(self.git_repo)).tip != tip:
            record_sync(self.git_repo, replace(record, tip=tip, address=remote.address))
        self._writer.spare_of(self._repo).note_sync(tip or "", remote.address)

    def _keep_lost_edits(self, merged: Merge) -> None:
        record = last_sync(self.git_repo)
        # An edit that was already pushed has lost too, if whoever forgot the entry had not seen it.
        unseen = [
            LostEdit(entry, None)
            for entry, stone in merged.entries.forgotten
            if record.edits.get(entry.id) == entry.claim
            and stone.fingerprint.words != entry.fingerprint.words
        ]
        self.result.held += hold_lost_edits(self._writer, merged, also=unseen)
        edits = record.edits | {entry.id: entry.claim for entry in merged.entries.edited}
        if edits != record.edits:
            record_sync(self.git_repo, replace(record, edits=edits))


def _carry_tombstones(writer: Writer, team: TeamRepo) -> None:
    """An entry that the person forgot on one machine may have been shared from another."""
    if not (stones := team.home.tombstones()):
        return
    mine = (one for one in team.all_entries() if one.meta.get("by") == team.record.owner)
    doomed = [one.id for one in mine if one.id in stones and is_forgotten_at_home(team, one)]
    if doomed:
        operations.forget_in(writer, team, doomed, "its author had forgotten it")


def about_unfit(paths: list[str], name: str) -> list[Problem]:
    if not paths:
        return []
    named = shorten(", ".join(ascii(visible(path)) for path in paths), 200)
    return [
        Problem(
            "unfit_files",
            f"The remote of `{name}` had {counted(len(paths), 'file')} that cannot be taken: "
            f"{named}.",
            "Links, odd paths, damaged records and a team's personal files are left out. They "
            "remain in git history.",
        )
    ]
