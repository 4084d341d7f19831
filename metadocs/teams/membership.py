"""Beginning, changing and ending a membership, which the home repo records."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, replace

from metadocs.base import git
from metadocs.base.errors import Failure
from metadocs.base.files import make_private_dir
from metadocs.base.git.remote import Remote
from metadocs.entries import layout, records
from metadocs.entries.project import Project, counterpart, free_label, slug
from metadocs.store.git_repo import GitRepo
from metadocs.store.team import Member, Membership, TeamRecord, TeamRepo, memberships
from metadocs.sync.clones import PendingClone, drafted_clone, put_away
from metadocs.writing import team_readme
from metadocs.writing.create import create_team_repo
from metadocs.writing.transaction import Transaction
from metadocs.writing.writer import Writer


@dataclass(frozen=True)
class Terms:
    """Of a new team."""

    name: str
    quotes: bool
    review: bool


def name_for(address: str) -> str:
    return slug(address.rstrip("/").removesuffix(".git").replace(":", "/").rpartition("/")[2])


def team_at(writer: Writer, address: str) -> TeamRepo | None:
    return next((one for one in writer.memory.teams if one.membership.remote == address), None)


def enter(writer: Writer, address: str, founding: Terms | None) -> tuple[TeamRepo, list[str]]:
    """Become a member who adds to no project yet. Also returns the files that were not taken."""
    if team := team_at(writer, address):
        return team, []
    known = memberships(writer.memory.home)
    make_private_dir(writer.memory.teams_dir)
    with drafted_clone(address, writer.memory.teams_dir / "team", is_team=True) as draft:
        record = draft.team or _found(draft, address, founding)
        membership = next((one for one in known if one.id == record.id), None)
        if membership is None:
            key = record.id
            if key != slug(key) or not key.isalnum():
                file = draft.git_repo.root / layout.TEAM_RECORD
                raise records.damaged(file, "its id is not valid")
            name = free_label(record.name, key, {"home", *(one.name for one in known)})
            membership = Membership(key, name, address, by=writer.memory.home.record.owner)
        place = writer.memory.teams_dir / membership.name
        if not any(team.id == record.id for team in writer.memory.teams):
            if place.exists():
                put_away(place)
            draft.git_repo.root.rename(place)
    _record(writer, replace(membership, remote=address), "join")
    if remote := Remote.of(GitRepo(place)):
        remote.follow(address)
    return next(one for one in writer.memory.teams if one.id == record.id), draft.unfit


def agree(
    writer: Writer, team: TeamRepo, projects: Sequence[Project], quotes: bool, review: bool
) -> None:
    """From now on these projects' new entries go to the team."""
    before = team.membership
    for project in projects:
        refuse_if_shared_elsewhere(writer, project, team)
    kept = [one for one in before.projects if not counterpart(one, projects)]
    listed = tuple(sorted([*kept, *projects], key=lambda one: one.id))
    declined = tuple(one.id for one in team.projects() if not counterpart(one, listed))
    agreed = replace(
        before, projects=listed, quotes=before.quotes or quotes, review=review, declined=declined
    )
    _record(writer, agreed, "share")
    owner = team.record.owner
    member = Member(owner, git.Repository(team.root).identity()[0] or team.anonymous["user.name"])
    if team.member_name(owner) != member.name:

        def introduce(transaction: Transaction) -> None:
            transaction.record(member.path, member)
            transaction.note("join", None)

        writer.edit(team, introduce)


def end(writer: Writer, membership: Membership) -> None:
    def change(transaction: Transaction) -> None:
        transaction.record(membership.path, None)
        transaction.note("leave", None)

    writer.edit(writer.memory.home, change)


def refuse_if_shared_elsewhere(writer: Writer, project: Project, team: TeamRepo | None) -> None:
    listed = memberships(writer.memory.home)
    other = next((one for one in listed if counterpart(project, one.projects)), None)
    if other and not (team and other.id == team.id):
        raise Failure(
            "already_shared",
            f"The project `{project.label}` is shared with the team `{other.name}`, and can be "
            "in only one.",
            f"Run `metadocs leave {other.name}` first, or leave this project out.",
        )


def _found(draft: PendingClone, address: str, terms: Terms | None) -> TeamRecord:
    if draft.record:
        raise Failure(
            "not_a_team",
            f"{address} is someone's home repo, with their personal entries, and not a team's.",
            "If it is yours, `metadocs init` takes it. Otherwise have its owner run `metadocs "
            "share` with an empty remote, and join that.",
        )
    if terms is None:
        raise Failure(
            "not_a_team",
            f"{address} holds no team's memory.",
            "Check the address, or start one there with `metadocs share`.",
        )
    team = TeamRecord(secrets.token_hex(8), terms.name, terms.quotes, terms.review)
    files = {
        "README.md": team_readme.with_index(b"", team, ()),
        ".gitattributes": team_readme.ATTRIBUTES,
    }
    create_team_repo(draft.git_repo, team, files)
    return team


def _record(writer: Writer, membership: Membership, verb: str) -> None:
    def change(transaction: Transaction) -> None:
        if membership not in memberships(writer.memory.home):
            transaction.record(membership.path, membership)
            transaction.note(verb, None)

    writer.edit(writer.memory.home, change)
    writer.memory.look_again()
