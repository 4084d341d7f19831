"""What the person has changed in the repo since metadocs last looked, committed or not."""

from collections.abc import Collection, Mapping

from metadocs.base.errors import Problem
from metadocs.base.files import read_if_present
from metadocs.base.git import BlobChange
from metadocs.base.text import counted
from metadocs.entries import document, layout, relabelling
from metadocs.entries.document import Document
from metadocs.entries.entry import Entry
from metadocs.entries.local_paths import LocalPaths
from metadocs.entries.records import Tombstone
from metadocs.scanner import Scanner
from metadocs.store.git_repo import GitRepo
from metadocs.store.history import HandCommit, History
from metadocs.store.renamed_folders import RenamedFolder, renamed_folders
from metadocs.store.repo import Repo
from metadocs.writing.document_checks import DocumentChecks
from metadocs.writing.stale_saves import StaleSave, stale_save
from metadocs.writing.survey import DELETED_BY_HAND, Survey

# To lose at least this many entries, and over half of a file, looks like an accident.
BULK_REMOVAL = 5


class HandEdits:
    def __init__(
        self, git_repo: GitRepo, repo: Repo, scanner: Scanner, local_paths: LocalPaths | None = None
    ) -> None:
        """`local_paths` is given for a team repo, which must have none."""
        self.checks = DocumentChecks(repo, scanner, local_paths)
        self.history = History(git_repo)
        self._git_repo = git_repo
        self._repo = repo
        self._scanner = scanner
        # By path and blob: what the person committed, with the ids that its entries had before.
        self._committed: dict[tuple[str, str | None], Document] = {}

    def survey(self, also: Collection[str] = ()) -> Survey:
        """Check every changed document, and `also` these, changed or not."""
        head, changed = self._git_repo.blobs(), self._git_repo.changed_paths()
        folders = self.renamed_folders()
        ours = {None, *(project.label for project in self._repo.projects())}
        ours |= {one.folder for one in folders}
        dirty = set(filter(layout.is_document, changed)) & head.keys()
        dirty |= {
            path
            for path in self._repo.all_paths()
            if path not in head and (layout.project_of(path) in ours or path in also)
        }
        unseen = reversed(self.history.unseen_commits())
        edits = [(one, change) for one in unseen for change in one.changes]
        self._committed = {}
        result = Survey()
        for path in sorted({*dirty, *also, *(change.path for _, change in edits)}):
            if problem := self.checks.problem_in(path):
                result.blocked[path] = problem
            else:
                result.notices += self.checks.unreadable_expiries(path)
        records = self._changed_records(head, changed)
        earlier: dict[str, str] = {}
        for renamed in folders:
            earlier |= self._weigh_folder(renamed, head, result)
        dirty -= {*earlier, *earlier.values()}
        for commit, change in edits:
            if change.path in result.blocked:
                result.complete = False
            else:
                self._weigh_commit(commit, change, result)
        for path in sorted(dirty - result.blocked.keys()):
            self._weigh_uncommitted(path, self._version(path, head.get(path)), path in head, result)
        passed_over = {*result.blocked, *earlier, *(stale.path for stale, _ in result.to_mend)}
        for path in sorted({*dirty, *(change.path for _, change in edits)} - passed_over):
            found = self._repo.document(path)
            if (kept := found.keeping_ids_of(self._version(path, head.get(path)))) is not found:
                result.to_mend.append((found, kept))
        self._note_put_back(result)
        # A tombstone that is itself uncommitted belongs to a commit of ours that failed.
        if result.deleted:
            for key, stone in self._repo.tombstones().items():
                if stone.state == "forgotten" or stone.path in records:
                    result.deleted.pop(key, None)
        result.uncommitted += records
        return result

    def renamed_folders(self) -> list[RenamedFolder]:
        return renamed_folders(self._repo, self._git_repo, self.history)

    def in_new_folders(self) -> list[str]:
        """Documents of a project that was begun by hand, unless git is told to ignore them."""
        recorded = {None, *(project.label for project in self._repo.projects())}
        typed = [one for one in self._repo.all_paths() if layout.project_of(one) not in recorded]
        if not typed:
            return []
        untracked = self._git_repo.untracked_paths()
        return [path for path in typed if path in untracked]

    def _changed_records(self, head: Collection[str], changed: set[str]) -> list[str]:
        present = self._repo.record_paths()
        removed = [
            one
            for one in changed
            if one.startswith((layout.TOMBSTONES, layout.PINS)) and one not in present
        ]
        fresh = (path for path in present if path in changed or path not in head)
        texts = {path: (self._repo.root / path).read_text(errors="replace") for path in fresh}
        return sorted([*removed, *(one for one in texts if not self._scanner.find(texts[one]))])

    def _weigh_commit(self, commit: HandCommit, change: BlobChange, result: Survey) -> None:
        before = self._version(change.path, change.before)
        after = self._version(change.path, change.after).keeping_ids_of(before)
        self._committed[change.path, change.after] = after
        gone, in_bulk = self._loss(before, after if change.after else None, result)
        if commit.brings_in_others:
            retired = self._repo.tombstones()
            gone = {key: entry for key, entry in gone.items() if key not in retired}
        for key, entry in self._repo.document(change.path).entries.items():
            if key in after.entries and key not in before.entries:
                result.returned[key] = entry
            if _puts_back(commit, before.entries.get(key), after.entries.get(key)):
                result.reverted[key] = entry
        if gone and in_bulk and not commit.is_revert:
            remedy = "If that was an accident, `git revert` the commit."
            result.notices.append(self._bulk_removal(change.path, len(gone), remedy))
        else:
            result.deleted |= gone

    def _weigh_folder(
        self, renamed: RenamedFolder, head: Mapping[str, str], result: Survey
    ) -> dict[str, str]:
        """All of it is taken, or none. Returns the old paths by the new."""
        paths, found = renamed.paths, Survey()
        problems = [renamed.unfit_name(self._repo), *map(self.checks.problem_in, paths)]
        for new, old in paths.items() if not any(problems) else ():
            now = self._repo.document(new)
            if (kept := _as_moved(now.text.encode(), old, new)).text != now.text:
                found.to_mend.append((now, kept))
            elif now.text or new in head or old in head:
                content = self._git_repo.content(head.get(new) or head.get(old))
                self._weigh_uncommitted(new, _as_moved(content, old, new), False, found)
        if problem := next(filter(None, [*problems, *found.blocked.values()]), None):
            result.blocked |= dict.fromkeys([*paths, *paths.values()], problem)
            return paths
        changed = {*head, *self._repo.all_paths()}
        result.folders.append(renamed)
        result.uncommitted += sorted(changed & {*paths, *paths.values()})
        result.uncommitted += self._other_files(renamed, head)
        result.to_mend += found.to_mend
        result.added += found.added
        result.edited += found.edited
        result.deleted |= found.deleted
        result.returned |= found.returned
        return paths

    def _other_files(self, renamed: RenamedFolder, head: Mapping[str, str]) -> list[str]:
        """Both paths of each that git has, if it has only moved."""
        root, paths = self._repo.root, []
        for old, blob in head.items():
            if old.startswith(f"{renamed.project.label}/") and not layout.is_document(old):
                new = relabelling.in_folder(old, renamed.folder)
                if read_if_present(root / new) == self._git_repo.as_checked_out(old, blob):
                    paths += [old, new]
        return paths

    def _weigh_uncommitted(
        self, path: str, before: Document, has_history: bool, result: Survey
    ) -> None:
        now = self._repo.document(path)
        exists = (self._repo.root / path).exists()
        if has_history and (stale := self._stale_save(now, before)):
            result.to_mend.append((now, stale.mended))
            result.notices.append(self._about_stale_save(path, stale.missed))
            return
        gone, in_bulk = self._loss(before, now if exists else None, result)
        if gone and in_bulk:
            remedy = "Bring them back with `git restore`, or commit the removal yourself."
            result.blocked[path] = self._bulk_removal(path, len(gone), remedy)
            return
        if problem := self.checks.local_path_in(now, before):
            result.blocked[path] = problem
            return
        result.deleted |= gone
        result.uncommitted.append(path)
        result.notices += self.checks.text_in_no_entry(now, before)
        changes = document.compare(before.entries, now.entries)
        result.added += changes.added.values()
        result.returned |= changes.added
        result.edited += changes.edited.values()

    def _stale_save(self, now: Document, before: Document) -> StaleSave | None:
        changes = document.compare(before.entries, now.entries)
        others = [one for one in self._repo.all_paths() if one != now.path] if changes.gone else []
        stones = self._repo.tombstones().values() if changes.added else ()
        return stale_save(
            now,
            before,
            self.history.recent_versions(now.path),
            elsewhere={key for one in others for key in self._repo.document(one).entries},
            removed={one.id for one in stones if one.state != "restored" and not _by_hand(one)},
            is_old_file=self.history.is_older_than_last_look(now.path),
        )

    def _about_stale_save(self, path: str, missed: int) -> Problem:
        return Problem(
            "stale_save",
            f"{self._repo.root / path} was saved from an older copy, without the newest changes to "
            f"{counted(missed, 'entry', 'entries')}. Both those and what you typed are kept.",
            "Load the file again in your editor. If you meant to delete them, use "
            "`metadocs forget`.",
        )

    def _note_put_back(self, result: Survey) -> None:
        if returned := result.returned | result.reverted:
            stones = self._repo.tombstones()
            for key, entry in returned.items():
                is_live = key in self._repo.document(entry.path).entries
                if is_live and key in stones and _by_hand(stones[key]):
                    result.put_back[key] = entry
                    result.reverted.pop(key, None)

    def _loss(
        self, before: Document, after: Document | None, result: Survey
    ) -> tuple[dict[str, Entry], bool]:
        """What a change removed that is nowhere in the tree now, and whether it went in bulk."""
        lost = document.compare(before.entries, after.entries if after else {}).gone.values()
        tree = [self._repo.document(path) for path in self._repo.all_paths()] if lost else []
        gone = {one.id: one for one in lost if not any(_holds(other, one) for other in tree)}
        for one in (one for one in lost if one.id not in gone):
            heirs = (
                heir for other in tree for heir in document.renamings(one, other.entries.values())
            )
            if heir := next((heir for heir in heirs if heir.id not in before.entries), None):
                result.renamed[one.id] = heir
        many = len(gone) >= BULK_REMOVAL and 2 * len(gone) > len(before.entries)
        is_emptied = after is None or (len(gone) > 1 and not after.text.strip())
        return gone, is_emptied or many

    def _version(self, path: str, blob: str | None) -> Document:
        known = self._committed.get((path, blob))
        return known or self.history.version(path, self._git_repo.content(blob))

    def _bulk_removal(self, path: str, count: int, remedy: str) -> Problem:
        return Problem(
            "bulk_removal",
            f"{self._repo.root / path} is missing or has lost most of its text "
            f"({counted(count, 'entry', 'entries')}). They were not marked as forgotten.",
            remedy,
        )


def _as_moved(content: bytes, old: str, new: str) -> Document:
    return document.parse(new, relabelling.moved_document(content, old, new))


def _by_hand(stone: Tombstone) -> bool:
    return (stone.state, stone.reason) == ("forgotten", DELETED_BY_HAND)


def _puts_back(commit: HandCommit, old: Entry | None, new: Entry | None) -> bool:
    if not new or (old and old.claim == new.claim):
        return False
    # Nobody types a text and its `sum`, so a change to one that fits came from the history.
    from_history = old and not (old.hand_edited or new.hand_edited or commit.brings_in_others)
    return commit.is_revert or bool(from_history)


def _holds(tree: Document, entry: Entry) -> bool:
    # By text as well, since an entry may have moved into a file that does not parse.
    is_named = entry.id in tree.entries or f"id={entry.id}" in tree.text
    return is_named or bool(document.renamings(entry, tree.entries.values()))
