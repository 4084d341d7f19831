"""Setting up: the memory repo, the settings, and a first look at what there is to distil."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from metadocs import config as settings
from metadocs.base.errors import Failure, Problem, collect_failures
from metadocs.base.paths import Paths
from metadocs.config import Config
from metadocs.config.engines import ENGINES, PER_ENGINE, alternatives
from metadocs.config.file import stored_values
from metadocs.distill.report import Estimate, Progress
from metadocs.engines import engine_for, installed_engine
from metadocs.entries.project import unknown_project
from metadocs.index.schema import open_index
from metadocs.index.sessions import list_sessions, skipped_by_reason, unresolved_problem
from metadocs.job.distilling import Options
from metadocs.job.run import run
from metadocs.opening import open_writer
from metadocs.projects.registry import all_projects
from metadocs.store.git_repo import GitRepo
from metadocs.sync.clone_home import clone_home, require_own_home
from metadocs.sync.remote import Remote, checked_address, no_remote
from metadocs.teams.sync_all import sync_all
from metadocs.writing import rules
from metadocs.writing.create import create_repo

# By the setting that an engine needs: the option of `init` that gives it.
OPTION_FOR = {"engine_command": "--engine-command CMD", "base_url": "--base-url URL"}


@dataclass(frozen=True)
class SetUp:
    config: Config
    created: bool
    has_engine: bool
    # The engine was found on the PATH, and not named.
    picked: bool
    backlog: Estimate | None
    skipped: Counter[str]
    # What would make a run fail or disappoint.
    warnings: list[Problem]


def set_up(
    paths: Paths, changes: dict[str, object], address: str | None, mine: bool, progress: Progress
) -> SetUp:
    """`changes` are settings, `repo` among them. A repo at `address` is cloned to that folder."""
    before, root = settings.load(paths.config_file), Path(str(changes["repo"]))
    is_chosen = "engine" in changes or "engine" in stored_values(paths.config_file)
    # Settings that have a repo and name no engine have been running on the default one.
    picked = None if is_chosen or before.repo else installed_engine()
    if picked:
        changes = changes | {"engine": picked}
    if address:
        clone_home(checked_address(address), root, mine)
    # Whoever sets up a clone of their own repo wants the two machines to agree.
    if (str(root) != before.repo and require_own_home(root, mine)) or address:
        changes = changes | {"push": True}
    created = create_repo(root)
    settings.save(paths.config_file, changes)
    config = settings.load(paths.config_file)
    unsynced = _clone_teams(paths, config)
    with collect_failures(unsynced):
        config, about_rules = rules.receive(paths, config)
        unsynced += about_rules
    report = run(paths, config, Options(dry_run=True), progress)
    has_engine = is_chosen or installed_engine() == config.engine
    skipped, warnings = _survey(paths, config, has_engine)
    warnings += _kept_from_another_engine(before, config, changes)
    warnings += unsynced + report.warnings + report.failures
    if created and before.repo not in ("", config.repo) and Path(before.repo).exists():
        moved = f"What was already distilled stays in {before.repo}."
        remedy = "Only pending dialogue goes to the new repo."
        warnings.append(Problem("repo_changed", moved, remedy))
    return SetUp(config, created, has_engine, bool(picked), report.backlog, skipped, warnings)


def _clone_teams(paths: Paths, config: Config) -> list[Problem]:
    """Those that the person is in on their other machines."""
    with open_writer(paths, config) as writer:
        missing = writer.memory.problems
        return sync_all(writer, with_home=False, push=False).failures if missing else []


def _kept_from_another_engine(
    before: Config, config: Config, changes: dict[str, object]
) -> list[Problem]:
    heeded = config.engine_kind.settings
    kept = [
        key for key in PER_ENGINE if key in heeded and config.value_of(key) and key not in changes
    ]
    moved = (before.engine, before.base_url) != (config.engine, config.base_url)
    if not (before.repo and moved and kept):
        return []
    return [
        Problem(
            "settings_kept",
            f"The engine changed, but {', '.join(f'`{key}`' for key in kept)} did not.",
            "Clear what was meant for the old one, with `metadocs config KEY ''`.",
        )
    ]


def _no_engine() -> Failure:
    absent = "`claude` is not" if installed_engine() else "neither `claude` nor `codex` is"
    ways = (
        f"`{OPTION_FOR.get(kind.needs, f'--engine {name}')}` ({kind.summary})"
        for name, kind in ENGINES.items()
    )
    return Failure(
        "engine_missing",
        f"No engine is chosen, and {absent} on the PATH.",
        f"Run `init` again with {alternatives(ways)}.",
    )


def _survey(paths: Paths, config: Config, has_engine: bool) -> tuple[Counter[str], list[Problem]]:
    """The sessions that are skipped, by reason, and what would make a run fail or disappoint."""
    warnings: list[Problem] = []
    with collect_failures(warnings):
        if not has_engine:
            raise _no_engine()
        engine_for(config).locate()
    with collect_failures(warnings):
        if config.push and not Remote.of(GitRepo(config.require_repo())):
            raise no_remote(config.require_repo())
    with open_index(paths) as db:
        sessions, known = list_sessions(db, config), all_projects(db)
    for name in set(config.projects) - {"git", "all"}:
        if not any(project.is_named(name) for project in known):
            warnings.append(unknown_project(name, [one.label for one in known]).problem)
    return skipped_by_reason(sessions), warnings + unresolved_problem(sessions)
