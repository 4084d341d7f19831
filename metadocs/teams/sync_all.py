"""Syncing all of a person's repos. The home repo goes first, since it names their teams."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from metadocs import config as settings
from metadocs.base.errors import Failure, Problem, collect_failures
from metadocs.base.files import make_private_dir, try_lock
from metadocs.base.git.remote import Remote
from metadocs.base.paths import team_roots
from metadocs.base.text import counted
from metadocs.entries import layout, records
from metadocs.recall import ask
from metadocs.store.git_repo import GitRepo
from metadocs.store.team import Membership, TeamRecord, TeamRepo, memberships
from metadocs.sync.addresses import checked_address
from metadocs.sync.catch_up import catch_up
from metadocs.sync.clones import drafted_clone
from metadocs.sync.rewritten import OnRewrite
from metadocs.sync.sync import Synced, sync_repo
from metadocs.teams.leaving import Left, bring_home
from metadocs.writing import rules
from metadocs.writing.arranging.team_renames import follow_team
from metadocs.writing.writer import Writer

_LOCK_WAIT_SECONDS = 300


@dataclass
class SyncReport:
    repos: list[Synced] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)
    failures: list[Problem] = field(default_factory=list)

    def add(self, synced: Synced) -> None:
        self.repos.append(synced)
        self.warnings += synced.warnings
        self.failures += filter(None, [synced.failure])


@contextmanager
def one_at_a_time(writer: Writer) -> Iterator[None]:
    """For syncing, joining and leaving. Writers do not take this lock, so they never wait."""
    with try_lock(writer.paths.sync_lock, _LOCK_WAIT_SECONDS) as won:
        if not won:
            raise Failure("repo_busy", "Another metadocs is still syncing.", "Try again later.")
        writer.memory.look_again()
        yield


def sync_now(writer: Writer, undo_rewrite: bool = False) -> SyncReport:
    """By hand, so the home repo goes too, whatever the setting `push` says."""
    home = writer.memory.home
    has_remote = Remote.of(GitRepo(home.root)) is not None
    if not (has_remote or writer.config.push or memberships(home) or writer.has_gone_back()):
        raise Failure(
            "sync_failed",
            f"There is nothing to sync with: {writer.memory.home.root} has no remote, and you "
            "are in no team.",
            "Add a private remote there with `git remote add origin URL`, or see "
            "`metadocs share --help`.",
        )
    on_rewrite = OnRewrite.UNDO if undo_rewrite else OnRewrite.FOLLOW
    warnings: list[Problem] = []
    failures: list[Problem] = []
    # A sync may be what mends the repo, so a failure here does not stop it.
    with collect_failures(failures):
        warnings += rules.send(writer)
    report = sync_all(writer, has_remote or writer.config.push, on_rewrite=on_rewrite)
    with collect_failures(failures):
        warnings += rules.receive(writer.paths, writer.config)[1]
    report.warnings += warnings
    report.failures += dict.fromkeys(failures)
    prepare_search(writer, report)
    return report


def prepare_search(writer: Writer, report: SyncReport) -> None:
    """So that the next session's start need not wait for what has come."""
    if not report.failures:
        with collect_failures(report.warnings):
            # The rules of another machine may have come too.
            ask(writer.paths, settings.load(writer.paths.config_file), lambda _: None)


def sync_all(
    writer: Writer, with_home: bool, push: bool = True, on_rewrite: OnRewrite = OnRewrite.REFUSE
) -> SyncReport:
    """One repo's failure stops no other."""
    report = SyncReport()
    with one_at_a_time(writer):
        if with_home:
            with collect_failures(report.failures):
                report.add(sync_repo(writer, writer.memory.home, push, on_rewrite))
        with collect_failures(report.failures):
            # Or a repo from before the person joined a team would have them leave it.
            report.warnings += catch_up(writer, writer.memory.home)
            _follow_memberships(writer, report)
        for team in writer.memory.teams:
            with collect_failures(report.failures):
                report.add(sync_repo(writer, team, push, on_rewrite))
                report.warnings += catch_up(writer, team)
                report.warnings += follow_team(writer, team)
        writer.memory.look_again()
    # A clone that could not be made has already said why.
    report.failures += [
        one for one in writer.memory.problems if one.code != "team_missing" or not report.failures
    ]
    return report


def _follow_memberships(writer: Writer, report: SyncReport) -> None:
    """Join and leave here what the person has joined and left on their other machines."""
    listed = {one.name: one for one in memberships(writer.memory.home)}
    for root in team_roots(writer.paths):
        with collect_failures(report.failures):
            if not (root / layout.TEAM_RECORD).is_file():
                continue
            record = records.read(root / layout.TEAM_RECORD, TeamRecord)
            if all(one.id != record.id for one in listed.values()):
                ended = TeamRepo(root, writer.memory.home, Membership(record.id, root.name, ""))
                report.warnings.append(_about_leaving(root.name, bring_home(writer, ended, False)))
    for name, membership in listed.items():
        with collect_failures(report.failures):
            if not (place := writer.memory.teams_dir / name).exists():
                _clone(membership, place)
            elif remote := Remote.of(GitRepo(place)):
                remote.follow(checked_address(membership.remote))
    writer.memory.look_again()


def _about_leaving(name: str, left: Left) -> Problem:
    kept = f" Its clone was not all pushed, and is kept in {left.kept_in}." if left.kept_in else ""
    return Problem(
        "team_left",
        f"You have left the team `{name}`, and this machine has now followed.",
        f"{counted(left.brought_home, 'entry', 'entries')} of yours came home.{kept}",
    )


def _clone(membership: Membership, place: Path) -> None:
    make_private_dir(place.parent)
    with drafted_clone(checked_address(membership.remote), place, is_team=True) as draft:
        if not draft.team or draft.team.id != membership.id:
            raise Failure(
                "sync_failed",
                f"{membership.remote} does not hold the team `{membership.name}`.",
                f"Sync on the machine that shared it, or run `metadocs leave {membership.name}`.",
            )
        draft.git_repo.root.rename(place)
