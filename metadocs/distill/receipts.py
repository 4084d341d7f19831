"""Checking an operation against the dialogue. A receipt shows that words were said, no more."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from metadocs.base.language import UNSPACED
from metadocs.base.text import blocks, one_line
from metadocs.distill.dialogue import Turn
from metadocs.distill.protocol import Quote
from metadocs.distill.work_blocks import work_text
from metadocs.entries.entry import MAX_RECEIPTS, Receipt

MAX_QUOTE_CHARS = 300
# A shorter quote occurs in any dialogue, so it counts only when it is the whole turn.
SHORTEST_QUOTE_BYTES = 8

_WORK_LABEL = re.compile(r"^(?:edited|failed|now passes|committed|branch): | \(then passed\)$|…$")
_IGNORED = re.compile(r"[\s*_`~]+")
_QUOTE_MARKS = str.maketrans(dict.fromkeys("'‘’‚“”„«»", '"'))
# Chinese and Japanese put no space around a command, so a word also ends where its script does.
_WORD = re.compile(r"[a-z0-9_]+|[^\W\x00-\x7f]")
# With the punctuation of those scripts.
_UNSPACED = re.compile(f"[{UNSPACED}\u3000-\u33ff\uff00-\uffef]+")
_PLACEHOLDER = re.compile(r"\w{0,20}<[^\s<>|;&][^<>|;&\n]{0,60}>\w*")
_CODE_SPAN = re.compile(r"`+([^`]+)`+")
_URL = re.compile(r"\b[a-z][a-z0-9+]{1,15}://([\w.-]*)\S*")
_PROGRAMS = (
    "sudo|curl|wget|rm|chmod|chown|ssh|scp|git|npm|npx|pnpm|yarn|pip|pip3|uv|cargo|docker|kubectl"
    "|helm|terraform|psql|pytest|systemctl|apt|apt-get|brew|gcloud"
)
_LITERAL_IN_PROSE = re.compile(
    r"""
      (?<![^\s("'])(?: (?:~|\.{1,2})?/[\w.-]\S*                     # /etc/hosts, ./run
                   | [\w.-]+/(?:[\w.-]+/)*[\w-]*\.[A-Za-z]\w*       # src/cart.py
                   | [a-z_][\w-]*\.(?:py|tsx?|jsx?|go|rs|rb|java|sh|sql|ya?ml|toml|json|md|cfg)\b
                   | --?[a-z][\w-]* )                               # --force
    | ^\s*\$\ .*                                                    # $ make deploy
    """,
    re.VERBOSE,
)
# Without backticks there is no telling where a command ends, so only its start is checked.
_TOLD_TO_RUN = re.compile(rf"\b[Rr]un ((?:{_PROGRAMS})\b)")
_STEP = re.compile(rf"(?:^\s*(?:[-*] |[0-9]+[.)] )?|\b(?:[Rr]un|then) )((?:{_PROGRAMS}) \S+)")


@dataclass(frozen=True)
class Checked:
    receipts: tuple[Receipt, ...]
    # Of the newest new turn that is quoted, or failing that of the batch.
    date: str
    # Empty if the receipts hold.
    fault: str
    turns: tuple[Turn, ...] = ()
    misquotes: tuple[Receipt, ...] = ()


class Evidence:
    """The dialogue of one prompt, ready to be searched."""

    def __init__(self, turns: Sequence[Turn]) -> None:
        self._turns = [(turn, _normal(turn.text)) for turn in turns]
        work = "\n".join(work_text(turn.work) for turn in turns if turn.work)
        self._work = _normal(work)
        self._text = "\n".join([*(turn.text for turn in turns), work]).casefold()
        self._words = set(_WORD.findall(self._text))

    def check_quotes(self, quotes: Sequence[Quote], needs_user: bool) -> Checked:
        located = [(quote, self._locate(quote, needs_user)) for quote in quotes]
        found = [(quote, turn) for quote, turn in located if turn and _is_telling(quote, turn)]
        new = [turn for _, turn in found if turn.is_new]
        fault = ""
        missing = [
            place
            for place, (quote, turn) in enumerate(located, start=1)
            if not (turn or self._is_in_the_work(quote))
        ]
        if missing:
            fault = f"quote {missing[0]} is not in the dialogue"
        elif not new:
            fault = "no quote comes from the new dialogue"
        elif needs_user and not any(turn.role == "user" for turn in new):
            fault = "a rule needs a quote of the person's own words"
        # If some must go, keep those that the checks above rest on.
        ranked = sorted(
            found, key=lambda one: (not one[1].is_new, needs_user and one[1].role != "user")
        )
        kept = [one for one in found if one in ranked[:MAX_RECEIPTS]]
        receipts = tuple(
            Receipt(_trimmed(quote.words), turn.role, turn.agent, turn.session, turn.date)
            for quote, turn in kept
        )
        dates = [turn.date for turn in new] or [turn.date for turn, _ in self._turns]
        misquotes = tuple(self._as_claimed(quotes[place - 1]) for place in missing[:MAX_RECEIPTS])
        return Checked(receipts, max(dates), fault, tuple(turn for _, turn in found), misquotes)

    def _as_claimed(self, quote: Quote) -> Receipt:
        turn = next((one for one, _ in self._turns if one.number == quote.turn), self._turns[-1][0])
        return Receipt(_trimmed(quote.words), turn.role, turn.agent, turn.session, turn.date)

    def unsupported(self, fields: Mapping[str, str], also_in: str) -> list[str]:
        """The words of commands, paths and URLs that neither the dialogue nor `also_in` has."""
        also_in = also_in.casefold()
        allowed = set(_WORD.findall(also_in))
        missing: list[str] = []
        for literal in (one for name, value in fields.items() for one in _literals(name, value)):
            literal = _PLACEHOLDER.sub(" ", literal).casefold()
            words = _WORD.findall(literal)
            missing += [word for word in words if word not in self._words and word not in allowed]
            hosts = (host.strip(".") for host in _URL.findall(literal))
            missing += [host for host in hosts if host not in self._text and host not in also_in]
        return list(dict.fromkeys(missing))

    def _is_in_the_work(self, quote: Quote) -> bool:
        """Tool output is untrusted: such a quote is no fault, but it is never a receipt."""
        words = _normal(_WORK_LABEL.sub("", quote.words))
        return bool(words) and words in self._work

    def _locate(self, quote: Quote, prefer_user: bool) -> Turn | None:
        wanted = _normal(quote.words)
        holders = [turn for turn, text in self._turns if wanted in text]
        named = next((turn for turn in holders if turn.number == quote.turn), None)

        def fitness(turn: Turn) -> tuple[bool, ...]:
            same_session = not named or turn.session == named.session
            return same_session, turn.is_new, prefer_user and turn.role == "user", turn is named

        return max(holders, key=fitness, default=None)


def names_in(fields: Mapping[str, str]) -> set[str]:
    """The words that a checkout can vouch for. It has every word of some command, so not those."""
    names: set[str] = set()
    for literal in (one for name, value in fields.items() for one in _literals(name, value)):
        words = re.findall(r"[A-Za-z0-9_]+", literal)
        if "://" not in literal:
            is_one_name = len(literal.split()) == 1
            names.update(one for one in words if is_one_name or re.search("_|[a-z][A-Z]", one))
    return names


def occurs_in(quote: str, text: str) -> bool:
    return _normal(quote) in _normal(text)


def _normal(text: str) -> str:
    return _IGNORED.sub("", unicodedata.normalize("NFC", text).translate(_QUOTE_MARKS))


def _is_telling(quote: Quote, turn: Turn) -> bool:
    wanted = _normal(quote.words)
    return len(wanted.encode()) >= SHORTEST_QUOTE_BYTES or "" != wanted == _normal(turn.text)


def _trimmed(words: str) -> str:
    words = one_line(words)
    if len(words) <= MAX_QUOTE_CHARS:
        return words
    return words[:MAX_QUOTE_CHARS].rpartition(" ")[0] or words[:MAX_QUOTE_CHARS]


def _literals(name: str, value: str) -> Iterator[str]:
    for opener, lines in blocks(value):
        for line in lines:
            if opener is not None:
                # A comment is the model's own explanation, but a URL in one still counts.
                code, comment = re.split(r"(?:^|\s)(?:#|//) |$", line, maxsplit=1)
                yield code
                yield from (url[0] for url in _URL.finditer(comment))
                continue
            yield from _CODE_SPAN.findall(line)
            prose = _PLACEHOLDER.sub("", _CODE_SPAN.sub(" ", line))
            prose = _UNSPACED.sub(" ", prose)
            yield from (url[0] for url in _URL.finditer(prose))
            yield from _LITERAL_IN_PROSE.findall(prose)
            yield from (_STEP if name == "steps" else _TOLD_TO_RUN).findall(prose)
