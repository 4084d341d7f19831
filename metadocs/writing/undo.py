"""Taking back what the person has just done: its commits, and what it did to the review queue.

It is worked out from what changed, so it is the same for every operation. Files that nothing has
touched since get their bytes back. In any other, only the entries concerned are put back.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import NamedTuple

from metadocs.base.errors import Failure
from metadocs.base.files import read_if_present
from metadocs.entries import document, layout, records
from metadocs.entries.entry import Entry
from metadocs.store.git_repo import ACTOR_TRAILER, GitRepo
from metadocs.store.repo import Repo
from metadocs.writing.review import RowChange
from metadocs.writing.transaction import Transaction
from metadocs.writing.writer import Writer

# An undo's reason: this word, and the start of the id of each commit that it takes back.
_UNDID = "undid"
_COMMIT_CHARS = 12
_REASON = re.compile(rf"{_UNDID}((?: [0-9a-f]{{{_COMMIT_CHARS}}})+)")


def short_commit(commit: str) -> str:
    return commit[:_COMMIT_CHARS]


def commits_undone(reason: str) -> list[str]:
    """By a step with this reason. Empty unless it is an undo."""
    found = _REASON.fullmatch(reason)
    return found[1].split() if found else []


class FileChange(NamedTuple):
    before: bytes | None
    after: bytes | None


@dataclass(frozen=True)
class RepoChange:
    repo: Repo
    commits: list[str]
    documents: dict[str, FileChange]
    # Records, and a team's list of its projects.
    others: dict[str, FileChange]

    @cached_property
    def entries(self) -> tuple[dict[str, Entry], dict[str, Entry]]:
        """Those that changed, as they were before and after."""
        old: dict[str, Entry] = {}
        new: dict[str, Entry] = {}
        for path, file in self.documents.items():
            old |= document.parse(path, file.before or b"").entries
            new |= document.parse(path, file.after or b"").entries
        for key in old.keys() & new.keys():
            if (old[key].path, old[key].raw.strip()) == (new[key].path, new[key].raw.strip()):
                del old[key], new[key]
        return old, new


@dataclass
class Undo:
    repos: list[RepoChange] = field(default_factory=list)
    queue: list[RowChange] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self.repos or self.queue)

    def __call__(self, writer: Writer) -> None:
        """It refuses, and changes nothing, if what it would take back has changed since."""
        repos = {repo.root: repo for repo in writer.memory.repos}
        for change in self.repos:
            if change.repo.root not in repos:
                raise _too_late("you have left that team")
            _check(repos[change.repo.root], change)
        # Before the commits, which the queue follows by itself.
        rows = writer.queue.still_standing(self.queue)
        if not (rows or self.repos):
            raise _too_late("it has been decided again since")
        # An entry that moved is put back before it is taken away, so that a crash loses none.
        for change in sorted(
            self.repos, key=lambda one: not one.entries[0].keys() - one.entries[1]
        ):
            writer.edit(repos[change.repo.root], partial(_take_back, change))
        writer.queue.take_back(rows)


@contextmanager
def recording(writer: Writer) -> Iterator[Undo]:
    """Yields the way back from what the block does. It is ready when the block has ended."""
    undo, heads = Undo(), {}
    for repo in writer.memory.repos:
        # What was typed earlier is not part of it. A repo that cannot be written says so later.
        with suppress(Failure):
            writer.keep_hand_edits(repo)
        heads[repo] = GitRepo(repo.root).head()
    with writer.queue.recording() as undo.queue:
        yield undo
    moved = {repo: head for repo, head in heads.items() if head != GitRepo(repo.root).head()}
    changes = [_since(repo, head) if head else None for repo, head in moved.items()]
    if None in changes:
        undo.queue = []
    else:
        undo.repos = [one for one in changes if one and (one.documents or one.others)]


def _since(repo: Repo, head: str) -> RepoChange | None:
    """None if a run wrote to one of its files midway, since that work would go too."""
    git_repo = GitRepo(repo.root)
    commits: list[str] = []
    blobs: dict[str, tuple[str | None, str | None]] = {}
    for commit in git_repo.log.not_saying(f"^{ACTOR_TRAILER}: sync$", head):
        # The quotes for a team are committed in the model's name, whoever made the change.
        is_quotes = all(one.path.startswith(layout.QUOTES) for one in commit.changes)
        if is_quotes or f"{ACTOR_TRAILER}: person" in commit.message.splitlines():
            commits.append(short_commit(commit.id))
            for path, before, after, _ in commit.changes:
                next_before, last_after = blobs.get(path, (after, after))
                if next_before != after:
                    return None
                blobs[path] = before, last_after
    change = RepoChange(repo, commits, {}, {})
    for path, pair in blobs.items():
        # A project's front page follows its entries by itself.
        is_front_page = "/" in path and not (layout.is_document(path) or layout.is_record(path))
        if pair[0] != pair[1] and not is_front_page:
            contents = (git_repo.as_checked_out(path, one) if one else None for one in pair)
            files = change.documents if layout.is_document(path) else change.others
            files[path] = FileChange(*contents)
    return change


def _check(repo: Repo, change: RepoChange) -> None:
    old, new = change.entries
    live = {entry.id: entry for entry in repo.all_entries()} if old or new else {}
    for key, entry in (old | new).items():
        if _claim(live.get(key)) != _claim(new.get(key)):
            raise _too_late(f"“{entry.title}” has changed since")
    for path, file in (change.documents | change.others).items():
        if read_if_present(repo.root / path) in file:
            continue
        is_record = layout.is_record(path) and not path.startswith(layout.PROJECTS)
        if is_record or (path in change.documents and not _is_only_of_entries(path, file)):
            raise _too_late(
                f"{path} has changed since" if not is_record else "it was changed again"
            )


def _claim(entry: Entry | None) -> str | None:
    return entry.claim if entry else None


def _is_only_of_entries(path: str, file: FileChange) -> bool:
    """Whether the text outside the sections stayed as it was."""
    versions = (document.parse(path, one or layout.heading_for(path).encode()) for one in file)
    before, after = (
        "".join([one.preamble, *(section.after for section in one.sections)]).split()
        for one in versions
    )
    return before == after


def _take_back(change: RepoChange, transaction: Transaction) -> None:
    repo, (old, new) = transaction.repo, change.entries
    _check(repo, change)
    untouched = {
        path: file.before
        for path, file in (change.documents | change.others).items()
        if read_if_present(repo.root / path) == file.after
    }
    for path in change.documents:
        if path not in untouched:
            _put_back_entries(transaction, path, old, new)
        elif (before := untouched[path]) is None:
            transaction.write(path, None)
        else:
            transaction.documents[path] = document.parse(path, before)
    _keep_receipts_current(transaction, old, new)
    # A project that the change began stays on record if it has gained something else since.
    removed = {path for path in change.documents if untouched.get(path, b"") is None}
    in_use = {layout.project_of(path) for path in repo.all_paths() if path not in removed}
    needed = {records.project_path(one) for one in repo.projects() if one.label in in_use}
    for path in change.others.keys() & untouched.keys():
        if untouched[path] is not None or path not in needed:
            transaction.write(path, untouched[path])
    _note_steps(transaction, change)


def _put_back_entries(
    transaction: Transaction, path: str, old: dict[str, Entry], new: dict[str, Entry]
) -> None:
    for key in new:
        if key not in old or old[key].path != path:
            transaction.remove(key, path)
    for entry in old.values():
        if entry.path == path:
            transaction.put(entry, None)


def _keep_receipts_current(
    transaction: Transaction, old: dict[str, Entry], new: dict[str, Entry]
) -> None:
    """Those that an entry has gained since stay, and those that a purge took stay out."""
    for key in old.keys() & new.keys():
        had, has = new[key].receipts, transaction.repo.document(new[key].path).entries[key].receipts
        if had != has:
            entry = old[key].without_receipts((set(had) - set(has)).__contains__)
            gained = [one for one in has if one not in had]
            transaction.put(entry.with_receipts(gained) if gained else entry, None)


def _note_steps(transaction: Transaction, change: RepoChange) -> None:
    (old, new), reason = change.entries, " ".join([_UNDID, *change.commits])
    for key, entry in (new | old).items():
        verb = "edit" if key in old and key in new else "restore" if key in old else "delete"
        transaction.note(verb, entry, reason)
    if old or new:
        return
    # A pin, a confirmation or a ruling is named after its entry, whose history then tells of it.
    names = " ".join(change.others)
    about = [entry for entry in transaction.repo.all_entries() if f"/{entry.id}." in names]
    transaction.note("undo", about[0] if about else None, reason if about else "")


def _too_late(cause: str) -> Failure:
    return Failure(
        "cannot_undo",
        f"Nothing was undone: {cause}.",
        "An entry's history can still take it back to an earlier version.",
    )
