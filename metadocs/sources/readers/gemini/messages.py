"""One of Gemini CLI's messages, cut down to what dialogue and work need."""

import re
from typing import Literal, NamedTuple

from metadocs.base.loose_json import at, objects_at, text_at
from metadocs.sources.fields import joined_text, moment
from metadocs.sources.logfile import Record
from metadocs.sources.readers.gemini.tools import ToolCall, telling_calls

# A `hint` is typed while the agent works. `context` is answered by the program itself, if at all.
MessageKind = Literal[
    "prompt",
    "hint",
    "result",
    "reply",
    "cut",
    "context",
    "summary",
    "aside",
    "unknown",
    "unknown prompt",
]

# A tag that is never closed takes the rest as group 1, so that no later one searches it again.
_HOOK_CONTEXT = re.compile(r"<hook_context>.*?</hook_context>|(<hook_context>.*)", re.DOTALL)
_CONTEXT = ("<session_context>", "This is the Gemini CLI. We are setting up")
# The program's own parts, alone or joined to a prompt.
_ASIDES = (
    "I ran the following shell command:\n```sh\n",
    "Here is the user's editor context as a JSON object.",
    "Here is a summary of changes in the user's editor context, in JSON format.",
    "User has manually exited Plan Mode. Switching to ",
    "Background execution update:\n<background_output>",
    "System: Potential loop detected.",
    "- **Workspace Directories:**\n",
)
_NUDGES = ("Please continue.", "System: Please continue.")
_HINT = "User steering update:\n<user_input>"
_CUT_SHORT = "[The previous response was interrupted before it completed.]"
_PART_KEYS = {"text", "thought", "functionCall", "functionResponse", "inlineData", "fileData"}
_NOTICES = ("info", "error", "warning")


class ChatMessage(NamedTuple):
    id: str
    kind: MessageKind
    time: float | None
    text: str = ""
    # The same in a copy, which lacks the prompt as it was typed and has the files that it named.
    gist: int = 0
    calls_tools: bool = False
    calls: tuple[ToolCall, ...] = ()
    # It was put back from a history, and did not come from the model.
    restored: bool = False


def parse(record: Record) -> ChatMessage:
    uid, time = text_at(record, "id"), moment(record.get("timestamp"))
    role, parts = record.get("type"), _parts(record.get("content", record.get("parts")))
    if role not in ("user", "gemini", "model"):
        spoken = role not in _NOTICES and (parts or "role" in record)
        return ChatMessage(uid, "unknown" if spoken else "aside", time)
    known = any(_PART_KEYS & part.keys() for part in parts)
    if not known and (parts or not isinstance(record.get("content"), str | list)):
        return ChatMessage(uid, "unknown prompt" if role == "user" else "unknown", time)
    if role == "user":
        kind, text = _prompt_in(parts)
        typed = _parts(record.get("displayContent"))
        shown = _prompt_in(typed)[1] if typed and kind == "prompt" else text
        return ChatMessage(uid, kind, time, shown, hash((kind, text)))
    text = joined_text([part for part in parts if not part.get("thought")])
    return ChatMessage(
        uid,
        "cut" if text == _CUT_SHORT else "reply",
        time,
        text,
        hash(("reply", "".join(text.split()))),
        bool(record.get("toolCalls")) or any("functionCall" in part for part in parts),
        telling_calls(objects_at(record, "toolCalls")),
        isinstance(at(record, "content"), list) and "model" not in record,
    )


def _prompt_in(parts: list[Record]) -> tuple[MessageKind, str]:
    texts = [text_at(part, "text") for part in parts]
    hints = [one.removeprefix(_HINT) for one in texts if one.startswith(_HINT)]
    if hints:
        return "hint", "\n\n".join(one.rpartition("</user_input>")[0].strip() for one in hints)
    if any("functionResponse" in part for part in parts):
        return "result", ""
    own = [part for part, text in zip(parts, texts, strict=True) if not text.startswith(_ASIDES)]
    text = _HOOK_CONTEXT.sub(r"\1", joined_text(own)).strip()
    if text.startswith("<state_snapshot>"):
        return "summary", ""
    if text.startswith(_CONTEXT):
        return "context", ""
    # A picture with no words is a prompt.
    only_text = all("text" in part for part in parts)
    return ("aside", "") if text in _NUDGES or (only_text and not text) else ("prompt", text)


def _parts(content: object) -> list[Record]:
    items = content if isinstance(content, list) else [content]
    parts = ({"text": item} if isinstance(item, str) else item for item in items if item)
    return [part for part in parts if isinstance(part, dict)]
