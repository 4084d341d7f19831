"""The mark on an engine's environment. An agent that we started passes it on to its hooks."""

import os

IN_ENGINE_CALL = "METADOCS_ENGINE_CALL"


def is_inside_an_engine_call() -> bool:
    return bool(os.environ.get(IN_ENGINE_CALL))
