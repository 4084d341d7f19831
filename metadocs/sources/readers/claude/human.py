"""Telling the person's words from everything else that is recorded in the user's role."""

import re
from typing import Any

from metadocs.base.loose_json import at, object_at, objects_at
from metadocs.sources.harness_text import Said, accepted_plan, answers_text, classify_text, unwrap
from metadocs.sources.readers.claude.records import Block, Record, origin_kind, parse

_REFUSALS = ("The user doesn't want to ", "Permission for this tool use was denied")
_REFUSAL_FOOTER = "\n\nNote: The user's next message"
_WANTS_TO_CLARIFY = "The user wants to clarify these questions"
_PARTIAL_ANSWER = re.compile(r"^ *(?:Answer|User notes): (.+)", re.MULTILINE)


def classify(record: Record, content: str | list[Block]) -> Said:
    said = classify_text(text := _text_of(content))
    # A prompt about a tag starts like the harness's text, but does not close the tag.
    if record.prompt_source == "typed" and text.startswith("<") and "</" not in text:
        said = Said("prompt", text.strip())
    if record.is_meta or record.is_compact_summary:
        return said if said.kind in ("notice", "scheduled") else Said("noise")
    from_person = origin_kind(record.origin) in (None, "human") and record.prompt_source != "system"
    if said.kind in ("prompt", "command") and not from_person:
        return Said("notice")
    if said.kind == "noise" and not isinstance(content, str) and content[:1]:
        # A picture with no words still starts a turn.
        return Said("prompt") if content[-1].type in ("image", "document") else said
    return said


def queued_prompt(attachment: dict[str, Any]) -> str:
    """What the person typed while a tool was running, if this queued command is that."""
    if attachment.get("commandMode") != "prompt" or attachment.get("isMeta"):
        return ""
    if origin_kind(attachment.get("origin")) not in (None, "human"):
        return ""
    return words_in(attachment.get("prompt"))


def words_in(content: object) -> str:
    return classify_text(_loose_text(content)).text


def reply_to_tool(record: Record, result: Block, call: Block | None) -> str:
    """The person's words within a tool result: an answer, an accepted plan, or a refusal."""
    details = object_at(parse(record.tool_use_result))
    if result.is_error or not details:
        printed = _loose_text(parse(result.content))
        if printed.startswith(_REFUSALS):
            return _refusal_reason(printed)
    if result.is_error:
        return ""
    tool = call.name if call else None
    if tool in ("AskUserQuestion", None) and isinstance(details.get("answers"), dict):
        return _answers(details)
    if tool in ("ExitPlanMode", None):
        proposed = parse(call.input) if call else None
        plan = details.get("plan") or at(proposed, "plan")
        return accepted_plan(plan) if isinstance(plan, str) else ""
    return ""


def _text_of(content: str | list[Block]) -> str:
    if isinstance(content, str):
        return content
    texts = (unwrap(block.text or "") for block in content if block.type == "text")
    return "\n\n".join(filter(None, texts))


def _loose_text(content: object) -> str:
    texts = [content, *(block.get("text") for block in objects_at(content))]
    return "\n\n".join(text for text in texts if isinstance(text, str))


def _refusal_reason(printed: str) -> str:
    reason = unwrap(printed.partition("the user said:")[2].partition(_REFUSAL_FOOTER)[0])
    if reason.startswith(_WANTS_TO_CLARIFY):
        return "\n".join(_PARTIAL_ANSWER.findall(reason))
    return reason


def _answers(details: dict[str, Any]) -> str:
    parts = []
    for question, answer in details["answers"].items():
        chosen = ", ".join(map(str, answer)) if isinstance(answer, list) else answer
        note = at(details, "annotations", question, "notes")
        remark = f"\n{note}" if note else ""
        parts.append((question, f"{chosen}{remark}"))
    return answers_text(parts)
