import click

from metadocs.base.paths import Paths
from metadocs.cli.context import json_option
from metadocs.cli.output import finish, problems_json, say, say_json
from metadocs.install import launcher, operations
from metadocs.install.hosts import NEXT_STEPS, TITLES
from metadocs.install.installer import FileChange, InstallOutcome

# What was done, and what would be.
_VERBS = {
    "created": ("created", "would create"),
    "changed": ("changed", "would change"),
    "deleted": ("deleted", "would delete"),
    "unchanged": ("up to date:", "up to date:"),
    "skipped": ("left alone:", "would leave alone:"),
}


@click.command()
@click.option(
    "--agent",
    "agents",
    type=click.Choice(list(TITLES)),
    multiple=True,
    help="Only this agent, even if it is not found. May be repeated.",
)
@click.option(
    "--preferences/--no-preferences",
    default=None,
    help="Keep your preferences in global AGENTS.md and goose hints files that exist, or stop.",
)
@click.option("--remove", is_flag=True, help="Take out what install put in, and nothing else.")
@click.option("--dry-run", is_flag=True, help="Say what would change, and change nothing.")
@json_option
def install(
    agents: tuple[str, ...], preferences: bool | None, remove: bool, dry_run: bool, as_json: bool
) -> None:
    """Connect your coding agents to the memory.

    Adds the MCP server and the hooks to Claude Code, Codex, Copilot CLI, Cursor, Gemini CLI and
    OpenCode, where they are found. Each file is backed up, and everything else in it stays as it
    is. Run it again after an upgrade.

    \b
    metadocs install --dry-run
    metadocs install --agent claude
    """
    if remove and preferences is not None:
        raise click.UsageError(
            "--remove takes out everything. For the preferences alone, use just --no-preferences."
        )
    paths = Paths.locate()
    if remove:
        outcome = operations.remove(paths, agents, dry_run)
    else:
        outcome = operations.install(paths, agents, preferences, dry_run)
    if as_json:
        say_json(_as_json(paths, outcome, dry_run))
    elif lines := describe(paths, outcome, dry_run):
        say("\n".join(lines))
    else:
        say("There is nothing to remove." if remove else "Nothing was changed.")
    finish(outcome.failures, outcome.warnings)


def describe(paths: Paths, outcome: InstallOutcome, dry_run: bool) -> list[str]:
    lines = []
    for agent, title in TITLES.items():
        if changes := [one for one in outcome.changes if one.target.agent == agent]:
            lines += [title, *(line for one in changes for line in _lines_for(one, dry_run))]
    if outcome.launcher not in (None, "unchanged"):
        verb = _VERBS[outcome.launcher][dry_run].capitalize()
        lines.append(f"{verb} {launcher.path_in(paths)}, through which agents start metadocs.")
    return lines if dry_run else lines + next_steps(outcome)


def _lines_for(change: FileChange, dry_run: bool) -> list[str]:
    what = change.target.part.gives
    if change.removing and change.action == "changed":
        what = f"without the {what}"
    backup = [f"    backup: {change.backup}"] if change.backup else []
    return [f"  {_VERBS[change.action][dry_run]} {change.target.path} ({what})", *backup]


def next_steps(outcome: InstallOutcome) -> list[str]:
    written = [one for one in outcome.changes if one.action in ("created", "changed")]
    wired = [one.target.part_name for one in written if not one.removing]
    steps = [NEXT_STEPS[name] for name in wired if name in NEXT_STEPS]
    if written:
        steps.append("Restart any agent that is open.")
    return steps


def _as_json(paths: Paths, outcome: InstallOutcome, dry_run: bool) -> dict[str, object]:
    return {
        "dry_run": dry_run,
        "launcher": str(launcher.path_in(paths)),
        "files": files_json(outcome),
        "next_steps": [] if dry_run else next_steps(outcome),
        "problems": problems_json([*outcome.failures, *outcome.warnings]),
    }


def files_json(outcome: InstallOutcome) -> list[dict[str, object]]:
    return [
        {
            "agent": change.target.agent,
            "path": str(change.target.path),
            "part": change.target.part_name,
            "action": change.action,
            "backup": change.backup and str(change.backup),
        }
        for change in outcome.changes
    ]
