"""A commit's files as plain data. Nothing here touches the work tree."""

from metadocs.base.errors import Failure
from metadocs.base.git.changing import File as File
from metadocs.entries import layout
from metadocs.store.git_repo import GitRepo
from metadocs.store.oversize import MAX_FILE_BYTES, why_too_large

# Of the different files in the commits that one merge compares.
MAX_TOTAL_BYTES = 256 * 2**20

Tree = dict[str, File]


def read_trees(git_repo: GitRepo, *commits: str | None) -> list[Tree]:
    """The files of each commit, as a checkout would have them."""
    listings = {commit: git_repo.tree(commit) for commit in commits if commit}
    places = {
        one.id: (path, commit)
        for commit, listing in listings.items()
        for path, one in listing.items()
        if one.is_blob
    }
    if sizes := dict(git_repo.find(places, "blob").values()):
        largest = max(sizes, key=sizes.__getitem__)
        if sizes[largest] > MAX_FILE_BYTES:
            raise _too_large(git_repo, *places[largest], f"it is over {MAX_FILE_BYTES >> 20} MiB")
        if sum(sizes.values()) > MAX_TOTAL_BYTES:
            cause = f"with the other files it comes to over {MAX_TOTAL_BYTES >> 20} MiB"
            raise _too_large(git_repo, *places[largest], cause)
    contents, has_filters = git_repo.contents(places), git_repo.has_filters()
    for blob, (path, commit) in places.items():
        content = contents[blob] if layout.is_document(path) else b""
        if excess := why_too_large(git_repo.root, path, content, commit):
            raise _too_large(git_repo, path, commit, excess)

    def read(path: str, mode: str, key: str) -> File:
        file = File(contents.get(key, key.encode()), mode, key)
        is_filtered = has_filters and file.is_plain
        return File(git_repo.as_checked_out(path, key), mode, key) if is_filtered else file

    listed = (listings[commit] if commit else {} for commit in commits)
    return [{path: read(path, *one) for path, one in listing.items()} for listing in listed]


def _too_large(git_repo: GitRepo, path: str, commit: str, cause: str) -> Failure:
    return Failure(
        "sync_failed",
        f"{path} in commit {commit[:8]} of {git_repo.root} is too large: {cause}.",
        "Shorten or remove it with plain git, and push that.",
    )
