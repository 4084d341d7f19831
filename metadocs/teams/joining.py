"""Becoming a member of a team: `share` and `join`."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, replace

from metadocs.base import git
from metadocs.base.errors import Failure
from metadocs.base.files import make_private_dir
from metadocs.entries import layout, records
from metadocs.entries.project import Project, counterpart, free_label, slug
from metadocs.entries.records import RepoRecord
from metadocs.store.git_repo import Repo, commit_message
from metadocs.store.team import Member, Membership, TeamMemory, TeamRecord, memberships
from metadocs.sync import team_readme
from metadocs.sync.clones import Draft, drafted_clone, put_away
from metadocs.sync.remote import Remote
from metadocs.writing.transaction import Changes
from metadocs.writing.writer import Desk


@dataclass(frozen=True)
class Terms:
    """Of a new team."""

    name: str
    quotes: bool
    review: bool


def name_for(address: str) -> str:
    return slug(address.rstrip("/").removesuffix(".git").replace(":", "/").rpartition("/")[2])


def team_at(desk: Desk, address: str) -> TeamMemory | None:
    return next((one for one in desk.shelf.teams if one.membership.remote == address), None)


def enter(desk: Desk, address: str, founding: Terms | None) -> tuple[TeamMemory, list[str]]:
    """Become a member who adds to no project yet. Also returns the files that were not taken."""
    if team := team_at(desk, address):
        return team, []
    known = memberships(desk.shelf.home)
    make_private_dir(desk.shelf.teams_dir)
    with drafted_clone(address, desk.shelf.teams_dir / "team", is_team=True) as draft:
        record = draft.team or _found(draft, address, founding)
        membership = next((one for one in known if one.id == record.id), None)
        if membership is None:
            key = slug(record.id)
            if key != record.id or not key.isalnum():
                raise records.damaged(draft.repo.root / layout.TEAM_RECORD, "its id is not valid")
            name = free_label(record.name, key, {"home", *(one.name for one in known)})
            membership = Membership(key, name, address, by=desk.shelf.home.record.owner)
        place = desk.shelf.teams_dir / membership.name
        if not any(team.id == record.id for team in desk.shelf.teams):
            if place.exists():
                put_away(place)
            draft.move_to(place)
    _record(desk, replace(membership, remote=address), "join")
    if remote := Remote.of(Repo(place)):
        remote.follow(address)
    return next(one for one in desk.shelf.teams if one.id == record.id), draft.unfit


def agree(
    desk: Desk, team: TeamMemory, projects: Sequence[Project], quotes: bool, review: bool
) -> None:
    """From now on these projects' new entries go to the team."""
    before = team.membership
    for project in projects:
        refuse_if_shared_elsewhere(desk, project, team)
    kept = [one for one in before.projects if not counterpart(one, projects)]
    listed = tuple(sorted([*kept, *projects], key=lambda one: one.id))
    declined = tuple(one.id for one in team.projects() if not counterpart(one, listed))
    agreed = replace(
        before, projects=listed, quotes=before.quotes or quotes, review=review, declined=declined
    )
    _record(desk, agreed, "share")
    owner = team.record.owner
    member = Member(owner, git.identity(team.root)[0] or team.anonymous["user.name"])
    if team.member_name(owner) != member.name:

        def introduce(changes: Changes) -> None:
            changes.record(member.path, records.encode(member))
            changes.note("join", None)

        desk.writer(team).as_person(introduce)


def end(desk: Desk, membership: Membership) -> None:
    def change(changes: Changes) -> None:
        changes.record(membership.path, None)
        changes.note("leave", None)

    desk.writer(desk.shelf.home).as_person(change)


def sharing_team(desk: Desk, project: Project) -> Membership | None:
    listed = memberships(desk.shelf.home)
    return next((one for one in listed if counterpart(project, one.projects)), None)


def refuse_if_shared_elsewhere(desk: Desk, project: Project, team: TeamMemory | None) -> None:
    other = sharing_team(desk, project)
    if other and not (team and other.id == team.id):
        raise Failure(
            "already_shared",
            f"The project `{project.label}` is shared with the team `{other.name}`, and can be "
            "in only one.",
            f"Run `metadocs leave {other.name}` first, or leave this project out.",
        )


def _found(draft: Draft, address: str, terms: Terms | None) -> TeamRecord:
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
        layout.REPO_RECORD: records.encode(RepoRecord(layout.FORMAT, role="team")),
        layout.TEAM_RECORD: records.encode(team),
        "README.md": team_readme.with_index(b"", team, ()),
        ".gitattributes": team_readme.ATTRIBUTES,
    }
    with draft.repo.locked():
        draft.repo.commit(files, commit_message("Start the team's memory", "person", [], ["init"]))
    return team


def _record(desk: Desk, membership: Membership, verb: str) -> None:
    def change(changes: Changes) -> None:
        if membership not in memberships(desk.shelf.home):
            changes.record(membership.path, records.encode(membership))
            changes.note(verb, None)

    desk.writer(desk.shelf.home).as_person(change)
    desk.shelf.look_again()
