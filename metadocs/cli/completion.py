"""Values that the shell can complete. A memory that cannot be read offers none."""

from collections.abc import Callable, Iterable
from functools import partial

import click
from click.shell_completion import CompletionItem

from metadocs.base.errors import Failure
from metadocs.base.text import one_line, visible
from metadocs.cli.context import load
from metadocs.cli.output import redact
from metadocs.config import SETTINGS
from metadocs.entries.ids import short_id
from metadocs.opening import open_writer
from metadocs.store.memory import Memory
from metadocs.writing import approval

# Each value, and what the shell may show beside it.
Choices = Iterable[tuple[str, str]]


def complete_values(command: click.Command) -> None:
    for subcommand in getattr(command, "commands", {}).values():
        complete_values(subcommand)
    for parameter in command.params:
        if choices := _BY_PARAMETER.get(str(parameter.name)):
            parameter.shell_complete = partial(_complete, choices)  # type: ignore[method-assign]


def _complete(
    choices: Callable[[], Choices], ctx: click.Context, incomplete: str
) -> list[CompletionItem]:
    try:
        found = [one for one in choices() if one[0].lower().startswith(incomplete.lower())]
    except (Failure, OSError):
        return []
    return [
        CompletionItem(redact(value), help=one_line(visible(redact(about))))
        for value, about in found
    ]


def entry_ids() -> Choices:
    return [(short_id(entry.id), entry.title) for _, entry in Memory(*load()).all_entries()]


def held_ids() -> Choices:
    with open_writer(*load()) as writer:
        return [(short_id(held.id), held.entry.title) for held in approval.waiting(writer)]


def projects() -> Choices:
    return [(project.label, "") for project in Memory(*load()).projects()]


def setting_keys() -> Choices:
    return [(key, setting.meaning) for key, setting in SETTINGS.items()]


# By the parameter's name, in whichever command it is.
_BY_PARAMETER = {
    **dict.fromkeys(("entry_id", "entry_ids", "into_id"), entry_ids),
    **dict.fromkeys(("project", "projects", "into_project"), projects),
    "held_ids": held_ids,
    "key": setting_keys,
}
