"""How much text fits in a model's context window, as it is stated and as calls show it."""

import threading

from metadocs.engines.base import EngineDown, Prompt

# Less than this holds too little dialogue to make sense of.
SMALLEST_ROOM = 2_000
MOST_REPLY_TOKENS = 4_096
# Cautious figures: the instructions are English, while dialogue holds code and numbers.
_INSTRUCTION_CHARS_PER_TOKEN = 3.5
_TEXT_CHARS_PER_TOKEN = 3


class Window:
    """It only ever shrinks, in whatever order the calls of several threads overflow."""

    def __init__(self, tokens: int = 0) -> None:
        # 0 while it is unknown.
        self.tokens = tokens
        self._most_chars: int | None = None
        self._lock = threading.Lock()

    def narrow_to(self, tokens: int) -> None:
        with self._lock:
            self.tokens = min(filter(None, (self.tokens, tokens)), default=0)

    def overflowed(self, prompt: Prompt, tokens: int) -> None:
        """Learn from a prompt that did not fit. `tokens` is the window, if the server named it."""
        self.narrow_to(tokens)
        # Some scripts take far more tokens than was reckoned.
        if not self.tokens or self._reckoned(prompt.instructions) >= len(prompt.text):
            half = max(len(prompt.text) // 2, SMALLEST_ROOM)
            with self._lock:
                self._most_chars = min(half, self._most_chars or half)

    def after_cut_to(self, counted: int, prompt: Prompt) -> int:
        """The window to assume once a server has cut a prompt to `counted` tokens.

        Some cut to the window, and Ollama to half of it. So twice the count is tried first.
        """
        doubled = 2 * counted
        if not self.tokens or self.tokens > doubled:
            return doubled
        # Or the text takes more tokens than was reckoned, and less of it may still fit.
        is_enough = Window(counted)._reckoned(prompt.instructions) >= SMALLEST_ROOM
        is_least = self._most_chars == SMALLEST_ROOM
        return counted if is_enough or is_least else self.tokens

    def room(self, instructions: str) -> int | None:
        """The characters that fit beside the instructions and a reply. None if that is unknown."""
        if not self.tokens:
            return self._most_chars
        room = self._reckoned(instructions)
        if room < SMALLEST_ROOM:
            raise EngineDown(
                "engine_small_context",
                f"A context window of {self.tokens:,} tokens is too small for the instructions, "
                "some dialogue and a reply.",
                "Give the model 8,192 tokens or more: `llama-server -c`, OLLAMA_CONTEXT_LENGTH or "
                "LM Studio's context length. If `context_tokens` is set, raise it too.",
            )
        return min(room, self._most_chars or room)

    def _reckoned(self, instructions: str) -> int:
        reply = min(self.tokens // 4, MOST_REPLY_TOKENS)
        left = self.tokens - reply - len(instructions) / _INSTRUCTION_CHARS_PER_TOKEN
        return int(left * _TEXT_CHARS_PER_TOKEN)
