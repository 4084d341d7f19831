"""Prompts typed while the agent works. Some versions record them only as rows of a queue.

`enqueue` has the text. `dequeue` makes it the next prompt, `popAll` hands it back to be edited,
and `remove` gives it to the model within the turn. An attachment may then repeat it.
"""

import re
from typing import NamedTuple

from metadocs.base.text import digest
from metadocs.sources.fields import moment
from metadocs.sources.readers.claude.human import words_in
from metadocs.sources.readers.claude.records import Record, parse

# A slash command or a shell escape waits for the end of the turn.
_NO_PROMPT = re.compile(r"/[\w:-]+(?:\s|$)|![a-z./]")


class QueuedPrompt(NamedTuple):
    uid: str
    text: str
    time: float | None


class PromptQueue:
    def __init__(self) -> None:
        self.waiting: list[QueuedPrompt] = []
        # Given to the model, and so far in no other record.
        self.delivered: list[QueuedPrompt] = []
        self._attached: list[str] = []
        self._dequeued = False

    def take(self, row: Record) -> None:
        content = parse(row.content)
        text = words_in(content)
        if row.operation == "enqueue" and text and not _NO_PROMPT.match(text):
            uid = digest("queued", str(row.timestamp), text)[:32]
            self.waiting.append(QueuedPrompt(uid, text, moment(row.timestamp)))
        elif row.operation == "dequeue":
            self._dequeued = True
        elif row.operation == "popAll":
            self.waiting.clear()
        elif row.operation == "remove" and not content and self._attached:
            self._attached.pop()
        elif row.operation == "remove":
            prompt = _take_out(self.waiting, text if content else None)
            if prompt and str(row.reason or "absorbed").startswith("absorbed"):
                self.delivered.append(prompt)

    def attached(self, text: str) -> None:
        """An attachment has the text, and says whose it is."""
        if not _take_out(self.delivered, text) and _take_out(self.waiting, text):
            self._attached.append(text)

    def turn_opens(self, prompt: str) -> None:
        _take_out(self.delivered, prompt)
        if self._dequeued:
            self.waiting = [one for one in self.waiting if one.text not in prompt]
        else:
            # It was typed at an idle agent, so what still waits was lost in an exit.
            self.waiting.clear()
        self._dequeued, self._attached = False, []


def _take_out(prompts: list[QueuedPrompt], text: str | None) -> QueuedPrompt | None:
    """The oldest with that text, or with any."""
    place = next((n for n, one in enumerate(prompts) if text in (None, one.text)), None)
    return None if place is None else prompts.pop(place)
