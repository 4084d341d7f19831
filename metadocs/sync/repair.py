"""Backing out of the merge or rebase in which a plain `git pull` has left a repo."""

import time
from collections.abc import Callable
from typing import NamedTuple

from metadocs.base import git
from metadocs.base.errors import Problem
from metadocs.base.files import read_if_present, write_atomically
from metadocs.base.text import utc_day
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


def back_out_of_pull(committer: Committer) -> BackedOut | None:
    """A merge or a rebase that the person began for another purpose is left to them."""
    git_repo = committer.git_repo
    if not any(
        (git_repo.git_dir / one).exists() for one in ("MERGE_HEAD", "rebase-merge", "rebase-apply")
    ):
        return None
    operation, commit = _pull_under_way(git_repo)
    if not commit:
        return None
    staged = _names(git_repo, "diff", "--cached", "--name-only")
    typed = _keep_what_was_typed(git_repo, staged)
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
    if not _names(git_repo, "ls-files", "--unmerged"):
        return []
    unmerged = _names(git_repo, "diff", "--name-only", "--diff-filter=U")
    paths = list(filter(layout.is_document, unmerged))
    # A file with no markers left has been resolved by the person.
    woven = [one for one in paths if b"<<<<<<<" in (read_if_present(git_repo.root / one) or b"")]
    (head,) = read_trees(git_repo, git_repo.head())
    base, stashed = ({path: File(git_repo.blob(f":{at}:{path}")) for path in woven} for at in "13")
    merged = merge(Sides(head | base, head | stashed, head), False, (), utc_day(time.time()))
    typed = _keep_what_was_typed(git_repo, woven, all_of_them=True)
    keep_lost_edits(merged)
    committer.resolve({path: merged.tree.get(path, File(b"")).content for path in woven}, paths)
    cause = (
        f"Edits that git had stashed in {git_repo.root} clashed, and were merged entry by entry."
    )
    return [Problem("pull_repaired", cause, f"The files as they were: {typed}.")] if woven else []


def _pull_under_way(git_repo: GitRepo) -> tuple[str, str]:
    if merging := git.answer(git_repo.root, "rev-parse", "--quiet", "--verify", "MERGE_HEAD"):
        fetched = merging.encode() in (read_if_present(git_repo.git_dir / "FETCH_HEAD") or b"")
        tracked = git.answer(git_repo.root, "for-each-ref", "--contains", merging, "refs/remotes")
        is_ours = git.is_ancestor(git_repo.root, merging, "HEAD")
        return "merge", merging if (fetched or tracked) and not is_ours else ""
    steps = git.answer(git_repo.root, "reflog", "-200", "--format=%H %gs").splitlines()
    commit, _, start = next((one for one in steps if "(start)" in one), "").partition(" ")
    return "rebase", commit if start.startswith("pull") else ""


def _keep_what_was_typed(git_repo: GitRepo, staged: list[str], all_of_them: bool = False) -> str:
    """The folder where files that the person had begun to resolve are kept, if there were any."""
    untouched = git.answer(git_repo.root, "rev-parse", "--quiet", "--verify", "AUTO_MERGE")
    changed = (
        _names(git_repo, "diff", "--name-only", untouched)
        if untouched and not all_of_them
        else staged
    )
    folder = git_repo.private_dir / "rescued" / time.strftime("%Y%m%d-%H%M%S")
    files = [path for path in changed if (git_repo.root / path).is_file()]
    for path in files:
        write_atomically(folder / path, (git_repo.root / path).read_bytes())
    return str(folder) if files else ""


def _names(git_repo: GitRepo, *arguments: str) -> list[str]:
    return sorted(set(filter(None, git.output(git_repo.root, *arguments, "-z").split("\0"))))
