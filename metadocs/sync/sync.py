"""Syncing one repo: repair, fetch, merge and push, again if someone else pushed first."""

import random
import time
from dataclasses import dataclass, field, replace

from metadocs.base.errors import Failure, Problem
from metadocs.base.git.remote import Remote
from metadocs.base.text import counted, shorten, visible
from metadocs.entries.project import Project
from metadocs.store.git_repo import GitRepo
from metadocs.store.repo import Repo
from metadocs.store.team import TeamRepo
from metadocs.store.trust import is_forgotten_at_home
from metadocs.sync.intake import Intake, InTheWay
from metadocs.sync.ledger import last_sync, record_sync
from metadocs.sync.lost_edits import hold_lost_edit
from metadocs.sync.merge import Merge
from metadocs.sync.merge.documents import LostEdit
from metadocs.sync.merge.labels import projects_in
from metadocs.sync.outgoing import refuse_leaks
from metadocs.sync.remote import no_remote
from metadocs.sync.repair import back_out_of_pull, unweave_stash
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


def sync_repo(writer: Writer, repo: Repo, push: bool = True) -> Synced:
    """A failure is returned, and recorded for `status`."""
    syncer = _Syncer(writer, repo)
    try:
        syncer.run(push)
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

    def run(self, push: bool) -> None:
        if backed_out := self._writer.merge(self._repo, back_out_of_pull, even_mid_merge=True):
            self.result.warnings.append(backed_out.notice)
            self._take(backed_out.commit)
        self.result.warnings += self._writer.merge(
            self._repo, lambda committer: unweave_stash(committer, self._keep_lost_edits)
        )
        if not (remote := Remote.of(self.git_repo)):
            raise no_remote(self.git_repo.root)
        self.result.warnings += self._writer.keep_hand_edits(self._repo).values()
        for attempt in range(_ATTEMPTS):
            tip = remote.fetch()
            self._refuse_rewritten(remote, tip)
            self._take(tip)
            self._note_tip(remote, tip)
            if self._team:
                _carry_tombstones(self._writer, self._team)
            if not push or self._push(remote, tip):
                return
            time.sleep(random.uniform(0, _LONGEST_WAIT_SECONDS * (attempt + 1)))
        raise Failure(
            "sync_failed",
            f"Someone else pushed to {remote.address} first, {_ATTEMPTS} times in a row.",
            "Sync again. The commits are safe here.",
        )

    def _take(self, tip: str | None) -> None:
        intake = Intake(
            self.git_repo, bool(self._team), self._writer.memory.home.pins(), self._keep_lost_edits
        )
        for tries_left in (2, 1, 0):
            blocked = self._writer.keep_hand_edits(self._repo)
            try:
                merged = self._writer.merge(self._repo, lambda one: intake.take(one, tip))
                break
            except InTheWay as error:
                # One that was saved a moment ago is committed by the next try.
                if (path := str(error)) in blocked or not tries_left:
                    raise _in_the_way(f"{self.git_repo.root}/{path}", blocked.get(path)) from None
        if merged:
            self.result.received += merged.entries.arrived
            self.result.warnings += about_unfit(merged.unfit, self.result.name)
            # An entry that someone deleted on the git host gets its tombstone here.
            self._writer.keep_hand_edits(self._repo)

    def _push(self, remote: Remote, tip: str | None) -> bool:
        # Named, so that a commit made from here on does not leave unchecked.
        commit = str(self.git_repo.head())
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

    def _refuse_rewritten(self, remote: Remote, tip: str | None) -> None:
        """History is rewritten to be rid of something, which a merge would push back."""
        record = last_sync(self.git_repo)
        last = record.tip
        if not last or last == tip or record.address != remote.address:
            return
        if not tip:
            raise Failure(
                "sync_failed",
                f"The branch of {self.git_repo.root} is gone from {remote.address}, and a sync "
                "would put all of its history back.",
                "If you want that, run `git push` there.",
            )
        is_ours = self.git_repo.has_commit(last) and self.git_repo.is_ancestor(last, "HEAD")
        if is_ours and not self.git_repo.is_ancestor(last, tip):
            raise Failure(
                "sync_failed",
                f"The history on the remote of {self.git_repo.root} was rewritten, and a sync "
                "would put back what was removed from it.",
                f"To follow it, run `git rebase --onto {tip[:12]} {last[:12]}` there. To put the "
                f"old history back, run `git merge {tip[:12]}` and `git push`.",
            )

    def _keep_lost_edits(self, merged: Merge) -> None:
        record = last_sync(self.git_repo)
        # An edit that was already pushed has lost too, if whoever forgot the entry had not seen it.
        unseen = [
            LostEdit(entry, None)
            for entry, stone in merged.entries.forgotten
            if record.edits.get(entry.id) == entry.claim
            and stone.fingerprint.words != entry.fingerprint.words
        ]
        projects = {one.label: one for one in projects_in(merged.tree).values()}
        for lost in (*merged.entries.lost, *unseen):
            label = lost.mine.project or ""
            self.result.held += hold_lost_edit(
                self._writer, lost, projects.get(label) or Project(label, label)
            )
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


def _in_the_way(file: str, problem: Problem | None) -> Failure:
    return Failure(
        "sync_failed",
        f"The remote has changed {file}, which has changes here that are not committed."
        + (f" {problem.message}" if problem else ""),
        problem.remedy if problem else "Commit the file or move it away, then sync again.",
    )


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
