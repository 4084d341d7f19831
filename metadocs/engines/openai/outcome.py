"""What a server's response means. Compatible servers agree on success, and on little else."""

import re
from typing import Any

from metadocs.base.loose_json import count_at, object_at, objects_at
from metadocs.base.usage import Usage
from metadocs.engines.base import (
    LATER,
    EngineDown,
    Unanswered,
    bad_model,
    cut_short,
    empty_reply,
    refused,
)
from metadocs.engines.openai.transport import Response

_OVERFLOW = re.compile(
    r"context.(?:length|size|window)|maximum context|(?:prompt|input) is too long|"
    r"too many tokens|maximum model length|reduce the length",
    re.I,
)
_WINDOW = re.compile(r"context (?:length|size|window)(?: is| of)?(?: only)? \(?([0-9]{3,8})\b")
_BAD_MODEL = re.compile(
    r"\bmodel\b.*(?:not exist|not found|not supported)|model_not_found|invalid model", re.I
)
_MODERATED = re.compile(r"moderation|flagged|guardrail|content.(?:filter|policy)", re.I)
_THOUGHT_STARTS = re.compile(r"<(think|thinking|thought|reasoning)>|\[THINK\]")
# Some chat templates open the thought themselves, so that only its end is in the reply.
_THOUGHT_ENDS = re.compile(
    r"</(?:think|thinking|thought|reasoning)>|\[/THINK\]|<\|channel\|>final<\|message\|>"
)
_REPLY_STARTS = re.compile(r"\s*(?:(?:```|~~~).*\n\s*)?===")


def is_answer(response: Response) -> bool:
    return response.status == 200 and bool(objects_at(response.body, "choices"))


def usage_of(response: Response) -> Usage:
    counts = object_at(response.body, "usage")
    return Usage(count_at(counts, "prompt_tokens"), count_at(counts, "completion_tokens"))


def text_of(response: Response, usage: Usage, under_grammar: bool) -> str:
    choice = objects_at(response.body, "choices")[0]
    message, finish = object_at(choice, "message"), choice.get("finish_reason")
    if finish in ("length", "model_length"):
        raise cut_short(usage)
    if finish == "content_filter" or message.get("refusal"):
        raise refused(usage)
    text = _content(message, "content")
    if under_grammar and not text.strip():
        # The grammar lets no thought end, so a template that opens one files the reply under it.
        text = _content(message, "reasoning_content")
    text = without_reasoning(text)
    if not text.strip():
        raise empty_reply(usage)
    return text


def without_reasoning(text: str) -> str:
    """What follows the model's thoughts. Drafts of the reply among them do not count."""
    if _REPLY_STARTS.match(text):
        return text
    ends = [found.end() for found in _THOUGHT_ENDS.finditer(text)]
    if not ends:
        return "" if _THOUGHT_STARTS.match(text.lstrip()) else text
    # A thought about dialogue that quotes such a tag may seem to end early.
    return text[next((end for end in ends if _REPLY_STARTS.match(text, end)), ends[-1]) :]


def overflowed_window(response: Response) -> int | None:
    """None unless the prompt was too long. Then the window in tokens, or 0 if it is not named."""
    if response.status in (401, 403, 429):
        return None
    if response.status != 413 and not _OVERFLOW.search(response.text):
        return None
    named = _WINDOW.search(response.said)
    return count_at(response.body, "error", "n_ctx") or (int(named[1]) if named else 0)


def failure(response: Response, url: str) -> Exception:
    status, said = response.status, response.said
    answered = f"{url} answered {status}"
    if 300 <= status < 400:
        return EngineDown(
            "engine_bad_url",
            f"{answered}, a redirect. It was not followed, since the dialogue would go with it.",
            "If you trust the address that it leads to, make that the `base_url`.",
        )
    if status == 403 and _MODERATED.search(response.text):
        return Unanswered("the provider's moderation refused the prompt", Usage(estimated=True))
    if status in (401, 403):
        return EngineDown(
            "engine_logged_out",
            f"{answered}, and wants a valid key: {said}.",
            f"Give it one by `api_key_env` or `api_key_command`. {LATER}",
        )
    if status in (402, 429):
        return EngineDown("engine_over_quota", f"{answered}, over its limit: {said}.", LATER)
    if status < 500 and re.search("content_(?:filter|policy)|invalid_prompt", response.text):
        return refused(Usage(estimated=True))
    if _BAD_MODEL.search(response.text):
        return bad_model(f"{url} cannot use the model: {said}.")
    if status in (404, 405) or (status == 200 and not object_at(response.body, "error")):
        return EngineDown(
            "engine_bad_url",
            f"{answered}, and does not look like an OpenAI-compatible API: {said}.",
            "Check `base_url`, which usually ends in /v1.",
        )
    if status > 500:
        return EngineDown(
            "engine_offline", f"{answered}: {said}.", LATER, unexplained=status in (504, 524)
        )
    remedy = f"Look at the server's log. {LATER}"
    return EngineDown("engine_failed", f"{answered}: {said}.", remedy, unexplained=True)


def _content(message: dict[str, Any], key: str) -> str:
    if isinstance(text := message.get(key), str):
        return text
    parts = objects_at(message, key)
    return "".join(str(part.get("text", "")) for part in parts if part.get("type") == "text")
