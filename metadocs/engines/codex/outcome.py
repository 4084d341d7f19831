"""What a finished `codex exec --json` call means. Its failures come as prose, with no code."""

import re
from collections.abc import Sequence

from metadocs.base.loose_json import count_at, loaded, object_at, objects_at
from metadocs.base.processes import Finished
from metadocs.base.text import one_line, shorten
from metadocs.base.usage import Usage
from metadocs.engines.base import (
    LATER,
    EngineDown,
    Reply,
    bad_model,
    cut_short,
    empty_reply,
    logged_out,
    refused,
    too_long,
)
from metadocs.engines.keys import without_keys

_TOOL_ITEMS = (
    *("command_execution", "file_change", "mcp_tool_call", "collab_tool_call", "web_search"),
    "todo_list",
)
_UNKNOWN_OPTION = re.compile(
    r"(?:unexpected argument|unrecognized subcommand|Unknown feature flag:|"
    r"unknown configuration field|Found argument) ['`]?([\w.-]+)"
)
_TOO_LONG = re.compile(r"context window|context.length|exceeds the maximum length", re.I)
_REFUSED = re.compile(r"content_filter|invalid.prompt|flagged|usage polic", re.I)
_LOGGED_OUT = re.compile(r"status:? 401|not logged in|(?:sign|log) in again|refresh token", re.I)
_OVER_QUOTA = re.compile(r"status:? 429|usage limit|rate limit|quota|out of credits", re.I)
_BAD_MODEL = re.compile(r"\bmodel\b.*(?:not exist|not found|not supported)|model_not_found", re.I)
_OFFLINE = re.compile(
    r"status:? 5\d\d|high demand|at capacity|connection failed|error sending request|"
    r"stream disconnected|timed out",
    re.I,
)


def read(result: Finished, secrets: Sequence[str]) -> Reply:
    events = objects_at([loaded(line) for line in result.text.split("\n")])
    items = [object_at(event, "item") for event in events]
    if used := next((item["type"] for item in items if item.get("type") in _TOOL_ITEMS), None):
        raise EngineDown(
            "engine_not_caged",
            f"`codex` let the model use a tool ({used}), so its reply was discarded.",
            "Upgrade metadocs, or choose another engine with `metadocs config engine`.",
        )
    last = {str(event.get("type")): event for event in events}
    if result.code or "turn.completed" not in last or "turn.failed" in last:
        # An `error` event alone may be a mere warning.
        failed = object_at(last.get("turn.failed"), "error") or last.get("error", {})
        if not failed:
            check_options(result, secrets)
        raise _failure(_quoted(str(failed.get("message") or _complaint(result)), secrets))
    counts = object_at(last["turn.completed"], "usage")
    usage = Usage(count_at(counts, "input_tokens"), count_at(counts, "output_tokens"))
    texts = [item.get("text") for item in items if item.get("type") == "agent_message"]
    if not texts or not isinstance(texts[-1], str) or not texts[-1].strip():
        raise empty_reply(usage)
    return Reply(texts[-1], usage)


def check_options(result: Finished, secrets: Sequence[str] = ()) -> None:
    """Raise if codex refused to start with the options that it was given."""
    said = result.stderr.decode(errors="replace")
    if re.search(r"model_providers|[Mm]odel provider", said):
        raise EngineDown(
            "engine_bad_config",
            f"`codex` rejects the model provider: {_quoted(_complaint(result), secrets)}.",
            "Mend it in codex's config.toml.",
        )
    if option := _UNKNOWN_OPTION.search(said):
        raise _too_old(f"it does not know {option[1]}")


def without_catalog(result: Finished) -> EngineDown:
    # Status 2 is wrong usage. An old codex may also take the words for a prompt.
    if result.code in (0, 2) or _UNKNOWN_OPTION.search(result.complaint):
        return _too_old("`codex debug models --bundled` lists no models")
    return EngineDown(
        "engine_failed",
        f"`codex` cannot list its models: {_quoted(_complaint(result), ())}.",
        f"Check that `codex debug models` works, or install Codex again. {LATER}",
    )


def _too_old(cause: str) -> EngineDown:
    return EngineDown(
        "engine_too_old",
        f"This `codex` is too old to be caged: {cause}.",
        "Upgrade Codex, or metadocs if Codex is current. It is never run with a weaker cage.",
    )


def _failure(said: str) -> Exception:
    usage = Usage(estimated=True)
    if "max_output_tokens" in said:
        return cut_short(usage)
    if _LOGGED_OUT.search(said):
        return logged_out("codex", said)
    if _OVER_QUOTA.search(said):
        return EngineDown("engine_over_quota", f"`codex` is over its usage limit: {said}.", LATER)
    if _TOO_LONG.search(said):
        return too_long(usage)
    if _REFUSED.search(said):
        return refused(usage)
    if "Missing environment variable" in said:
        return EngineDown(
            "engine_no_key",
            f"There is no API key for codex's model provider: {said}.",
            "Set that variable. Scheduled runs carry no secrets, so they need `api_key_command`.",
        )
    if _BAD_MODEL.search(said):
        return bad_model(f"`codex` cannot use the model: {said}.")
    if _OFFLINE.search(said):
        return EngineDown("engine_offline", f"`codex` cannot reach its API: {said}.", LATER)
    return EngineDown(
        "engine_failed",
        f"`codex` failed: {said}.",
        f"Run `metadocs doctor`, and check that `codex exec hello` works. {LATER}",
        unexplained=True,
    )


def _complaint(result: Finished) -> str:
    lines = result.stderr.decode(errors="replace").splitlines()
    said = [line for line in lines if line.strip() and not line.startswith("WARNING")]
    return " ".join(said[-6:]) or f"it gave no result (exit status {result.code})"


def _quoted(said: str, secrets: Sequence[str]) -> str:
    return shorten(one_line(without_keys(said, *secrets)), 500).rstrip(".")
