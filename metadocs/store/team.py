"""A team repo, and what a person has agreed to put in it.

Teammates can write anything to a team repo, so nothing in it decides what leaves this machine.
That is decided by the membership, which is in the person's home repo.
"""

from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from metadocs.base.errors import Failure
from metadocs.entries import layout, records
from metadocs.entries.project import Project, counterpart, slug
from metadocs.store.repo import Repo


@dataclass(frozen=True)
class TeamRecord:
    id: str
    name: str
    # Whether receipts keep their quotes, for the members who agree.
    quotes: bool = False
    # Whether a member must approve each of their model's changes before it is committed.
    review: bool = False


@dataclass(frozen=True)
class Member:
    # The `by` of their entries.
    id: str
    name: str

    @property
    def path(self) -> str:
        return f"{layout.MEMBERS}/{self.id}.json"


@dataclass(frozen=True)
class Membership:
    id: str
    # The clone's folder, and the team's name in commands.
    name: str
    remote: str
    # The person's projects whose new entries go to the team.
    projects: tuple[Project, ...] = ()
    quotes: bool = False
    # Whether the team required review when the person joined. A teammate cannot undo that.
    review: bool = False
    # The `by` of the person's entries there. It stays, should their home repo's owner change.
    by: str = ""
    # Ids of the team's projects that the person saw when they joined, and chose only to read.
    declined: tuple[str, ...] = ()

    def shares(self, project: Project) -> bool:
        """Not for having absorbed one that another of the person's machines shared meanwhile."""
        agreed = (one for one in self.projects if one.id not in project.absorbed)
        return counterpart(project, agreed) is not None

    @property
    def path(self) -> str:
        return f"{layout.TEAMS}/{self.id}.json"


def memberships(home: Repo) -> list[Membership]:
    found = []
    for file in home.record_files(layout.TEAMS):
        membership = records.read(file, Membership)
        if membership.name != slug(membership.name) or file.stem != membership.id:
            raise records.damaged(file, "its id or name is not a valid name")
        found.append(membership)
    return found


class TeamRepo(Repo):
    """It has no personal entries, pins or pause, whatever files a teammate puts in it."""

    def __init__(self, root: Path, home: Repo, membership: Membership) -> None:
        super().__init__(root)
        if self.team.id != membership.id:
            raise Failure(
                "team_unknown",
                f"{root} is not a clone of the team `{membership.name}`.",
                "Move that folder away, and `metadocs sync` clones the team again.",
            )
        self.home = home
        self.record = replace(self.record, role="team", owner=membership.by or home.record.owner)
        self.id = membership.id
        self.name = membership.name
        self._membership = membership

    @property
    def team(self) -> TeamRecord:
        return records.read(self.root / layout.TEAM_RECORD, TeamRecord)

    @property
    def membership(self) -> Membership:
        """As it is now. One that has ended shares nothing."""
        current = (one for one in memberships(self.home) if one.id == self._membership.id)
        return next(current, replace(self._membership, projects=(), quotes=False))

    @property
    def keeps_quotes(self) -> bool:
        return self.team.quotes and self.membership.quotes

    @property
    def requires_review(self) -> bool:
        """Whether all that the person's model and agents write here is held."""
        return self.team.review or self.membership.review

    @property
    def anonymous(self) -> dict[str, str]:
        """The git identity of a member who has none. Unlike `metadocs`, it tells members apart."""
        by = self.record.owner
        return {"user.name": f"teammate {by[:6]}", "user.email": f"{by}@metadocs.invalid"}

    def member_name(self, by: str) -> str | None:
        file = self.root / Member(by, "").path
        with suppress(Failure, OSError):
            if by.isalnum() and not file.is_symlink():
                return records.read(file, Member).name
        return None

    def paths_of(self, project: str | None) -> list[str]:
        return super().paths_of(project) if project else []

    def pins(self) -> set[str]:
        return set()
