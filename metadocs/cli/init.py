import os
import shlex
from collections import Counter
from dataclasses import asdict
from pathlib import Path

import click

from metadocs import config as settings
from metadocs.base.errors import Failure, Problem, collect_failures
from metadocs.base.paths import Paths
from metadocs.cli.context import TakesProjectNames, checked_as, json_option, load
from metadocs.cli.output import complain, problem_json, remark, say, say_fields, say_json
from metadocs.cli.progress import showing_progress
from metadocs.cli.run import describe_backlog
from metadocs.cli.sessions import describe_skipped, ways_to_take_in
from metadocs.config import Config
from metadocs.config.file import stored_values
from metadocs.config.settings import ENGINES, PER_ENGINE
from metadocs.distill.report import Estimate
from metadocs.engines import engine_for, installed_engine
from metadocs.index.schema import open_index
from metadocs.index.sessions import list_sessions
from metadocs.job import run as job
from metadocs.opening import open_writer
from metadocs.projects.registry import all_projects
from metadocs.status.gather import unresolved_problem
from metadocs.store.git_repo import GitRepo
from metadocs.sync.clone_home import clone_home, require_own_home
from metadocs.sync.remote import Remote, checked_address, is_address, no_remote
from metadocs.teams.sync_all import sync_all
from metadocs.writing.create import create_repo


def _as_folder(typed: str) -> Path:
    path = os.path.expanduser(typed)
    if not path or path.startswith("~") or path != path.strip() or not path.isprintable():
        raise click.UsageError("The repo must be a path in UTF-8, with no space at either end.")
    return Path(os.path.abspath(path))


@click.command(cls=TakesProjectNames)
@click.argument("repo")
@click.option("--into", metavar="FOLDER", help="Where a URL is cloned. Default: ~/memory.")
@click.option("--mine", is_flag=True, help="The repo is yours, under another git identity.")
@click.option(
    "--projects", metavar="git|all|NAME...", multiple=True, help="What to distil. Default: git."
)
@click.option(
    "--daily-at",
    metavar="HH:MM",
    callback=checked_as("daily_at"),
    help="When the scheduled run starts.",
)
@click.option("--push", is_flag=True, default=None, help="Sync after each run, USER.md included.")
@click.option(
    "--engine", type=click.Choice(ENGINES), help="What distils. Default: claude, else codex."
)
@click.option(
    "--engine-command",
    metavar="CMD",
    callback=checked_as("engine_command"),
    help="What the command engine runs.",
)
@click.option(
    "--base-url",
    metavar="URL",
    callback=checked_as("base_url"),
    help="The server that the openai engine calls.",
)
@click.option(
    "--model",
    metavar="NAME",
    callback=checked_as("model"),
    help="The model to ask for. Default: the engine's own.",
)
@click.option(
    "--since",
    metavar="DATE",
    callback=checked_as("since"),
    help="Leave older dialogue undistilled.",
)
@json_option
def init(
    repo: str,
    into: str | None,
    mine: bool,
    projects: tuple[str, ...],
    as_json: bool,
    **options: object,
) -> None:
    """Create the memory repo, and show the backlog.

    REPO is a folder or, on a second machine, a clone or the URL of your own memory repo.
    It makes no model call and installs no schedule. Run again, it changes only what you name.

    \b
    metadocs init ~/memory
    metadocs init git@example.com:me/memory.git
    metadocs init ~/memory --projects shop billing --since 2026-11-01
    metadocs init ~/memory --base-url http://localhost:11434/v1 --model my-model
    """
    paths, before = load()
    if into and not is_address(repo):
        raise click.UsageError("--into is for a URL, and REPO is already a folder.")
    root = _as_folder(into or "~/memory" if is_address(repo) else repo)
    changes = _changes(root, projects, options, before)
    # Settings that have a repo and name no engine have been running on the default one.
    is_new = not before.repo and "engine" not in stored_values(paths.config_file)
    picked = installed_engine() if is_new and "engine" not in changes else None
    changes |= {"engine": picked} if picked else {}
    if is_address(repo):
        clone_home(checked_address(repo), root, mine)
    # Whoever sets up a clone of their own repo wants the two machines to agree.
    if (str(root) != before.repo and require_own_home(root, mine)) or is_address(repo):
        changes["push"] = True
    created = create_repo(root)
    settings.save(paths.config_file, changes)
    config = settings.load(paths.config_file)
    unsynced = _clone_teams(paths, config)
    with showing_progress() as progress:
        report = job.run(paths, config, job.Options(dry_run=True), progress)
    skipped, warnings = _survey(paths, config)
    warnings += _kept_from_another_engine(before, config, changes)
    warnings += unsynced + report.warnings + report.failures
    if created and before.repo not in ("", config.repo):
        moved = f"What was already distilled stays in {before.repo}."
        warnings.append(
            Problem("repo_changed", moved, "Only pending dialogue goes to the new repo.")
        )
    if "base_url" in changes and config.engine == "openai" and config.review != "all":
        remark("A small model invents things. With one, set `metadocs config review all`.")
    if config.push:
        remark("Pushing is on. It sends the whole repo to its remote, including USER.md.")
    complain("Warning", warnings)
    if as_json:
        backlog = report.backlog and asdict(report.backlog)
        problems = [problem_json(problem) for problem in warnings]
        say_json(
            {"repo": config.repo, "engine": config.engine, "backlog": backlog, "problems": problems}
        )
        return
    how = "cloned" if is_address(repo) else "created" if created else "already there"
    say_fields(
        [
            ("Memory repo", f"{root} ({how})"),
            ("Settings", str(paths.config_file)),
            ("Engine", _describe_engine(paths, config, picked)),
            ("Projects", ", ".join(config.projects)),
            *([("Pushing", "on, including USER.md")] if config.push else []),
            *([("Skipped", describe_skipped(skipped))] if skipped else []),
        ]
    )
    say(f"\n{describe_backlog(report.backlog, config)}" if report.backlog else "")
    say(_next_steps(config, report.backlog, skipped, warnings))


def _next_steps(
    config: Config, backlog: Estimate | None, skipped: Counter[str], warnings: list[Problem]
) -> str:
    daily = f"daily at {config.daily_at}"
    if any(problem.code == "engine_missing" for problem in warnings):
        return "Next: choose an engine, as the warning above says. Until then a run fails."
    if not backlog or backlog.sessions:
        return f"Next: `metadocs run` distils it. `metadocs enable` does so {daily}."
    why = ways_to_take_in(skipped) or ["`metadocs doctor` shows which agents' sessions were found."]
    return "\n".join([*why, f"Next: `metadocs enable` distils new sessions {daily}."])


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
        changes["engine_command"] = anchored(str(command))
        changes.setdefault("engine", "command")
    if changes.get("base_url") and changes.setdefault("engine", "openai") != "openai":
        raise click.UsageError(f"`--base-url` is for the openai engine, not {changes['engine']}.")
    if changes.get("engine") == "openai" and not changes.get("base_url", before.base_url):
        raise click.UsageError("`--engine openai` needs `--base-url URL`.")
    if changes.get("engine") == "command" and not (command or before.engine_command):
        raise click.UsageError("`--engine command` needs `--engine-command CMD`.")
    return changes


def _clone_teams(paths: Paths, config: Config) -> list[Problem]:
    """Those that the person is in on their other machines."""
    with open_writer(paths, config) as writer:
        missing = writer.memory.problems
        return sync_all(writer, with_home=False, push=False).failures if missing else []


def _has_engine(paths: Paths, config: Config) -> bool:
    return "engine" in stored_values(paths.config_file) or installed_engine() == config.engine


def _describe_engine(paths: Paths, config: Config, picked: str | None) -> str:
    if not _has_engine(paths, config):
        return "none chosen"
    facts = [config.engine + (f" at {config.base_url}" if config.engine == "openai" else "")]
    if config.model and config.engine not in ("command", "extractive"):
        facts.append(f"model {config.model}")
    why = " (found on the PATH; `--engine` chooses another)" if picked else ""
    return ", ".join(facts) + why


def _kept_from_another_engine(
    before: Config, config: Config, changes: dict[str, object]
) -> list[Problem]:
    kept = [key for key in PER_ENGINE if config.value_of(key) and key not in changes]
    moved = (before.engine, before.base_url) != (config.engine, config.base_url)
    if not (before.repo and moved and kept) or config.engine in ("command", "extractive"):
        return []
    return [
        Problem(
            "settings_kept",
            f"The engine changed, but {', '.join(f'`{key}`' for key in kept)} did not.",
            "Clear what was meant for the old one, with `metadocs config KEY ''`.",
        )
    ]


def anchored(command: str) -> str:
    """The command with its files' paths made absolute, since it runs in an empty folder."""
    words = shlex.split(command)
    relative = [
        not os.path.isabs(one) and {"/", "."} & set(one) and os.path.isfile(one) for one in words
    ]
    if not any(relative):
        return command
    return shlex.join(
        os.path.abspath(one) if is_file else one
        for one, is_file in zip(words, relative, strict=True)
    )


def _no_engine() -> Failure:
    absent = "`claude` is not" if installed_engine() else "neither `claude` nor `codex` is"
    return Failure(
        "engine_missing",
        f"No engine is chosen, and {absent} on the PATH.",
        "Run `init` again with `--engine claude` (Claude Code), `--engine codex` (Codex), "
        "`--base-url URL` (an OpenAI-compatible server such as Ollama or llama.cpp), "
        "`--engine-command CMD` (any program) or `--engine extractive` (no model).",
    )


def _survey(paths: Paths, config: Config) -> tuple[Counter[str], list[Problem]]:
    """The sessions that are skipped, by reason, and what would make a run fail or disappoint."""
    warnings: list[Problem] = []
    with collect_failures(warnings):
        if not _has_engine(paths, config):
            raise _no_engine()
        engine_for(config).locate()
    with collect_failures(warnings):
        if config.push and not Remote.of(GitRepo(config.require_repo())):
            raise no_remote(config.require_repo())
    with open_index(paths) as db:
        sessions, known = list_sessions(db, config), all_projects(db)
    for name in set(config.projects) - {"git", "all"}:
        if not any(project.is_named(name) for project in known):
            unseen = f"No session so far belongs to a project called `{name}`."
            warnings.append(
                Problem("unknown_project", unseen, "`metadocs sessions` shows the names.")
            )
    skipped = Counter(session.skipped for session in sessions if session.skipped)
    return skipped, warnings + unresolved_problem(sessions)
