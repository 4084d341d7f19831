"""The person's words within a response: answers to questions, and the review of a plan."""

from typing import Any

from metadocs.base.loose_json import at, list_at, loaded, object_at, objects_at, text_at
from metadocs.sources.harness_text import accepted_plan, answers_text

_NOBODY = "The user is not available to respond"
_ANSWER_KEYS = ("selectedValues", "selectedValue", "selected", "freeformValue", "freeText")


class Questions:
    def __init__(self, request: object) -> None:
        # It then picks an option itself, and records that as the answer.
        self._on_autopilot = at(request, "modeInfo", "permissionLevel") == "autopilot"
        results = object_at(request, "result", "metadata", "toolCallResults").values()
        printed = (text_at(at(one, "content", 0), "value") for one in results)
        self._told = [
            object_at(loaded(one), "answers") for one in printed if one.startswith('{"answers"')
        ]

    def words_in(self, part: dict[str, Any]) -> str:
        if self._on_autopilot or part.get("autoReply"):
            return ""
        return _review(part) if part["kind"] == "planReview" else self._answers(part)

    def _answers(self, carousel: dict[str, Any]) -> str:
        # Questions that were saved while open are never saved again. The model was told, though.
        told = self._told.pop(0) if self._told else {}
        pairs = []
        for question in objects_at(carousel, "questions"):
            title = text_at(question, "title")
            given = at(carousel, "data", text_at(question, "id")) or told.get(title)
            asked = text_at(question, "message") or text_at(question, "message", "value") or title
            pairs.append((asked, _as_text(given)))
        return "" if any(given.startswith(_NOBODY) for _, given in pairs) else answers_text(pairs)


def _as_text(answer: object) -> str:
    values = [at(answer, key) for key in _ANSWER_KEYS] if isinstance(answer, dict) else [answer]
    texts = (text_at(one) for value in values for one in list_at(value) or [value])
    return ", ".join(filter(None, texts))


def _review(review: dict[str, Any]) -> str:
    verdict = review.get("data")
    accepted = at(verdict, "action") and not at(verdict, "rejected")
    plan = accepted_plan(text_at(review, "content")) if accepted else ""
    return "\n\n".join(filter(None, (plan, text_at(verdict, "feedback"))))
