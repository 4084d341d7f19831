"""A commit's files as plain data. Nothing here touches the work tree."""

from metadocs.base.errors import Failure
from metadocs.base.git.changing import File as File
from metadocs.store.git_repo import GitRepo
from metadocs.store.repo import MAX_DOCUMENT_BYTES

Tree = dict[str, File]


def read_trees(git_repo: GitRepo, *commits: str | None) -> list[Tree]:
    """The files of each commit, as a checkout would have them."""
    listings = {commit: git_repo.tree(commit) for commit in commits if commit}
    places = {
        one.id: f"{path} in commit {commit[:8]}"
        for commit, listing in listings.items()
        for path, one in listing.items()
        if one.is_blob
    }
    for blob, size in git_repo.find(places, "blob").values():
        if size > MAX_DOCUMENT_BYTES:
            raise Failure(
                "sync_failed",
                f"{places[blob]} of {git_repo.root} is over {MAX_DOCUMENT_BYTES >> 20} MiB.",
                "Remove it with plain git, and push that.",
            )
    contents, has_filters = git_repo.contents(places), git_repo.has_filters()

    def read(path: str, mode: str, key: str) -> File:
        file = File(contents.get(key, key.encode()), mode, key)
        is_filtered = has_filters and file.is_plain
        return File(git_repo.as_checked_out(path, key), mode, key) if is_filtered else file

    listed = (listings[commit] if commit else {} for commit in commits)
    return [{path: read(path, *one) for path, one in listing.items()} for listing in listed]
