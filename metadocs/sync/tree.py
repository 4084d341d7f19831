"""A commit's files as plain data, and back again. Nothing here touches the work tree."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from os import fsdecode, fsencode

from metadocs.base import git
from metadocs.base.errors import Failure
from metadocs.store.git_repo import GitRepo
from metadocs.store.repo import MAX_DOCUMENT_BYTES

_SUBMODULE = "160000"


@dataclass(frozen=True)
class File:
    content: bytes
    mode: str = "100644"
    # Where git already has this content.
    object_id: str = field(default="", compare=False)

    @property
    def is_plain(self) -> bool:
        return self.mode.startswith("100")


Tree = dict[str, File]


def read_trees(git_repo: GitRepo, *commits: str | None) -> list[Tree]:
    """The files of each commit, as a checkout would have them."""
    listings = [_listing(git_repo, commit) if commit else {} for commit in commits]
    wanted = {key for one in listings for mode, key in one.values() if mode != _SUBMODULE}
    contents = _contents(git_repo, wanted)
    trees = [
        {
            path: File(contents.get(key, key.encode()), mode, key)
            for path, (mode, key) in one.items()
        }
        for one in listings
    ]
    if b"filter=" in git_repo.attributes():
        for tree in trees:
            tree |= {
                path: _smudged(git_repo, path, one) for path, one in tree.items() if one.is_plain
            }
    return trees


def write_tree(git_repo: GitRepo, tree: Tree) -> str:
    rows = (
        fsencode(f"{file.mode} {file.object_id or _store(git_repo, path, file)}\t{path}\0")
        for path, file in tree.items()
    )
    index = git_repo.private_dir / "merge-index"
    for leftover in (index, index.with_suffix(".lock")):
        leftover.unlink(missing_ok=True)
    scratch = {"GIT_INDEX_FILE": str(index)}
    git.raw(git_repo.root, "update-index", "-z", "--index-info", stdin=b"".join(rows), env=scratch)
    return git.raw(git_repo.root, "write-tree", env=scratch).decode().strip()


def _listing(git_repo: GitRepo, commit: str) -> dict[str, tuple[str, str]]:
    found = {}
    for row in filter(
        None, git.raw(git_repo.root, "ls-tree", "-r", "-l", "-z", commit).split(b"\0")
    ):
        details, _, path = fsdecode(row).partition("\t")
        mode, _, object_id, size = details.split()
        if size.isdigit() and int(size) > MAX_DOCUMENT_BYTES:
            raise Failure(
                "sync_failed",
                f"{path} in commit {commit[:8]} of {git_repo.root} is over "
                f"{MAX_DOCUMENT_BYTES >> 20} MiB.",
                "Remove it with plain git, and push that.",
            )
        found[path] = (mode, object_id)
    return found


def _contents(git_repo: GitRepo, object_ids: Iterable[str]) -> dict[str, bytes]:
    asked = list(object_ids)
    printed = git.raw(git_repo.root, "cat-file", "--batch", stdin="\n".join([*asked, ""]).encode())
    found, at = {}, 0
    for object_id in asked:
        start = printed.index(b"\n", at) + 1
        if not (size := printed[at:start].split()[-1]).isdigit():
            raise Failure(
                "git_failed", f"{git_repo.root} lacks {object_id}.", "Run `git fsck` there."
            )
        found[object_id] = printed[start : start + int(size)]
        at = start + int(size) + 1
    return found


def _smudged(git_repo: GitRepo, path: str, file: File) -> File:
    content = git.raw(git_repo.root, "cat-file", "--filters", f"--path={path}", file.object_id)
    return File(content, file.mode, file.object_id)


def _store(git_repo: GitRepo, path: str, file: File) -> str:
    arguments = ("hash-object", "-w", "--stdin", f"--path={path}")
    return git.raw(git_repo.root, *arguments, stdin=file.content).decode().strip()
