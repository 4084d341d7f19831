"""Showing what a guided start found: the agents, the projects, a search, and new entries."""

from collections.abc import Sequence
from pathlib import Path

from metadocs.base.paths import place_of
from metadocs.base.text import counted
from metadocs.cli.output import say, say_line, say_table
from metadocs.cli.recall import open_outlet, say_excerpts
from metadocs.config import Config
from metadocs.distill.report import Estimate
from metadocs.engines import engine_for
from metadocs.entries.entry import Entry
from metadocs.entries.ids import short_id
from metadocs.install.hosts import TITLES
from metadocs.job.first_look import FirstLook
from metadocs.recall.dialogue.search import DialogueQuery, search_dialogue

_ROWS_SHOWN = 8


def heading(title: str) -> None:
    say()
    say_line(title, bold=True, color="cyan")


def title_of(agent: str) -> str:
    return TITLES.get(agent, agent)


def show_sessions(look: FirstLook) -> None:
    agents = (f"{count:,} from {title_of(agent)}" for agent, count in look.agents.most_common())
    found = f"{counted(look.agents.total(), 'session')} in {counted(len(look.projects), 'project')}"
    say(f"{found}: {', '.join(agents)}.\n")
    rows = [
        (label, f"{len(sessions):,}", sessions[0].date, place_of(Path(sessions[0].folder)))
        for label, sessions in look.projects.items()
    ]
    say_table(["PROJECT", "SESSIONS", "LATEST", "FOLDER"], rows[:_ROWS_SHOWN])
    if more := len(rows[_ROWS_SHOWN:]):
        say(f"and {counted(more, 'more project')}, which `metadocs sessions` shows.")


def show_a_search(queries: Sequence[str]) -> None:
    outlet = open_outlet()
    for query in queries:
        if found := search_dialogue(outlet, DialogueQuery(query, "/", None, True, limit=1)):
            say("\nYou can search them already, with no model:\n")
            say_line(f"$ metadocs search --sessions {query}", bold=True)
            say_excerpts(found)
            return


def show_entries(entries: Sequence[Entry]) -> None:
    latest = sorted(entries, key=lambda one: (one.day, one.id), reverse=True)[:_ROWS_SHOWN]
    rows = ((short_id(one.id), one.project or "personal", one.kind, one.title) for one in latest)
    say()
    say_table(["ID", "PROJECT", "KIND", "TITLE"], rows)
    if more := len(entries) - len(latest):
        say(f"and {more:,} more, which `metadocs list` shows.")
    say(f"\n`metadocs show {short_id(latest[0].id)}` shows an entry with the dialogue behind it.")


def cost_in_words(estimate: Estimate, config: Config) -> str:
    sessions = counted(estimate.sessions, "session")
    if not config.engine_kind.uses_model:
        return sessions
    tokens = round(estimate.estimated_tokens, -3)
    return f"{sessions}, {counted(estimate.calls, 'call')}, about {tokens:,} input tokens"


def destination(config: Config) -> str:
    """Where the dialogue goes. Raises EngineDown if an agent's settings cannot be read."""
    if provider := engine_for(config).provider():
        return f"{provider.name}, through `{config.engine}`"
    return f"`{config.value_of(config.engine_kind.needs)}`"
