import os
import shlex
from dataclasses import asdict
from pathlib import Path

import click

from metadocs import config as settings
from metadocs.cli.asking import has_terminal, stop_unless_agreed
from metadocs.cli.backup import from_option, restore_from
from metadocs.cli.context import TakesProjectNames, json_option, load, setting_option
from metadocs.cli.output import complain, problems_json, remark, say, say_fields, say_json
from metadocs.cli.progress import showing_progress
from metadocs.cli.run import describe_backlog
from metadocs.cli.sessions import why_none_is_pending
from metadocs.config import Config
from metadocs.config.engines import ENGINES, OPTION_FOR
from metadocs.job.init import USUAL_REPO, SetUp, set_up
from metadocs.status.log_wording import describe_skipped
from metadocs.sync.addresses import is_address
from metadocs.writing.create import holds_other_files

PUSHING_IS_ON = "Pushing is on. It sends the whole repo to its remote, including USER.md."


def _as_folder(typed: str) -> Path:
    path = os.path.expanduser(typed)
    if not path or path.startswith("~") or path != path.strip() or not path.isprintable():
        raise click.UsageError("The repo must be a path in UTF-8, with no space at either end.")
    return Path(os.path.abspath(path))


@click.command(cls=TakesProjectNames)
@click.argument("repo", required=False)
@click.option("--into", metavar="FOLDER", help="Where a URL is cloned. Default: ~/memory.")
@from_option
@click.option("--mine", is_flag=True, help="The repo is yours, under another git identity.")
@click.option(
    "--projects", metavar="git|all|NAME...", multiple=True, help="What to distil. Default: git."
)
@setting_option("--daily-at", "daily_at", "HH:MM", help="When the scheduled run starts.")
@click.option("--push", is_flag=True, default=None, help="Sync after each run, USER.md included.")
@click.option(
    "--engine", type=click.Choice(ENGINES), help="What distils. Default: claude, else codex."
)
@setting_option("--engine-command", "engine_command", "CMD", help="What the command engine runs.")
@setting_option("--base-url", "base_url", "URL", help="The server that the openai engine calls.")
@setting_option("--model", "model", "NAME", help="The model to ask for. Default: the engine's own.")
@setting_option("--since", "since", "DATE", help="Leave older dialogue undistilled.")
@click.option("--no-input", is_flag=True, help="Ask nothing, even in a terminal.")
@json_option
def init(
    repo: str | None,
    into: str | None,
    archive: Path | None,
    mine: bool,
    projects: tuple[str, ...],
    no_input: bool,
    as_json: bool,
    **options: object,
) -> None:
    """Create the memory repo, and show the backlog.

    REPO is a folder or, on a second machine, a clone or the URL of your own memory repo.
    In a terminal it then offers to distil your recent sessions, schedule the job and connect
    your agents, and does none of that unasked. Run again, it changes only what you name.

    \b
    metadocs init ~/memory
    metadocs init git@example.com:me/memory.git
    metadocs init ~/memory --projects shop billing --since 2026-11-01
    metadocs init ~/memory --base-url http://localhost:11434/v1 --model my-model
    """
    paths, before = load()
    is_guided = has_terminal() and not (no_input or as_json)
    if repo is None:
        repo = _ask_for_repo(before, is_guided)
    address = repo if is_address(repo) else None
    if into and not address:
        raise click.UsageError("--into is for a URL, and REPO is already a folder.")
    root = _as_folder(into or USUAL_REPO if address else repo)
    changes = _changes(root, projects, options, before)
    if archive:
        restore_from(archive, root, address, changes)
    elif is_guided and not address and (in_use := holds_other_files(root)):
        complain("Warning", [in_use])
        stop_unless_agreed("Keep the memory there all the same?")
    with showing_progress() as progress:
        done = set_up(paths, changes, address, mine, progress)
    config = done.config
    has_server = "base_url" in changes and "base_url" in config.engine_kind.settings
    if has_server and config.review != "all":
        remark("A small model invents things. With one, set `metadocs config review all`.")
    if config.push:
        remark(PUSHING_IS_ON)
    # The guided start has told of the one, and tells of the other in its place.
    told = ("folder_in_use", "engine_missing") if is_guided else ()
    complain("Warning", [one for one in done.warnings if one.code not in told])
    if as_json:
        backlog = done.backlog and asdict(done.backlog)
        problems = problems_json(done.warnings)
        say_json(
            {"repo": config.repo, "engine": config.engine, "backlog": backlog, "problems": problems}
        )
        return
    how = "cloned" if address else "created" if done.created else "already there"
    how = "restored" if archive else how
    chosen = ", ".join(config.projects)
    fields = [
        ("Memory repo", f"{root} ({how})"),
        ("Settings", str(paths.config_file)),
        ("Engine", _describe_engine(config, done.picked) if done.has_engine else "none chosen"),
        ("Projects", "every git checkout" if is_guided and chosen == "git" else chosen),
        ("Pushing", "on, including USER.md" if config.push else ""),
        ("Skipped", describe_skipped(done.skipped)),
    ]
    say_fields((name, value) for name, value in fields if value)
    if is_guided:
        from metadocs.cli.guided_start import guide

        guide(paths, done)
    say(f"\n{describe_backlog(done.backlog, config)}" if done.backlog else "")
    say(_next_steps(done))


def _ask_for_repo(before: Config, is_guided: bool) -> str:
    if not is_guided:
        context = click.get_current_context()
        raise click.MissingParameter(ctx=context, param_hint="'REPO'", param_type="argument")
    question = "A folder for the memory, or the URL of yours from another machine"
    return before.repo or str(click.prompt(question, USUAL_REPO)).strip()


def _next_steps(done: SetUp) -> str:
    daily = f"daily at {done.config.daily_at}"
    if done.engine_problems:
        return "Next: choose an engine, as the warning above says. Until then a run fails."
    if not done.backlog or done.backlog.sessions:
        return f"Next: `metadocs run` distils it. `metadocs enable` does so {daily}."
    why = why_none_is_pending(done.skipped)
    return f"{why}\nNext: `metadocs enable` distils new sessions {daily}."


def _changes(
    repo: Path, projects: tuple[str, ...], options: dict[str, object], before: Config
) -> dict[str, object]:
    changes = {"repo": str(repo)} | {key: one for key, one in options.items() if one is not None}
    if projects:
        try:
            changes["projects"] = settings.parse_setting("projects", " ".join(projects))
        except ValueError as expected:
            raise click.BadParameter(f"it must be {expected}.", param_hint="--projects") from None
    if command := changes.get("engine_command"):
        changes["engine_command"] = _anchored(str(command))
    _settle_engine(changes, before)
    return changes


def _settle_engine(changes: dict[str, object], before: Config) -> None:
    """An option that only one engine needs chooses that engine."""
    needed_by = {kind.needs: name for name, kind in reversed(ENGINES.items())}
    for key in filter(changes.get, OPTION_FOR):
        changes.setdefault("engine", needed_by[key])
    if not (engine := str(changes.get("engine", ""))):
        return
    kind = ENGINES[engine]
    if changes.get("base_url") and "base_url" not in kind.settings:
        meant = needed_by["base_url"]
        raise click.UsageError(f"`--base-url` is for the {meant} engine, not {engine}.")
    if kind.needs and not changes.get(kind.needs, before.value_of(kind.needs)):
        raise click.UsageError(f"`--engine {engine}` needs `{OPTION_FOR[kind.needs]}`.")


def _describe_engine(config: Config, picked: bool) -> str:
    text = config.engine
    if "base_url" in config.engine_kind.settings:
        text += f" at {config.base_url}"
    if config.model and "model" in config.engine_kind.settings:
        text += f", model {config.model}"
    if picked:
        text += " (found on the PATH; `--engine` chooses another)"
    return text


def _anchored(command: str) -> str:
    """The command with its files' paths made absolute, since it runs in an empty folder."""
    words = shlex.split(command)
    anchored = [os.path.abspath(one) if _is_relative_file(one) else one for one in words]
    return command if anchored == words else shlex.join(anchored)


def _is_relative_file(word: str) -> bool:
    return not os.path.isabs(word) and ("/" in word or "." in word) and os.path.isfile(word)
