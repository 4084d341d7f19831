"""What a server says about itself: its model, its context window, and whether it is llama.cpp."""

from contextlib import suppress
from dataclasses import dataclass

from metadocs.base.loose_json import count_at, objects_at
from metadocs.base.text import shorten, visible
from metadocs.engines.base import EngineDown, Unanswered
from metadocs.engines.openai import outcome
from metadocs.engines.openai.transport import Deadline, Transport

_WINDOW_KEYS = ("max_model_len", "context_length", "context_window")


@dataclass(frozen=True)
class ServerFacts:
    model: str
    # 0 if the server does not say.
    window: int = 0
    is_llama: bool = False
    takes_grammar: bool = False
    # Why its list of models could not be read. A call may work all the same.
    doubt: Exception | None = None


def describe(transport: Transport, base_url: str, model: str, deadline: Deadline) -> ServerFacts:
    try:
        response = transport.send(f"{base_url}/models", deadline)
    except Unanswered:
        return ServerFacts(model or _only_model([], base_url))
    listed = objects_at(response.body, "data") if response.status == 200 else []
    if not listed and not (isinstance(response.body, dict) and "data" in response.body):
        doubt = outcome.failure(response, f"{base_url}/models")
        if not model and isinstance(doubt, EngineDown):
            raise doubt
        return ServerFacts(model or _only_model([], base_url), doubt=doubt)
    model = model or _only_model([str(one.get("id", "")) for one in listed], base_url)
    entry = next((one for one in listed if one.get("id") == model), {})
    # A llama-server with one model answers to any name.
    if len(listed) == 1 and listed[0].get("owned_by") == "llamacpp":
        entry = listed[0]
    if entry.get("owned_by") != "llamacpp":
        stated = (count_at(entry, key) for key in _WINDOW_KEYS)
        return ServerFacts(model, next(filter(None, stated), 0))
    window = count_at(entry, "meta", "n_ctx")
    if not window:
        with suppress(Unanswered):
            props = transport.send(f"{base_url.removesuffix('/v1')}/props", deadline).body
            window = count_at(props, "default_generation_settings", "n_ctx")
    return ServerFacts(model, window, is_llama=True, takes_grammar=True)


def _only_model(names: list[str], base_url: str) -> str:
    if len(names) == 1:
        return names[0]
    offered = shorten(visible(", ".join(names)), 300) or "none"
    raise EngineDown(
        "engine_bad_model",
        f"No model is chosen, and {base_url} does not have exactly one. It lists: {offered}.",
        "Choose one with `metadocs config model NAME`.",
    )
