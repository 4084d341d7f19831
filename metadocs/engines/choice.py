"""Whether there is an engine to call. `init`, `status` and `doctor` all ask here."""

import shlex
import shutil

from metadocs.base.paths import Paths
from metadocs.config import Config
from metadocs.config.engines import ENGINES, OPTION_FOR, alternatives
from metadocs.config.file import stored_values
from metadocs.engines import EngineDown, engine_for


def installed_engine() -> str | None:
    """The engine for a new set-up: the first agent whose program is on the PATH."""
    agents = (name for name, kind in ENGINES.items() if kind.is_agent)
    return next(filter(shutil.which, agents), None)


def is_named(paths: Paths) -> bool:
    return "engine" in stored_values(paths.config_file)


def is_chosen(paths: Paths, config: Config) -> bool:
    """The default counts only if it is installed."""
    return config.engine != Config.engine or is_named(paths) or bool(shutil.which(config.engine))


def require_engine(paths: Paths, config: Config) -> None:
    """Runs nothing. Raises EngineDown if none is chosen, or the chosen one is missing."""
    if not is_chosen(paths, config):
        raise _none_chosen(config)
    engine_for(config).locate()


def _none_chosen(config: Config) -> EngineDown:
    absent = "`claude` is not" if installed_engine() else "neither `claude` nor `codex` is"
    ways = (
        f"`{OPTION_FOR.get(kind.needs, f'--engine {name}')}` ({kind.summary})"
        for name, kind in ENGINES.items()
    )
    repo = shlex.quote(config.repo) if config.repo else "~/memory"
    return EngineDown(
        "engine_missing",
        f"No engine is chosen, and {absent} on the PATH.",
        f"Run `metadocs init {repo}` with {alternatives(ways)}.",
    )
