"""Telling that the person has renamed a project's folder, with `git mv` or without."""

from collections.abc import Mapping
from dataclasses import dataclass

from metadocs.base.errors import Problem
from metadocs.entries import layout, relabelling
from metadocs.entries.document import Document
from metadocs.entries.project import Project, free_label
from metadocs.store.git_repo import GitRepo
from metadocs.store.history import History
from metadocs.store.repo import Repo


@dataclass(frozen=True)
class RenamedFolder:
    project: Project
    folder: str

    @property
    def paths(self) -> dict[str, str]:
        """The old path of each document by its new one. They need not exist."""
        names = layout.PROJECT_FILES
        return {f"{self.folder}/{name}": f"{self.project.label}/{name}" for name in names}

    def unfit_name(self, repo: Repo) -> Problem | None:
        if (label := free_label(self.folder, self.project.id, ())) == self.folder:
            return None
        return Problem(
            "folder_name",
            f"The folder of `{self.project.label}` is now {repo.root / self.folder}, which cannot "
            "be a project's name.",
            f"Rename it again, for instance to `{label}`. Until then the project waits.",
        )


def renamed_folders(repo: Repo, git_repo: GitRepo, history: History) -> list[RenamedFolder]:
    """Committed or not. It asks git only if a folder has no project, and a project no folder."""
    paths = repo.all_paths()
    folders = set(filter(None, map(layout.project_of, paths)))
    recorded = {one.label: one for one in repo.projects()}
    lost, unknown = recorded.keys() - folders, folders - recorded.keys()
    if not (lost and unknown):
        return []
    changes = [change for commit in history.unseen_commits() for change in commit.changes]
    last = {one.path: one.before for one in reversed(changes) if one.before and not one.after}
    blobs: Mapping[str, str] = {**last, **git_repo.blobs()}

    def as_it_was(label: str) -> list[Document]:
        known = (path for path in repo.paths_of(label) if path in blobs)
        return [history.version(path, git_repo.content(blobs[path])) for path in known]

    matched = relabelling.renamed_folders(
        {label: as_it_was(label) for label in sorted(lost)},
        {name: [repo.document(path) for path in repo.paths_of(name)] for name in unknown},
    )
    return [RenamedFolder(recorded[label], folder) for label, folder in matched.items()]
