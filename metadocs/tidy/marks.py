"""What the check of freshness says of a project's entries."""

from collections.abc import Sequence
from typing import NamedTuple

from metadocs.base.git import WorkTree
from metadocs.base.paths import Paths
from metadocs.config import Config
from metadocs.entries.project import Project
from metadocs.recall.hit import Hit
from metadocs.recall.recall import Recall, ask


class Marks(NamedTuple):
    # The checkout that they were checked in, if there is one.
    top: str | None
    # Why, by id.
    stale: dict[str, str]
    # Their work has yet to land, or the person has said that they still hold.
    exempt: set[str]


def read_marks(paths: Paths, config: Config, project: Project, folders: Sequence[str]) -> Marks:
    def question(recall: Recall) -> Marks:
        trees = filter(WorkTree.at, folders)
        top = next((one for one in trees if recall.project_at(one) == project.id), None)
        hits = recall.verify(project.id) if top else []
        stale = {hit.id: hit.freshness.reason for hit in hits if _is_stale_in_git(hit)}
        return Marks(top, stale, {hit.id for hit in hits if _is_exempt(hit)})

    return ask(paths, config, question)


def _is_stale_in_git(hit: Hit) -> bool:
    """A deletion that is not even committed has not landed."""
    return hit.is_stale and "gone from the work tree" not in hit.freshness.reason


def _is_exempt(hit: Hit) -> bool:
    is_confirmed = hit.freshness.reason.startswith("the person confirmed")
    return is_confirmed or hit.freshness.code == "unmerged"
