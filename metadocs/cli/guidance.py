"""What to say after a wrong turn on the command line."""

from collections.abc import Iterable

import click

from metadocs.base.spelling import closest

# What other tools call the same thing.
_KNOWN_ELSEWHERE = {
    "list": ("ls", "entries"),
    "forget": ("rm", "remove", "delete"),
    "remember": ("add", "new", "note"),
    "search": ("find", "grep", "query", "recall"),
    "show": ("cat", "get", "read", "view"),
    "run": ("distil", "distill", "update"),
    "sync": ("push", "pull", "fetch"),
    "init": ("setup", "clone"),
    "config": ("set", "settings"),
    "enable": ("schedule",),
    "restore": ("undo",),
    "log": ("history",),
    "ui": ("open", "web"),
    "serve": ("mcp",),
    "backup": ("archive", "save", "dump"),
    "--version": ("version",),
}


def unknown_command(typed: str, names: Iterable[str]) -> str:
    others = {word: name for name, words in _KNOWN_ELSEWHERE.items() for word in words}
    meant = others.get(typed.lower()) or closest(typed, names)
    return f"No such command {typed!r}." + (f" Did you mean `metadocs {meant}`?" if meant else "")


def examples_of(command: click.Command) -> list[str]:
    """The lines of its help that follow click's mark for text that is not wrapped."""
    return [line.strip() for line in (command.help or "").partition("\b")[2].strip().splitlines()]


def with_examples(error: click.UsageError) -> str:
    """Too few or too many arguments are best explained by an example."""
    message = error.format_message()
    miscounted = isinstance(error, click.MissingParameter) or "extra argument" in message
    if not (miscounted and error.ctx and (examples := examples_of(error.ctx.command))):
        return message
    shown = "\n  ".join(examples)
    return f"{message}\n\nFor example:\n  {shown}"
