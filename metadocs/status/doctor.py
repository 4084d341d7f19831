"""Checking everything that a run depends on."""

import os
import shutil
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from metadocs import config as settings
from metadocs.base import git
from metadocs.base.errors import Failure, Problem, collect_failures
from metadocs.base.git.remote import Remote
from metadocs.base.paths import Paths
from metadocs.base.text import counted
from metadocs.config import Config, followed
from metadocs.distill.prompt import instructions
from metadocs.distill.protocol import ProtocolError
from metadocs.distill.trial import try_engine
from metadocs.engines import Engine, Unanswered, engine_for
from metadocs.engines.choice import require_engine
from metadocs.engines.launch import split_command
from metadocs.index.schema import open_index
from metadocs.schedule import manager, providers
from metadocs.status.gather import gather, is_warning
from metadocs.status.sources import describe_sources
from metadocs.store.git_repo import GitRepo
from metadocs.store.repo import Repo
from metadocs.sync.addresses import no_remote
from metadocs.writing.review import ReviewQueue


@dataclass
class Check:
    name: str
    detail: str = ""
    problems: list[Problem] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        return all(map(is_warning, self.problems))


def examine(paths: Paths, with_call: bool) -> list[Check]:
    checks = [
        _check("git", git.Repository(Path("/")).version),
        _check("config", lambda: _config(paths)),
    ]
    if not all(check.ok for check in checks):
        return checks
    config = settings.load(paths.config_file)
    engine = engine_for(config)
    checks += [
        _check("repo", lambda: _repo(config)),
        _check("rules", lambda: _rules(paths, config)),
        _check("databases", lambda: _databases(paths)),
        *_sources(paths, config),
        _check("engine", lambda: _engine(paths, engine, config)),
    ]
    if with_call and checks[-1].ok:
        checks.append(_check("call", lambda: _call(paths, engine, config)))
    checks.append(_check("schedule", lambda: _schedule(paths, config)))
    named = {problem.code for check in checks for problem in check.problems}
    rest = [problem for problem in gather(paths, config).problems if problem.code not in named]
    return [*checks, Check("status", "" if rest else "no other problems", rest)]


def _check(name: str, look: Callable[[], str]) -> Check:
    check = Check(name)
    with collect_failures(check.problems):
        check.detail = look()
    return check


def _config(paths: Paths) -> str:
    settings.load(paths.config_file)
    return str(paths.config_file)


def _repo(config: Config) -> str:
    repo = Repo(config.require_repo())
    repo.require_writable()
    git_repo = GitRepo(repo.root)
    git_repo.require_settled()
    remote = Remote.of(git_repo)
    if config.push and not remote:
        raise no_remote(repo.root)
    pushing = f", syncing with {remote.address}" if config.push and remote else ""
    return f"{repo.root}, {counted(len(repo.all_entries()), 'entry', 'entries')}{pushing}"


def _rules(paths: Paths, config: Config) -> str:
    count = sum(len(config.value_of(key)) for key in followed.RULE_KINDS)
    received = {one.id for one in followed.read(paths.config_file).received}
    detail = f"{count or 'none'} for exclusions and secrets"
    if received:
        detail += f", {len(received)} from your other machines"
    if absent := [one for one in config.excluded_folders if not os.path.isdir(one)]:
        detail += f". Not a folder here: {', '.join(absent)}"
    return detail


def _databases(paths: Paths) -> str:
    with open_index(paths) as index, ReviewQueue(paths) as queue:
        index.check_integrity()
        queue.check_integrity()
    return f"{paths.data_dir}, intact"


def _sources(paths: Paths, config: Config) -> list[Check]:
    failed = Check("sources")
    with collect_failures(failed.problems):
        return [
            Check(f"source {agent}", one) for agent, one in describe_sources(paths, config).items()
        ]
    return [failed]


def _engine(paths: Paths, engine: Engine, config: Config) -> str:
    require_engine(paths, config)
    providers.require_recorded(paths, config, engine)
    detail = engine.examine()
    # Raises if the context window is too small.
    engine.room(instructions(config.topics))
    return f"{config.engine}: {detail}"


def _call(paths: Paths, engine: Engine, config: Config) -> str:
    try:
        with open_index(paths) as db:
            usage = try_engine(db, engine, config)
    except (ProtocolError, Unanswered) as error:
        engine.room(instructions(config.topics))
        broke = "the reply broke the protocol: " if isinstance(error, ProtocolError) else ""
        raise Failure(
            "engine_failing",
            f"The engine can be reached, but {broke}{error}.",
            "Choose a more capable model with `metadocs config model NAME`.",
        ) from None
    return (
        f"answered in the protocol, {usage.input_tokens:,} tokens in, {usage.output_tokens:,} out"
    )


def _schedule(paths: Paths, config: Config) -> str:
    schedule = manager.installed(paths)
    if schedule is None:
        return "off (`metadocs enable` turns it on)"
    programs = ["git"]
    if config.engine_kind.is_agent:
        programs.append(config.engine)
    for key in ("engine_command", "api_key_command"):
        if key in config.engine_kind.settings:
            programs += split_command(config.value_of(key))[:1]
    for program in programs:
        if not shutil.which(program, path=schedule.path):
            raise Failure(
                "schedule_path",
                f"`{program}` is not on the PATH that was frozen for scheduled runs.",
                "Run `metadocs enable` again, from a shell that finds it.",
            )
    provider = providers.of_each_agent(config).get(config.engine)
    if provider and not provider.is_default and config.engine not in schedule.providers:
        raise Failure(
            "schedule_provider",
            f"The schedule has no record of your provider ({provider.name}), so its runs may "
            "use another.",
            "Run `metadocs enable` again.",
        )
    return f"{schedule.scheduler}, daily at {schedule.daily_at}"
