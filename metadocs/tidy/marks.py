"""What the check of freshness says of a project's entries."""

from collections.abc import Sequence
from typing import NamedTuple

from metadocs.base.git import WorkTree
from metadocs.base.paths import Paths
from metadocs.config import Config
from metadocs.entries.project import Project
from metadocs.recall.hit import CONFIRMED, UNCOMMITTED, UNMERGED
from metadocs.recall.recall import Recall, ask


class StaleMarks(NamedTuple):
    # The checkout that they were checked in, if there is one.
    top: str | None
    # Why, by id.
    stale: dict[str, str]
    # Their work has yet to land, or the person has said that they still hold.
    exempt: set[str]


def read_marks(
    paths: Paths, config: Config, project: Project, folders: Sequence[str]
) -> StaleMarks:
    def question(recall: Recall) -> StaleMarks:
        trees = filter(WorkTree.at, folders)
        top = next((one for one in trees if recall.project_at(one) == project.id), None)
        hits = recall.verify(project.id) if top else []
        # A deletion that is not even committed has not landed.
        stale = [hit for hit in hits if hit.is_stale and hit.freshness.code != UNCOMMITTED]
        exempt = {hit.id for hit in hits if hit.freshness.code in (CONFIRMED, UNMERGED)}
        return StaleMarks(top, {hit.id: hit.freshness.reason for hit in stale}, exempt)

    return ask(paths, config, question)
