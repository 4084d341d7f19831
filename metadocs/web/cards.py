"""Entries and steps in the words that the page shows."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from metadocs.base.text import visible
from metadocs.entries.entry import Entry
from metadocs.recall import Hit
from metadocs.status.log_wording import is_sharing, verb_of
from metadocs.store.git_repo import NO_IDENTITY
from metadocs.store.memory import Located
from metadocs.store.repo import Repo
from metadocs.store.team import TeamRepo
from metadocs.store.timeline import Step

_ACTORS = {
    "distiller": "The model",
    "tidy": "The model",
    "agent": "An agent",
    "pack": "A pack",
    "teammate": "A teammate",
    "sync": "A sync",
}


@dataclass(frozen=True)
class Told:
    step: Step
    who: str
    did: str
    why: str
    entry: Entry | None
    is_live: bool
    # The team that has the entry now.
    team: str


def tell(steps: Iterable[Step], live: Mapping[str, Located]) -> list[Told]:
    return [
        Told(
            step,
            _who(step),
            verb_of(step),
            "" if is_sharing(step) else step.reason,
            found.entry if (found := live.get(step.entry_id)) else step.entry(),
            is_live=bool(found),
            team=team_of(found.repo) if found else "",
        )
        for step in steps
    ]


def team_of(repo: Repo) -> str:
    """The name of the team that a change here would reach. Empty for the home repo."""
    return repo.name if isinstance(repo, TeamRepo) else ""


def marks_of(hit: Hit, repo: Repo) -> list[str]:
    more = {"team": team_of(repo), "stale": hit.is_stale}
    return [*hit.marks, *filter(more.get, more)]


def _who(step: Step) -> str:
    teammate = "A teammate" if step.teammate == NO_IDENTITY["user.name"] else visible(step.teammate)
    if step.actor == "person":
        return teammate or "You"
    actor = _ACTORS.get(step.actor, step.actor)
    return f"{actor} ({teammate})" if teammate else actor
