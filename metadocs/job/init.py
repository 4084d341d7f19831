"""Setting up: the memory repo, the settings, and a first look at what there is to distil."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from metadocs import config as settings
from metadocs.base.errors import Failure, Problem, collect_failures
from metadocs.base.git.remote import Remote
from metadocs.base.paths import Paths
from metadocs.config import Config
from metadocs.config.engines import PER_ENGINE
from metadocs.distill.report import Estimate, Progress
from metadocs.engines import choice
from metadocs.entries.project import unknown_project
from metadocs.index import ledger
from metadocs.index.schema import open_index
from metadocs.index.sessions import list_sessions, skipped_by_reason, unresolved_problem
from metadocs.job.distilling import Options
from metadocs.job.run import run
from metadocs.opening import open_writer
from metadocs.projects.registry import all_projects
from metadocs.store.git_repo import GitRepo
from metadocs.sync.addresses import checked_address, no_remote
from metadocs.sync.clone_home import clone_home, require_own_home
from metadocs.teams.sync_all import sync_all
from metadocs.writing import rules
from metadocs.writing.create import create_repo, holds_other_files, refuse_unsuitable

USUAL_REPO = "~/memory"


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

    @property
    def engine_problems(self) -> list[Problem]:
        return [problem for problem in self.warnings if problem.code == "engine_missing"]


def set_up(
    paths: Paths, changes: dict[str, object], address: str | None, mine: bool, progress: Progress
) -> SetUp:
    """`changes` are settings, `repo` among them. A repo at `address` is cloned to that folder."""
    before, root = settings.load(paths.config_file), Path(str(changes["repo"]))
    is_named = "engine" in changes or choice.is_named(paths)
    # Settings that have a repo and name no engine have been running on the default one.
    picked = None if is_named or before.repo else choice.installed_engine()
    if picked:
        changes = changes | {"engine": picked}
    if address:
        clone_home(checked_address(address), root, mine)
    # Whoever sets up a clone of their own repo wants the two machines to agree.
    if (str(root) != before.repo and require_own_home(root, mine)) or address:
        changes = changes | {"push": True}
    in_use = holds_other_files(root)
    created = create_repo(root)
    settings.save(paths.config_file, changes)
    config = settings.load(paths.config_file)
    unsynced = _clone_teams(paths, config)
    with collect_failures(unsynced):
        config, about_rules = rules.receive(paths, config)
        unsynced += about_rules
    report = run(paths, config, Options(dry_run=True), progress)
    has_engine = choice.is_chosen(paths, config)
    skipped, warnings = _survey(paths, config)
    warnings += [in_use] if in_use else []
    warnings += _kept_from_another_engine(before, config, changes)
    warnings += unsynced + report.warnings + report.failures
    if created and before.repo not in ("", config.repo) and Path(before.repo).exists():
        moved = f"What was already distilled stays in {before.repo}."
        remedy = "Only pending dialogue goes to the new repo."
        warnings.append(Problem("repo_changed", moved, remedy))
    return SetUp(config, created, has_engine, bool(picked), report.backlog, skipped, warnings)


def set_up_unasked(paths: Paths, progress: Progress) -> SetUp:
    """In the usual place, for a command that needs a repo and was given none."""
    root = Path(USUAL_REPO).expanduser()
    try:
        refuse_unsuitable(root)
        require_own_home(root, is_mine=False)
        problem = holds_other_files(root)
    except Failure as failure:
        problem = failure.problem
    if problem:
        raise Failure(
            "not_initialised",
            f"You need a memory repo of your own first, but {problem.message}",
            "Run `metadocs init FOLDER`, then this command again.",
        )
    return set_up(paths, {"repo": str(root)}, None, False, progress)


def is_unused(paths: Paths) -> bool:
    """Nothing has been run, scheduled or connected on this machine."""
    with open_index(paths) as db:
        has_run = bool(ledger.recent_runs(db))
    return not (has_run or paths.schedule_file.exists() or paths.install_file.exists())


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


def _survey(paths: Paths, config: Config) -> tuple[Counter[str], list[Problem]]:
    """The sessions that are skipped, by reason, and what would make a run fail or disappoint."""
    warnings: list[Problem] = []
    with collect_failures(warnings):
        choice.require_engine(paths, config)
    with collect_failures(warnings):
        if config.push and not Remote.of(GitRepo(config.require_repo())):
            raise no_remote(config.require_repo())
    with open_index(paths) as db:
        sessions, known = list_sessions(db, config), all_projects(db)
    for name in set(config.projects) - {"git", "all"}:
        if not any(project.is_or_was_named(name) for project in known):
            warnings.append(unknown_project(name, [one.label for one in known]).problem)
    return skipped_by_reason(sessions), warnings + unresolved_problem(sessions)
