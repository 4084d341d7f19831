"""Bringing one fetched commit into a repo: merge, keep what lost, and move the branch."""

import os
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import TypeVar

from metadocs.base import clock
from metadocs.base.errors import Failure, Problem
from metadocs.base.files import read_if_present
from metadocs.entries import layout
from metadocs.entries.front_page import seal
from metadocs.entries.records import RepoRecord
from metadocs.store.authors import authors_of, is_an_author
from metadocs.store.git_repo import GitRepo
from metadocs.store.repo import Repo
from metadocs.store.team import TeamRecord
from metadocs.sync.merge import Merge, merge
from metadocs.sync.merge.documents import ACTOR
from metadocs.sync.merge.front_pages import is_page
from metadocs.sync.merge.screening import decoded
from metadocs.sync.merge.sides import Sides
from metadocs.sync.tree import File, Tree, read_trees
from metadocs.writing.create import foreign_file
from metadocs.writing.writer import Committer, Writer

Result = TypeVar("Result")


class InTheWay(Exception):
    """A file that the merge would write has changes that are not committed."""


def take_in(writer: Writer, repo: Repo, change: Callable[[Committer], Result]) -> Result:
    """Commit the person's edits, and then make a change that may raise InTheWay."""
    tries_left = 3
    while True:
        blocked = writer.keep_hand_edits(repo)
        try:
            return writer.merge(repo, change)
        except InTheWay as error:
            # One that was saved a moment ago is committed by the next try.
            tries_left -= 1
            if (path := str(error)) in blocked or not tries_left:
                raise _in_the_way(f"{repo.root}/{path}", blocked.get(path)) from None


def _in_the_way(file: str, problem: Problem | None) -> Failure:
    return Failure(
        "sync_failed",
        f"There are changes to take into {file}, which has changes here that are not committed."
        + (f" {problem.message}" if problem else ""),
        problem.remedy if problem else "Commit the file or move it away, then sync again.",
    )


@dataclass(frozen=True)
class Intake:
    git_repo: GitRepo
    is_team: bool
    pins: Collection[str] = ()
    # Called before the branch moves, so that a crash cannot lose what it is to keep.
    before_moving: Callable[[Merge], object] = lambda merged: None

    def take(self, committer: Committer, tip: str | None) -> Merge | None:
        """None if there was nothing to merge."""
        head = self.git_repo.head()
        if tip in (None, head) and not (head and self.git_repo.has_conflict_markers("*.md")):
            return None
        tip = tip or head
        base = head and self.git_repo.merge_base(head, str(tip))
        trees = Sides(*read_trees(self.git_repo, base, head, tip))
        merged = merge(self.of_one_memory(trees, str(tip)), self.is_team, self.pins, clock.today())
        changes = self._to_write(trees.local, merged.tree)
        self.before_moving(merged)
        # A side that the other already contains is no parent.
        parents = [one for one in dict.fromkeys((head, tip)) if one and one != base] or [str(head)]
        parents_tree = trees.local if parents == [head] else trees.remote
        if len(parents) == 1 and merged.tree == parents_tree:
            commit = parents[0]
        else:
            subject = "Merge the remote's changes" if len(parents) > 1 else "Tidy what was fetched"
            commit = committer.commit_tree(merged.tree, parents, subject, ACTOR)
        if commit != head:
            committer.advance(commit, *changes)
        return merged

    def put(
        self, committer: Committer, local: Tree, merged: Merge, parent: str, subject: str
    ) -> None:
        """Move the branch to a merge's result, with one parent that need not be HEAD."""
        changes = self._to_write(local, merged.tree)
        self.before_moving(merged)
        commit = parent
        if [merged.tree] != read_trees(self.git_repo, parent):
            commit = committer.commit_tree(merged.tree, [parent], subject, ACTOR)
        committer.advance(commit, *changes)

    def of_one_memory(self, trees: Sides[Tree], tip: str) -> Sides[Tree]:
        """Refuse a remote that is some other repository, which ours must not be pushed into."""
        _, mine, theirs = trees.map(
            lambda tree: decoded(tree.get(layout.REPO_RECORD), RepoRecord)
        ).all
        if theirs and theirs.format > layout.FORMAT:
            raise self._refused(
                f"has format {theirs.format}, newer than this metadocs knows", "Upgrade metadocs."
            )
        if trees.base:
            # Whatever a teammate writes, it stays the team that it was.
            fixed = {path: trees.base[path] for path in _identifying(trees) if path in trees.base}
            return replace(trees, remote=trees.remote | fixed)
        remedy = "Point the remote at an empty repository, or at a clone of this one."
        if theirs is None:
            if other := foreign_file(trees.remote):
                raise self._refused(f"is another repository, with files such as {other}", remedy)
            # The README that a git host makes gives way to ours.
            readme = {path: one for path, one in trees.remote.items() if path == "README.md"}
            return replace(trees, base=readme if "README.md" in trees.local else {})
        if mine is None or (mine == theirs and not _identifying(trees)):
            return trees
        if mine.role == theirs.role == "home" and is_an_author(
            self.git_repo.root, authors_of(self.git_repo.root, tip)
        ):
            return replace(trees, local=under_owner(trees.local, mine.owner, theirs.owner))
        whose = "a team's memory" if theirs.role == "team" else "a memory of someone else's"
        raise self._refused(f"holds {whose}, or one made under another git identity", remedy)

    def _to_write(
        self, old: Tree, new: Tree
    ) -> tuple[dict[str, bytes | None], list[str], list[str]]:
        """Files, links, and front pages in whose place the person has a file of their own."""
        changed = {path: new.get(path) for path in old | new if old.get(path) != new.get(path)}
        files = {
            path: one.content if one and one.is_plain else None for path, one in changed.items()
        }
        dirty = self.git_repo.changed_paths() if files and old else set()
        left_alone = []
        for path, content in list(files.items()):
            file = self.git_repo.root / path
            is_uncommitted = path in dirty or (path not in old and os.path.lexists(file))
            if is_uncommitted and not os.path.isdir(file) and read_if_present(file) != content:
                on_disk = read_if_present(file)
                if seal.is_place(path) and (on_disk is None or seal.source_of(on_disk)):
                    continue
                if not is_page(path, new.get(path) or old.get(path)):
                    raise InTheWay(path)
                left_alone.append(path)
                del files[path]
        links = [path for path, one in changed.items() if one and not one.is_plain]
        return files, links, left_alone

    def _refused(self, cause: str, remedy: str) -> Failure:
        return Failure("sync_failed", f"The remote of {self.git_repo.root} {cause}.", remedy)


def _identifying(trees: Sides[Tree]) -> list[str]:
    """The records in which the remote claims to be another memory than this one."""

    def identity(tree: Tree) -> dict[str, object]:
        repo = decoded(tree.get(layout.REPO_RECORD), RepoRecord)
        team = decoded(tree.get(layout.TEAM_RECORD), TeamRecord)
        return {layout.REPO_RECORD: repo and repo.role, layout.TEAM_RECORD: team and team.id}

    mine, theirs = identity(trees.local), identity(trees.remote)
    return [path for path in mine if mine[path] != theirs[path]]


def under_owner(tree: Tree, old: str, new: str) -> Tree:
    """Two laptops that each began a memory have two names for one person. The remote's stays."""
    before, after = (f" by={owner} ".encode() for owner in (old, new))
    return {
        path: File(file.content.replace(before, after), file.mode)
        if layout.is_document(path)
        else file
        for path, file in tree.items()
    }
