"""Merging the spare copy into a repo that was restored from a backup, reset or made again."""

from metadocs.base import clock
from metadocs.base.errors import Problem
from metadocs.base.git.remote import Remote
from metadocs.base.text import counted
from metadocs.entries import layout
from metadocs.store.git_repo import GitRepo
from metadocs.store.repo import Repo
from metadocs.store.spare import Copied, Spare
from metadocs.store.team import TeamRepo
from metadocs.sync.intake import Intake, take_in, under_owner
from metadocs.sync.ledger import last_sync
from metadocs.sync.lost_edits import hold_left_behind, hold_lost_edits
from metadocs.sync.merge import merge
from metadocs.sync.merge.sides import Sides
from metadocs.sync.tree import File, Tree, read_trees
from metadocs.writing.writer import Committer, Writer


def catch_up(writer: Writer, repo: Repo, just_fetched: bool = False) -> list[Problem]:
    """It makes no call. What the person forgot since the backup is forgotten again."""
    if not writer.spare_of(repo).is_ahead():
        return []
    return take_in(writer, repo, lambda one: _catch_up(writer, repo, one, just_fetched))


def _catch_up(writer: Writer, repo: Repo, committer: Committer, fetched: bool) -> list[Problem]:
    git_repo, keeper = committer.git_repo, writer.spare_of(repo)
    head = str(git_repo.head())
    with Spare(writer.paths) as spare, spare.transaction():
        copied, files = spare.copied(keeper.key), spare.files(keeper.key)
        known = spare.commits(keeper.key)
    # Another process may have been first.
    if not copied or not keeper.is_ahead():
        return []
    shared = next((commit for commit in git_repo.log.ids(head) if commit in known), None)
    base, local = read_trees(git_repo, shared, head)
    copy = _as_tree(files, base)
    if not isinstance(repo, TeamRepo):
        copy = under_owner(copy, copied.owner, repo.record.owner)
    copy[layout.REPO_RECORD] = File((repo.root / layout.REPO_RECORD).read_bytes())
    started_over = not shared and copied.owner == repo.record.owner
    held = 0
    if started_over or _remote_was_rewritten(git_repo, copied, fetched):
        # History is rewritten to be rid of something, so no text goes back in unasked.
        held = hold_left_behind(writer, repo, Sides(base, copy, local))
        copy = _documents(base) | {path: copy[path] for path in copy.keys() - _documents(copy)}
    is_team, pins = isinstance(repo, TeamRepo), writer.memory.home.pins()
    merged = merge(Sides(base, local, copy), is_team, pins, clock.today())
    if has_changed := merged.tree != local:
        intake = Intake(git_repo, is_team, before_moving=lambda one: hold_lost_edits(writer, one))
        intake.put(committer, local, merged, head, "Bring back what the repo had lost")
    keeper.accept()
    return [_notice(repo, merged.entries.arrived, held)] if has_changed or held else []


def _as_tree(files: dict[str, bytes], base: Tree) -> Tree:
    """With the files that are not copied, as they were."""
    others = {
        path: file
        for path, file in base.items()
        if not (file.is_plain and (layout.is_document(path) or layout.is_record(path)))
    }
    copies = {
        path: File(content, base.get(path, File(b"")).mode) for path, content in files.items()
    }
    return copies | others


def _documents(tree: Tree) -> Tree:
    return {path: file for path, file in tree.items() if layout.is_document(path)}


def _remote_was_rewritten(git_repo: GitRepo, copied: Copied, just_fetched: bool) -> bool:
    remote = Remote.of(git_repo)
    if not (remote and copied.synced and remote.address == copied.address):
        return False
    # In a backup, the remote's branch is as old as the rest.
    is_current = just_fetched or last_sync(git_repo).tip == copied.synced
    tip = remote.tip() if is_current else None
    return tip is not None and not git_repo.contains(tip, copied.synced)


def _notice(repo: Repo, arrived: int, held: int) -> Problem:
    if held:
        return Problem(
            "brought_back",
            f"{repo.root} has a new history, which lacks {counted(held, 'entry', 'entries')} of "
            "yours, or changes to them. In case you meant that, they were not put back.",
            "They wait in `metadocs review`.",
        )
    return Problem(
        "brought_back",
        f"{repo.root} had gone back in time: it was restored, reset or made again. "
        f"{counted(arrived, 'change to entries was', 'changes to entries were')} brought back "
        "from this machine's spare copy, with no model call.",
        "To be rid of an entry, use `metadocs forget` or `git revert`.",
    )
