"""Which project a folder is, and where a project is checked out, without git where possible."""

import json
import os

from metadocs.base.errors import file_failure
from metadocs.base.git import WorkTree
from metadocs.base.paths import Paths, holds_home
from metadocs.base.text import digest
from metadocs.index import queries
from metadocs.projects.work_trees import tree_around
from metadocs.recall.cache import Cache


class Checkouts:
    def __init__(self, cache: Cache, paths: Paths) -> None:
        self._cache = cache
        self._index = paths.index_file
        self._trees: dict[str, WorkTree | None] = {}
        # Of the checkout around the folder that was last asked about, even if it is no project's.
        self.top_here: str | None = None

    def project_at(self, folder: str) -> str | None:
        tree = _tree_at_or_around(folder)
        self.top_here = tree.top if tree else None
        if tree:
            if project := self._project_of(tree):
                self._trees[project] = tree
            return project
        # A plain folder is a project once sessions have been held in it.
        found = queries.projects_at(self._index, folder)
        return found[-1] if found and not holds_home(folder) else None

    def scopes(self, project: str | None) -> list[str]:
        """The project's own, and that of a folder of its name that was made by hand."""
        if not project:
            return []
        label = queries.labels(self._index).get(project)
        return [project, f"label:{label}"] if label else [project]

    def tree_of(self, scope: str) -> WorkTree | None:
        """The one that the caller is in, or else the first that sessions were held in."""
        project = scope
        if scope.startswith("label:"):
            ids = {f"label:{label}": key for key, label in queries.labels(self._index).items()}
            project = ids.get(scope, scope)
        if project not in self._trees:
            self._trees[project] = self._find(project)
        return self._trees[project]

    def _find(self, project: str) -> WorkTree | None:
        trees = [WorkTree.at(path) for path in queries.folders_of(self._index, project)]
        trees.append(_tree_at_or_around(current_folder()))
        # Another repository may have taken the folder since.
        return next((tree for tree in trees if tree and self._project_of(tree) == project), None)

    def _project_of(self, tree: WorkTree) -> str | None:
        projects = self._cache.rows("SELECT id, aliases FROM projects")
        here = queries.projects_at(self._index, tree.top)
        stamp = digest(tree.config_stamp(), repr((projects, here)))[:16]
        name = f"project at {tree.key}"
        known = json.loads(self._cache.fact(name) or "[]")
        # A checkout that is nobody's may become a project's with its next commit or pull.
        if known and known[0] == stamp and (known[1] or known[2] == tree.refs_stamp()):
            return known[1] or None
        from metadocs.projects.identify import identify

        aliases = [(alias, key) for key, listed in projects for alias in json.loads(listed)]
        aliases += queries.aliases(self._index)
        try:
            project = identify(tree.top, aliases, {key for key, _ in projects})
        except OSError as error:
            self._cache.notices.append(file_failure(error).problem)
            return None
        self._cache.keep_fact(name, json.dumps([stamp, project, tree.refs_stamp()]))
        return project


def current_folder() -> str:
    try:
        return os.getcwd()
    except OSError:
        return "/"


def _tree_at_or_around(folder: str) -> WorkTree | None:
    """A repo of dotfiles counts for the home itself, though not for the folders in it."""
    return WorkTree.at(folder) or tree_around(folder)
