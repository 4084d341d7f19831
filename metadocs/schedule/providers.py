"""The provider that `enable` found is the only one that a run may use."""

from contextlib import suppress
from dataclasses import replace

from metadocs.base.paths import Paths
from metadocs.config import Config
from metadocs.config.engines import ENGINES
from metadocs.engines import Engine, EngineDown, engine_for
from metadocs.engines.base import Provider
from metadocs.schedule import manager


def of_each_agent(config: Config) -> dict[str, Provider]:
    """Not only of the chosen engine, since another may be chosen while the schedule stays."""
    found = {}
    for name in (name for name, kind in ENGINES.items() if kind.is_agent):
        # An agent whose settings cannot be read makes no call either.
        with suppress(EngineDown, OSError):
            if provider := engine_for(replace(config, engine=name)).provider():
                found[name] = provider
    return found


def require_recorded(paths: Paths, config: Config, engine: Engine) -> None:
    if not config.engine_kind.is_agent:
        return
    schedule = manager.installed(paths)
    recorded = schedule.providers.get(config.engine) if schedule else None
    if recorded and (provider := engine.provider()) and provider.name != recorded:
        raise EngineDown(
            "engine_other_provider",
            f"Nothing was sent: `{config.engine}` would now use another provider "
            f"({provider.name}) than when you ran `metadocs enable` ({recorded}).",
            "From a shell with the provider that you mean, run `metadocs enable` again, and "
            "`metadocs install` if hooks start runs. Scheduled runs get a secret only by "
            "`api_key_command`, or from the agent's own settings.",
        )
