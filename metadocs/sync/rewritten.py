"""A remote whose history was rewritten. That is done to be rid of something, which a merge would
push back, so nothing happens until the person asks."""

from dataclasses import replace
from enum import Enum, auto

from metadocs.base import clock
from metadocs.base.errors import Failure, Problem
from metadocs.base.git.remote import Remote
from metadocs.base.text import counted
from metadocs.entries import layout
from metadocs.entries.records import Tombstone
from metadocs.store.git_repo import GitRepo
from metadocs.store.history import History
from metadocs.store.repo import Repo
from metadocs.sync.intake import Intake
from metadocs.sync.ledger import last_sync, record_sync
from metadocs.sync.lost_edits import hold_left_behind
from metadocs.sync.merge import Merge, merge
from metadocs.sync.merge.screening import decoded
from metadocs.sync.merge.sides import Sides
from metadocs.sync.tree import Tree, read_trees
from metadocs.writing.writer import Committer, Writer

_UNDO = "`metadocs sync --undo-rewrite`"


class OnRewrite(Enum):
    REFUSE = auto()
    # Only once a failed sync or run has said what following means.
    FOLLOW = auto()
    UNDO = auto()


def dropped_tip(git_repo: GitRepo, remote: Remote, tip: str | None) -> str | None:
    """The remote's commit at the last sync, if we build on it and the remote has it no longer."""
    record = last_sync(git_repo)
    last = record.tip
    if not last or last == tip or record.address != remote.address:
        return None
    if tip and (not git_repo.contains("HEAD", last) or git_repo.is_ancestor(last, tip)):
        return None
    return last


def require_request(git_repo: GitRepo, remote: Remote, tip: str | None, asked: OnRewrite) -> None:
    record = last_sync(git_repo)
    if asked is OnRewrite.UNDO or (asked is OnRewrite.FOLLOW and tip and record.was_warned):
        return
    if not tip:
        raise Failure(
            "sync_failed",
            f"The branch of {git_repo.root} is gone from {remote.address}, and a sync would put "
            "all of its history back.",
            f"If you want that, run {_UNDO}.",
        )
    record_sync(git_repo, replace(record, warned_of=record.tip))
    raise Failure(
        "sync_failed",
        f"The history on the remote of {git_repo.root} was rewritten, as by a force-push, and a "
        "merge would put back what was removed from it.",
        "To follow it, run `metadocs sync` now: what you have not pushed is carried over entry by "
        f"entry. If it was an accident, {_UNDO} puts the old history back.",
    )


def follow(
    writer: Writer, repo: Repo, intake: Intake, committer: Committer, tips: tuple[str, str]
) -> tuple[Merge, int]:
    """Make what was not pushed one commit on the new history. Also returns how many were held.

    `tips` are the remote's, before and after.
    """
    git_repo, (last, tip) = committer.git_repo, tips
    trees = intake.of_one_memory(Sides(*read_trees(git_repo, last, git_repo.head(), tip)), tip)
    # What was forgotten stays so, even if the new history is from before that.
    base = {path: one for path, one in trees.base.items() if not _is_lost_forgetting(path, trees)}
    merged = merge(replace(trees, base=base), intake.is_team, intake.pins, clock.today())
    held = hold_left_behind(writer, repo, Sides({}, trees.local, merged.tree), only_gone=True)
    intake.put(committer, trees.local, merged, tip, "Carry changes over to the new history")
    History(git_repo).mark_seen()
    writer.spare_of(repo).accept()
    return merged, held


def about_following(repo: Repo, held: int) -> Problem:
    waiting = f"It removed {counted(held, 'entry', 'entries')} of yours: see `metadocs review`."
    return Problem(
        "rewrite_followed",
        f"{repo.root} now follows its remote's rewritten history.",
        f"{waiting if held else 'It removed no entry of yours.'} The old commits stay in "
        "`git reflog` there until they expire.",
    )


def _is_lost_forgetting(path: str, trees: Sides[Tree]) -> bool:
    if not path.startswith(f"{layout.TOMBSTONES}/") or path in trees.remote:
        return False
    stone = decoded(trees.local.get(path), Tombstone)
    return bool(stone and stone.state == "forgotten")
