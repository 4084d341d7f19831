"""Text in, text out. Each engine is a module here, and a row in `config/engines.py`."""

import shutil
from importlib import import_module

from metadocs.config import Config
from metadocs.config.engines import ENGINES
from metadocs.engines.base import Engine, EngineDown, Prompt, Reply, Unanswered

__all__ = [
    "Engine",
    "EngineDown",
    "Prompt",
    "Reply",
    "Unanswered",
    "engine_for",
    "installed_engine",
]


def engine_for(config: Config) -> Engine:
    """The configured engine and no other: nothing ever falls back."""
    module = import_module(f"{__name__}.{config.engine}")
    engine: Engine = getattr(module, config.engine_kind.class_name)(config)
    return engine


def installed_engine() -> str | None:
    """The engine for a new set-up: the first agent whose program is on the PATH."""
    agents = (name for name, kind in ENGINES.items() if kind.is_agent)
    return next(filter(shutil.which, agents), None)
