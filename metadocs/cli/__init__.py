"""Parse, call, print. Each command is a module that is loaded only when it is used."""

import os
import sys
from importlib import import_module
from typing import Any

import click

from metadocs import __version__
from metadocs.base.errors import WrongUse
from metadocs.cli.guidance import unknown_command, with_examples
from metadocs.cli.output import complain, redact

# By section of the help: each command's module, which holds a function of the command's name.
_SECTIONS = {
    "Set up": {
        "demo": "demo",
        "init": "init",
        "config": "config",
        "enable": "schedule",
        "disable": "schedule",
        "install": "install",
        "doctor": "doctor",
        "backup": "backup",
        "uninstall": "uninstall",
    },
    "Distil": {
        "run": "run",
        "status": "status",
        "index": "sessions",
        "sessions": "sessions",
        "scan": "scan",
    },
    "Read": {
        **dict.fromkeys(("list", "show"), "entries"),
        **dict.fromkeys(("search", "brief", "verify"), "recall"),
        **dict.fromkeys(("digest", "log"), "history"),
        "stats": "stats",
        "ui": "ui",
    },
    "Curate": {
        "remember": "remember",
        "tidy": "tidy",
        **dict.fromkeys(("edit", "pin", "unpin", "forget", "restore"), "curate"),
        **dict.fromkeys(("move", "merge"), "arrange"),
        "projects": "projects",
        "confirm": "confirm",
        **dict.fromkeys(("review", "approve", "reject"), "review"),
        **dict.fromkeys(("pause", "resume"), "curate"),
    },
    "Share": {
        **{name: name for name in ("sync", "share", "join", "leave", "promote")},
        "export": "exporting",
        "import": "importing",
    },
    "For agents": {"serve": "serve", "hook": "hook"},
}
_MODULES = {name: module for section in _SECTIONS.values() for name, module in section.items()}


class _LazyGroup(click.Group):
    def main(self, *args: Any, **kwargs: Any) -> Any:
        try:
            return super().main(*args, **kwargs)
        except Exception as error:
            from metadocs.diagnostics.failures import report

            complain("Error", [report(error, "A command", is_watched=True)])
            sys.exit(1)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        members = vars(import_module(f"metadocs.cli.{_MODULES[cmd_name]}")).values()
        command = next(
            one for one in members if isinstance(one, click.Command) and one.name == cmd_name
        )
        if "_METADOCS_COMPLETE" in os.environ:
            from metadocs.cli.completion import complete_values

            complete_values(command)
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if not ctx.resilient_parsing:
            if args[0] == "help":
                args = [*args[1:2], "--help"]
            if args[0] not in _MODULES and not args[0].startswith("-"):
                ctx.fail(unknown_command(args[0], _MODULES))
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except click.UsageError as error:
            message, used = with_examples(error), error.ctx
        except WrongUse as wrong:
            name = str(ctx.invoked_subcommand)
            message = str(wrong)
            used = click.Context(self.get_command(ctx, name) or self, ctx, name)
        # It may repeat what was typed.
        raise click.UsageError(redact(message), used)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, names in _SECTIONS.items():
            commands = filter(None, (self.get_command(ctx, name) for name in names))
            with formatter.section(title):
                formatter.write_dl(
                    [(f"{one.name:8}", one.get_short_help_str(68)) for one in commands]
                )
        formatter.write_paragraph()
        formatter.write_text("`metadocs COMMAND --help` gives its options, with examples.")


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="metadocs")
def cli() -> None:
    """Keep what you and your coding agents work out, as markdown in a git repo.

    \b
    metadocs demo               see it work, with no model and no account
    metadocs init ~/memory      make the repo
    metadocs run                distil your sessions, as `enable` then does daily
    metadocs install            give the memory to your agents
    metadocs search "timeout"   look something up
    metadocs ui                 review it in the browser
    """
