"""Taking on a home repo that was made on another of the person's machines."""

import os
from pathlib import Path

from metadocs.base import git
from metadocs.base.errors import Failure
from metadocs.base.files import make_private_dir
from metadocs.base.git.remote import Remote
from metadocs.entries import layout
from metadocs.store.authors import authors_of, is_an_author
from metadocs.store.git_repo import GitRepo
from metadocs.store.repo import Repo
from metadocs.sync.clones import drafted_clone
from metadocs.writing.create import create_repo, refuse_unsuitable


def clone_home(address: str, root: Path, is_mine: bool) -> None:
    """An empty remote gets a new memory. A clone that is already there is left as it is."""
    refuse_unsuitable(root)
    if os.path.lexists(root) and os.listdir(root):
        remote = Remote.of(GitRepo(root)) if os.path.lexists(root / ".git") else None
        if not remote or remote.address != address:
            raise Failure(
                "bad_repo",
                f"{root} is in use, and is not a clone of that remote.",
                "Choose an empty folder with `--into`.",
            )
        return
    make_private_dir(root.parent)
    with drafted_clone(address, root, is_team=False) as draft:
        if draft.record:
            require_own_home(draft.git_repo.root, is_mine, called=address)
        else:
            create_repo(draft.git_repo.root)
        draft.git_repo.root.rename(root)


def require_own_home(root: Path, is_mine: bool, called: str = "") -> bool:
    """Whether it is a memory repo that its remote already has, as a clone is."""
    if not os.path.lexists(root / ".git") or not (root / layout.REPO_RECORD).is_file():
        return False
    remote = Remote.of(git_repo := GitRepo(root))
    address = remote.address if remote else "REMOTE"
    if Repo(root).record.role != "home":
        raise Failure(
            "not_your_repo",
            f"{called or root} is a team's repo, which has no room for anything personal.",
            f"Make your own with `metadocs init ~/memory`, then run `metadocs join {address}`.",
        )
    authors = authors_of(root, "HEAD") if git_repo.head() else set()
    # Without a remote or an identity there is no sign that it came from someone else.
    is_doubtful = (
        authors
        and (remote or git.Repository(root).identity()[1])
        and not is_an_author(root, authors)
    )
    if is_doubtful and not is_mine:
        raise Failure(
            "not_your_repo",
            f"{called or root} is someone else's home repo: it was written by "
            f"{', '.join(sorted(authors)[:3])}, and your git identity is "
            f"{git.Repository(root).identity()[1] or 'not set'}.",
            "To work with them, have them run `metadocs share`, and run `metadocs join` on that "
            "remote. If it is yours after all, add `--mine`.",
        )
    return bool(remote and remote.tip())
