"""Telling what a command takes to a team."""

from metadocs.base.text import counted
from metadocs.cli.output import remark, say
from metadocs.entries.entry import Entry
from metadocs.entries.ids import short_id
from metadocs.store.repo import Repo
from metadocs.store.team import TeamRepo
from metadocs.writing.arranging.places import teams_among


def tell_teams(*repos: Repo) -> None:
    for team in teams_among(repos):
        remark(f"The next sync takes this to the whole team `{team.name}`.")


def tell_what_goes(team: TeamRepo, entries: list[Entry]) -> None:
    list_entries(f"The whole team `{team.name}` gets", entries)
    tell_of_quotes(team.keeps_quotes)


def tell_of_quotes(are_sent: bool) -> None:
    say(f"Receipts go {'WITH' if are_sent else 'without'} their quotes from your dialogue.")


def list_entries(lead_in: str, entries: list[Entry]) -> None:
    say(f"{lead_in} {counted(len(entries), 'entry', 'entries')}{':' if entries else '.'}")
    for entry in entries:
        say_entry(entry, entry.title)


def say_entry(entry: Entry, title: str) -> None:
    say(f"  {short_id(entry.id)}  {entry.kind:8}  {title}", hang=20)
