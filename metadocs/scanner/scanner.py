"""Runs every rule over a text, and replaces what they find."""

import hashlib
import re
import signal
import threading
from collections.abc import Iterable, Iterator

from metadocs.base.errors import Failure
from metadocs.base.text import digest
from metadocs.config import Config
from metadocs.scanner import financial, labelled, structured, tables, tokens
from metadocs.scanner.finding import Finding

# Raise this when a rule finds more: text that is already indexed is then redacted again.
RULES_VERSION = "3"

# Of processor time, for each megabyte of text.
_PATTERN_SECONDS = 2
_PASSES = 4
# Text copied from a page has these where a space is seen.
_WIDE_SPACE = re.compile("[\u00a0\u2000-\u200a\u202f\u3000]")
_REDACTION = re.compile(r"\[REDACTED:[a-z0-9-]{1,40}\]")


class Scanner:
    def __init__(self, patterns: Iterable[str] = (), allowed: Iterable[str] = ()) -> None:
        self._patterns = [re.compile(pattern) for pattern in patterns]
        self._allowed = frozenset(allowed)

    @classmethod
    def configured(cls, config: Config) -> "Scanner":
        return cls(config.secret_patterns, config.allowed_secrets)

    @property
    def fingerprint(self) -> str:
        """Changes whenever the scanner might find something new."""
        patterns = (pattern.pattern for pattern in self._patterns)
        return digest(RULES_VERSION, *patterns, "", *sorted(self._allowed))

    def find(self, text: str) -> list[Finding]:
        """The secrets in a text, in order and without overlaps."""
        return self._find(text, set())

    def may_cross_headings(self, text: str) -> bool:
        """Whether a secret in it may reach over a blank line and a `## ` heading.

        If not, the parts between such headings can be scanned apart.
        """
        return structured.KEY_BLOCK_HINT in text or any(self._custom(text))

    def _find(self, text: str, cleared: set[int]) -> list[Finding]:
        # The sort is stable, so of two equal findings the more specific rule names the kind.
        candidates = sorted(self._candidates(text, cleared), key=lambda one: (one.start, -one.end))
        merged: list[Finding] = []
        for found in candidates:
            if self._allowed and _sha256(text[found.start : found.end]) in self._allowed:
                continue
            if merged and found.start < merged[-1].end:
                merged[-1] = merged[-1]._replace(end=max(found.end, merged[-1].end))
            else:
                merged.append(found)
        return merged

    def redact_message(self, message: str) -> str:
        """For an error, which must get through even when it is about a pattern."""
        try:
            return self.redact(message)
        except Failure:
            return Scanner().redact(message)

    def redact(self, text: str) -> str:
        return self.clean(text)[0]

    def clean(self, text: str) -> tuple[str, list[str]]:
        """The redacted text, and the kind of each secret that it held."""
        kinds: list[str] = []
        cleared: set[int] = set()
        # Taking out one secret can bring a label within reach of another.
        for _ in range(_PASSES if text else 0):
            if not (findings := self._find(text, cleared)):
                break
            kinds += (found.kind for found in findings)
            text = _replace(text, findings)
        return text, kinds

    def _candidates(self, text: str, cleared: set[int]) -> Iterator[Finding]:
        yield from self._built_in(text if text.isascii() else _WIDE_SPACE.sub(" ", text), cleared)
        yield from self._custom(text)

    def _built_in(self, text: str, cleared: set[int]) -> Iterator[Finding]:
        # Our own markers name a kind of secret, and must not be taken for its label.
        blanked = _REDACTION.sub(lambda mark: f"[{'_' * (len(mark[0]) - 2)}]", text)
        # Offsets must stay the same, and only U+0130 grows when lowered.
        lowered = blanked.replace("\u0130", "i").lower()
        yield from tokens.find(text)
        yield from structured.find(text, lowered)
        yield from labelled.find(blanked, lowered, cleared)
        yield from tables.find(text, lowered)
        yield from financial.find(text)

    def _custom(self, text: str) -> Iterator[Finding]:
        if not self._patterns:
            return
        # A broad pattern must not find our own markers again on each pass.
        marked = {place for mark in _REDACTION.finditer(text) for place in range(*mark.span())}
        for pattern in self._patterns:
            for match in _matches_in_time(pattern, text):
                if not marked.issuperset(range(*match.span())):
                    yield Finding(*match.span(), "custom")


def _replace(text: str, findings: Iterable[Finding]) -> str:
    parts, position = [], 0
    for found in findings:
        parts += [text[position : found.start], f"[REDACTED:{found.kind}]"]
        position = found.end
    return "".join([*parts, text[position:]])


def _matches_in_time(pattern: re.Pattern[str], text: str) -> list[re.Match[str]]:
    """The person's own patterns need not be linear, and must not hang an unattended run."""

    def give_up(*_: object) -> None:
        raise Failure(
            "slow_pattern",
            f"The pattern `{pattern.pattern}` in `secrets.patterns` takes too long.",
            "Rewrite it so that no repeat holds another, or overlaps the next.",
        )

    # Only the main thread can be interrupted.
    if threading.current_thread() is not threading.main_thread():
        return list(pattern.finditer(text))
    previous = signal.signal(signal.SIGVTALRM, give_up)
    signal.setitimer(signal.ITIMER_VIRTUAL, _PATTERN_SECONDS * (1 + len(text) / 1e6))
    try:
        return list(pattern.finditer(text))
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)


def _sha256(value: str) -> str:
    return hashlib.sha256(value.encode(errors="surrogatepass")).hexdigest()
