"""Entries and steps in the words that the page shows."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from metadocs.base.text import visible
from metadocs.entries.entry import Entry
from metadocs.entries.ids import short_id
from metadocs.recall import Hit
from metadocs.recall.describe import describe_all
from metadocs.status.log_wording import is_told_by_its_verb, verb_of
from metadocs.store.git_repo import NO_IDENTITY
from metadocs.store.memory import Located
from metadocs.store.repo import Repo
from metadocs.store.team import TeamRepo
from metadocs.store.timeline import Step
from metadocs.web.site import Site

_ID = re.compile(r"\b(?:[0-9A-Z]{18})?[0-9A-Z]{8}\b")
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
            "" if is_told_by_its_verb(step) else with_titles(step.reason, live),
            found.entry if (found := live.get(step.entry_id)) else step.entry(),
            is_live=bool(found),
            team=team_of(found.repo) if found else "",
        )
        for step in steps
    ]


def with_titles(text: str, live: Mapping[str, Located]) -> str:
    """A reason or an error names entries by their ids, or by the ends of those."""

    def named(key: re.Match[str]) -> str:
        found = live.get(key[0]) or next((live[one] for one in live if one.endswith(key[0])), None)
        if found:
            return f"“{found.entry.title}”"
        return key[0] if key[0] == short_id(key[0]) else "another entry"

    return _ID.sub(named, text)


def team_of(repo: Repo) -> str:
    """The name of the team that a change here would reach. Empty for the home repo."""
    return repo.name if isinstance(repo, TeamRepo) else ""


def to_the_team(repo: Repo) -> str:
    """To end a notice with."""
    team = team_of(repo)
    return team and f" The next sync does the same for the whole team `{team}`."


def is_kept_from_team(step: Step, repo: Repo) -> bool:
    """A team's history starts at the sharing. What an entry said before may be private."""
    return bool(team_of(repo)) and step.root != repo.root


def marks_by_id(site: Site, entries: list[Located]) -> dict[str, list[str]]:
    """Less `stale`, which takes git."""
    hits = describe_all(site.memory, entries, site.scanner)
    return {one.entry.id: marks_of(hit, one.repo) for one, hit in zip(entries, hits, strict=True)}


def entries_with_marks(site: Site, hits: Iterable[Hit]) -> list[tuple[Entry, list[str]]]:
    live = site.live()
    return [(one.entry, marks_of(hit, one.repo)) for hit in hits if (one := live.get(hit.id))]


def marks_of(hit: Hit, repo: Repo) -> list[str]:
    more = {"team": team_of(repo), "stale": hit.is_stale}
    return [*hit.marks, *filter(more.get, more)]


def _who(step: Step) -> str:
    teammate = "A teammate" if step.teammate == NO_IDENTITY["user.name"] else visible(step.teammate)
    if step.actor == "person":
        return teammate or "You"
    actor = _ACTORS.get(step.actor, step.actor)
    return f"{actor} ({teammate})" if teammate else actor
