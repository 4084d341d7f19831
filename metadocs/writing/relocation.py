"""Staging a project's new name, or its merge into another, in one repo."""

from contextlib import suppress
from dataclasses import replace

from metadocs.base.errors import Failure
from metadocs.base.files import read_if_present
from metadocs.entries import document, layout, records, relabelling
from metadocs.entries.document import Document
from metadocs.entries.front_page import seal
from metadocs.entries.project import Project
from metadocs.store.git_repo import GitRepo
from metadocs.store.repo import Repo
from metadocs.store.team import TeamRepo, memberships
from metadocs.writing import team_readme
from metadocs.writing.transaction import Transaction


def record_change(transaction: Transaction, old: Project, new: Project) -> None:
    """All but the folder. With another id, `new` is the project that `old` is merged into."""
    repo = transaction.repo
    if old.id != new.id and old.id in transaction.projects:
        transaction.record(records.project_path(transaction.projects.pop(old.id)), None)
    transaction.projects[new.id] = new
    transaction.record(records.project_path(new), new)
    for stone in list(transaction.tombstones.values()):
        now = relabelling.following(stone, {old.label: new.label}, {old.id: new.id})
        if now != stone:
            transaction.tombstones[now.id] = now
            transaction.record(now.path, now)
    if isinstance(repo, TeamRepo):
        team_readme.list_projects(transaction, repo, transaction.projects.values())
    else:
        _in_memberships(transaction, old, new)
    if old.id == new.id:
        transaction.note("rename", None, f"{old.label} to {new.label}")
    else:
        transaction.note("merge", None, f"{old.label} into {new.label}")


def move_folder(transaction: Transaction, old: str, new: str) -> None:
    """Its documents, and the other files that git has there."""
    repo = transaction.repo
    for path in repo.paths_of(old):
        if (repo.root / path).exists():
            _move_document(transaction, path, relabelling.in_folder(path, new))
    git_repo = GitRepo(repo.root)
    others = [one for one in git_repo.blobs() if one.startswith(f"{old}/")]
    others = [one for one in others if not layout.is_document(one)]
    changed = git_repo.changed_paths() if others else set()
    taken = _paths_taken(repo, new)
    for path in others:
        file = repo.root / path
        if _is_made_by_us(repo, path):
            transaction.write(path, None)
            continue
        if path in changed or file.is_symlink():
            why = "is a link" if file.is_symlink() else "has changes that are not committed"
            raise Failure(
                "folder_in_use",
                f"Nothing was changed: {file} {why}.",
                "Commit it, or take it out of the project's folder.",
            )
        taken.add(new_path := relabelling.free_path(path, new, taken))
        transaction.write(path, None)
        transaction.write(new_path, file.read_bytes())


def bring_along(repo: Repo, old: str, new: str) -> None:
    """After the commit: the files that git does not have. One that cannot be moved stays."""
    folder, taken = repo.root / old, _paths_taken(repo, new) | {seal.path_of(new)}
    for file in sorted(folder.rglob("*"), reverse=True):
        path = file.relative_to(repo.root).as_posix()
        with suppress(OSError):
            if file.is_dir() and not file.is_symlink():
                file.rmdir()
            elif _is_made_by_us(repo, path):
                file.unlink()
            else:
                taken.add(new_path := relabelling.free_path(path, new, taken))
                (repo.root / new_path).parent.mkdir(parents=True, exist_ok=True)
                file.rename(repo.root / new_path)
    with suppress(OSError):
        folder.rmdir()


def _paths_taken(repo: Repo, folder: str) -> set[str]:
    there = (one.relative_to(repo.root).as_posix() for one in (repo.root / folder).rglob("*"))
    return {path for path in there if not _is_made_by_us(repo, path)}


def _is_made_by_us(repo: Repo, path: str) -> bool:
    """A generated front page is made again in the new folder, so nothing is lost with it."""
    if not seal.is_place(path) or (repo.root / path).is_dir():
        return False
    content = read_if_present(repo.root / path)
    return content is None or bool(seal.source_of(content))


def _move_document(transaction: Transaction, path: str, new_path: str) -> None:
    found, there = transaction.document(path), transaction.document(new_path)
    content = relabelling.moved_document(found.text.encode(), path, new_path)
    if there.text.strip():
        content = relabelling.joined_documents(there.text.encode(), content, new_path)
    transaction.documents[new_path] = document.parse(new_path, content)
    transaction.documents[path] = Document(path)
    transaction.write(path, None)


def _in_memberships(transaction: Transaction, old: Project, new: Project) -> None:
    """What was shared stays so, and nothing else becomes so."""
    for membership in memberships(transaction.repo):
        listed = {one.id: one for one in membership.projects}
        if mine := listed.get(new.id):
            gone = listed.pop(old.id, mine)
            aliases = tuple(sorted({*mine.aliases, *gone.aliases}))
            listed[new.id] = replace(new, aliases=aliases)
            projects = tuple(sorted(listed.values(), key=lambda one: one.id))
            transaction.record(membership.path, replace(membership, projects=projects))
