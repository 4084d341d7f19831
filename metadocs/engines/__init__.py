"""Text in, text out. Each engine is a module here, and a row in `config/engines.py`."""

from importlib import import_module

from metadocs.config import Config
from metadocs.engines.base import Engine, EngineDown, Prompt, Reply, Unanswered

__all__ = ["Engine", "EngineDown", "Prompt", "Reply", "Unanswered", "engine_for"]


def engine_for(config: Config) -> Engine:
    """The configured engine and no other: nothing ever falls back."""
    module = import_module(f"{__name__}.{config.engine}")
    engine: Engine = getattr(module, config.engine_kind.class_name)(config)
    return engine
