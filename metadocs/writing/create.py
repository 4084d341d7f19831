"""The first commit of a repo. It is not yet part of a memory, so nothing has to follow it."""

import os
import secrets
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from metadocs.base import git, jsonfile
from metadocs.base.errors import Failure, Problem
from metadocs.base.files import make_private_dir
from metadocs.base.strays import is_stray
from metadocs.entries import layout
from metadocs.entries.records import RepoRecord
from metadocs.store.git_repo import GitRepo
from metadocs.store.repo import Repo
from metadocs.store.team import TeamRecord
from metadocs.writing.committer import Committer, commit_message


def create_repo(root: Path) -> bool:
    """Whether it is new. An existing memory repo is left as it is."""
    refuse_unsuitable(root)
    make_private_dir(root)
    if not os.path.lexists(root / ".git"):
        Committer.start_repository(root)
    with first_committer(GitRepo(root)) as committer:
        if (root / layout.REPO_RECORD).exists():
            Repo(root).require_writable()
            return False
        record = RepoRecord(layout.FORMAT, owner=secrets.token_hex(6))
        wanted = {
            "README.md": layout.README.encode(),
            layout.USER_FILE: layout.heading_for(layout.USER_FILE).encode(),
            layout.REPO_RECORD: jsonfile.encode(record),
        }
        files = {path: text for path, text in wanted.items() if not os.path.lexists(root / path)}
        committer.commit(files, commit_message("Start the memory", "person", [], ["init"]))
    return True


def create_team_repo(git_repo: GitRepo, team: TeamRecord, other_files: Mapping[str, bytes]) -> None:
    files = {
        layout.REPO_RECORD: jsonfile.encode(RepoRecord(layout.FORMAT, role="team")),
        layout.TEAM_RECORD: jsonfile.encode(team),
        **other_files,
    }
    with first_committer(git_repo) as committer:
        committer.commit(files, commit_message("Start the team's memory", "person", [], ["init"]))


@contextmanager
def first_committer(git_repo: GitRepo) -> Iterator[Committer]:
    committer = Committer(git_repo)
    with committer.locked():
        yield committer


def refuse_unsuitable(root: Path) -> None:
    remedy = "Choose a new folder outside any repository, such as ~/memory."
    if os.path.lexists(root) and not root.is_dir():
        raise Failure("bad_repo", f"{root} is not a folder.", remedy)
    outer = next((one for one in root.resolve().parents if os.path.lexists(one / ".git")), None)
    if outer or git.Repository(git.nearest_folder(root)).is_inside_git_dir():
        raise Failure(
            "bad_repo",
            f"{root} is inside another git repository{f', {outer}' if outer else ''}, where "
            "private notes could be committed with its files.",
            remedy,
        )
    if root.resolve() == Path.home().resolve():
        raise Failure("bad_repo", f"{root} is your home folder.", remedy)
    is_unknown = os.path.lexists(root / ".git") and not (root / layout.REPO_RECORD).exists()
    if is_unknown and (other := foreign_file(GitRepo(root).tracked_paths())):
        raise Failure(
            "bad_repo",
            f"{root} is another git repository, with files of its own such as {other}.",
            remedy,
        )


def holds_other_files(root: Path) -> Problem | None:
    """A folder that is in use, and is no memory repo, was probably not the one meant."""
    if not root.is_dir() or (root / layout.REPO_RECORD).exists():
        return None
    if not (other := foreign_file(sorted(os.listdir(root)))):
        return None
    return Problem(
        "folder_in_use",
        f"{root} is no memory repo, and already has files of its own, such as {other}.",
        "They stay as they are, but any that are named like memory files (NAME/notes.md, "
        "topics/*.md) are read as entries and committed. An empty folder is safer.",
    )


def foreign_file(paths: Iterable[str]) -> str | None:
    """One that shows these to be the files of some other repository."""
    return next((path for path in paths if not _belongs(path)), None)


def _belongs(path: str) -> bool:
    """What a git host or an editor puts in a new repository, or a document of ours."""
    is_usual = path.startswith(("README", "LICENSE", ".git", ".metadocs/"))
    return is_usual or layout.is_document(path) or any(map(is_stray, path.split("/")))
