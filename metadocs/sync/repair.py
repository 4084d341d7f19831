"""Backing out of the merge or rebase in which a plain `git pull` has left a repo."""

import time
from collections.abc import Callable
from typing import NamedTuple

from metadocs.base import clock
from metadocs.base.errors import Problem
from metadocs.base.files import read_if_present, write_atomically
from metadocs.entries import layout
from metadocs.store.git_repo import GitRepo
from metadocs.sync.merge import Merge, merge
from metadocs.sync.merge.sides import Sides
from metadocs.sync.tree import File, read_trees
from metadocs.writing.writer import Committer


class BackedOut(NamedTuple):
    # What the pull was bringing in.
    commit: str
    notice: Problem


def back_out_of_pull(committer: Committer, or_rebase: bool) -> BackedOut | None:
    """A merge or a rebase that the person began for another purpose is left to them.

    With `or_rebase`, a rebase onto the remote's branch counts as a pull.
    """
    git_repo = committer.git_repo
    pull = git_repo.pull_under_way(or_rebase)
    if not pull or git_repo.branch_at_work() != git_repo.own_branch():
        return None
    operation, commit = pull
    staged, changed = git_repo.staged_paths(), git_repo.changed_since_clash()
    typed = _keep_what_was_typed(git_repo, staged if changed is None else changed)
    committer.abort(operation, staged)
    return BackedOut(
        commit,
        Problem(
            "pull_repaired",
            f"A `git pull` had stopped half way in {git_repo.root}, and was done again "
            "entry by entry.",
            f"What you had typed while resolving it is kept in {typed}."
            if typed
            else "Nothing is lost.",
        ),
    )


def unweave_stash(committer: Committer, keep_lost_edits: Callable[[Merge], None]) -> list[Problem]:
    """`git pull --autostash` can end with its clash in the files, and no merge under way."""
    git_repo = committer.git_repo
    if not (clashes := git_repo.clashes()):
        return []
    paths = list(filter(layout.is_document, clashes))
    # A file with no markers left has been resolved by the person.
    woven = [one for one in paths if b"<<<<<<<" in (read_if_present(git_repo.root / one) or b"")]
    (head,) = read_trees(git_repo, git_repo.head())
    base, stashed = (
        {path: File(git_repo.content(clashes[path].get(side))) for path in woven}
        for side in ("base", "theirs")
    )
    merged = merge(Sides(head | base, head | stashed, head), False, (), clock.today())
    typed = _keep_what_was_typed(git_repo, woven)
    keep_lost_edits(merged)
    committer.resolve({path: merged.tree.get(path, File(b"")).content for path in woven}, paths)
    cause = (
        f"Edits that git had stashed in {git_repo.root} clashed, and were merged entry by entry."
    )
    return [Problem("pull_repaired", cause, f"The files as they were: {typed}.")] if woven else []


def _keep_what_was_typed(git_repo: GitRepo, changed: list[str]) -> str:
    """The folder where files that the person had begun to resolve are kept, if there were any."""
    folder = git_repo.private_dir / "rescued" / time.strftime("%Y%m%d-%H%M%S")
    files = [path for path in changed if (git_repo.root / path).is_file()]
    for path in files:
        write_atomically(folder / path, (git_repo.root / path).read_bytes())
    return str(folder) if files else ""
