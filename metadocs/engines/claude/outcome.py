"""What a finished `claude -p` call means. Failures, and even cut replies, can look like success."""

import re
from collections.abc import Sequence
from typing import Any

from metadocs.base.loose_json import count_at, loaded, number_at, objects_at
from metadocs.base.processes import Finished
from metadocs.base.text import one_line
from metadocs.base.usage import Allowance, Usage
from metadocs.engines.base import (
    LATER,
    AllowanceUsedUp,
    EngineDown,
    Reply,
    bad_model,
    cut_short,
    empty_reply,
    logged_out,
    refused,
    too_long,
)
from metadocs.engines.claude.allowance import allowances_in
from metadocs.engines.keys import without_keys

_INPUT_KEYS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
_NO_CREDIT = re.compile(r"credit balance|out of (?:credit|extra usage)", re.I)
# A revoked token gets a 403, but so does one prompt that a gateway blocks.
_LOGGED_OUT = re.compile(r"not logged in|/login|revoked|token has expired", re.I)


def read(result: Finished, secrets: Sequence[str], asked_at: float) -> Reply:
    events = _events_in(result.text)
    report = next((one for one in reversed(events) if one.get("type", "result") == "result"), None)
    if report is None:
        raise _without_report(result, secrets)
    usage = _usage(report, allowances_in(events, asked_at))
    text = report.get("result")
    if result.code or report.get("is_error") is not False:
        raise _failure(
            report, one_line(without_keys(str(text or result.complaint), *secrets)), usage
        )
    if report.get("stop_reason") == "refusal":
        raise refused(usage)
    if not isinstance(text, str) or not text.strip():
        raise empty_reply(usage)
    # A reply that hits the output limit is continued, and `result` is then only its last piece.
    if report.get("num_turns") != 1 or report.get("stop_reason") == "max_tokens":
        raise cut_short(usage)
    return Reply(text, usage)


def too_old(flag: str) -> EngineDown:
    return EngineDown(
        "engine_too_old",
        f"This `claude` is too old to be caged: it does not know {flag}.",
        "Upgrade Claude Code with `claude update`. It is never run with a weaker cage.",
    )


def _events_in(printed: str) -> list[dict[str, Any]]:
    """A wrapper script may print lines of its own, or pass on the result alone."""
    values = [loaded(printed)] if loaded(printed) else map(loaded, printed.split("\n"))
    return [event for one in values for event in objects_at(one if type(one) is list else [one])]


def _without_report(result: Finished, secrets: Sequence[str]) -> EngineDown:
    said = without_keys(result.complaint, *secrets)
    if flag := re.search(
        r"(?i)(?:unknown|unrecognized) (?:option|argument)s?\W{0,3}?(--[\w-]+)", said
    ):
        return too_old(flag[1])
    if _LOGGED_OUT.search(said):
        return logged_out("claude", said)
    return EngineDown(
        "engine_failed",
        f"`claude` gave no JSON result (exit status {result.code}): {said}",
        f"Run `metadocs doctor`, and check that `claude -p hello` works. {LATER}",
        unexplained=True,
    )


def _failure(report: dict[str, Any], said: str, usage: Usage) -> Exception:
    error, status = report.get("api_error"), report.get("api_error_status")
    if report.get("terminal_reason") == "prompt_too_long":
        return too_long(usage)
    if error == "max_output_tokens":
        return cut_short(usage)
    if report.get("stop_reason") == "refusal":
        return refused(usage)
    if status == 402 or _NO_CREDIT.search(said):
        remedy = f"Add credit to the account that pays, or use another. {LATER}"
        return EngineDown("engine_over_quota", f"`claude` has no credit left: {said}.", remedy)
    if error == "no_credential" or status == 401 or _LOGGED_OUT.search(said):
        return logged_out("claude", said)
    if error == "usage_limit_reached" or status == 429:
        message = f"`claude` is over its usage limit: {said}."
        if any(one.percent_used >= 100 for one in usage.allowances):
            return AllowanceUsedUp(message, usage.allowances)
        return EngineDown("engine_over_quota", message, LATER)
    if error in ("connection_failed", "request_timeout") or str(status).startswith("5"):
        return EngineDown("engine_offline", f"`claude` cannot reach its API: {said}.", LATER)
    if status == 404:
        return bad_model(f"`claude` does not know the model: {said}.")
    return EngineDown("engine_failed", f"`claude` failed: {said}.", LATER, unexplained=True)


def _usage(report: dict[str, Any], allowances: tuple[Allowance, ...]) -> Usage:
    return Usage(
        input_tokens=sum(count_at(report, "usage", key) for key in _INPUT_KEYS),
        output_tokens=count_at(report, "usage", "output_tokens"),
        cost_usd=number_at(report, "total_cost_usd"),
        allowances=allowances,
    )
