"""Recalled text that an agent repeats is no evidence. The person's own words always are.

The model's wording cannot be trusted to show a repeat, but its quotes can: code has found them
in the dialogue. An operation that rests only on repeats is dropped, and in any doubt it is held.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache

from metadocs.base.language import clauses, is_negated
from metadocs.distill.dialogue import Turn
from metadocs.distill.receipts import occurs_in
from metadocs.entries.drop import Drop, DropCode
from metadocs.entries.entry import Entry, Receipt
from metadocs.entries.hold import HoldCode
from metadocs.entries.ids import short_id
from metadocs.entries.proposal import Proposal
from metadocs.entries.similarity import words_of
from metadocs.recall.served import Served

Words = frozenset[int]

_FEWEST_REPEATED_WORDS = 3
# One word can be chance.
_FEWEST_TELLING_WORDS = 2
_ECHO = Drop(DropCode.ECHO, "it only repeats what an agent recalled")
_IN_DOUBT = "its receipts repeat what an agent recalled, but it may bring news"

_LITERAL = re.compile(r"`[^`\n]+`|(?<!\S)(?=\S*?(?:\w[/_]\w|[0-9][.:-]?[0-9]))\S+")
# A request to be told, where "how about" or "could you" is a request to change something.
_ASKS = re.compile(
    r"(?i)\W*(?:please )?(?:(?:what|why|how)(?! about| if| not| don.t)|(?:remind|tell|show) me)\b"
)
_NAMES_MEMORY = re.compile(r"(?i)\b(?:metadocs|memory|notes|recall(?:ed)?|remember)\b")
# What recall says about an entry, and not what the entry says.
_ABOUT_AN_ENTRY = re.compile(
    r"""\b(?:[0-9A-Z]{26}|(?=[A-Z]*[0-9])[0-9A-Z]{8}|\d{4}-\d\d-\d\d
    |(?i:according|memory|metadocs|notes?|bug|action|decision|project))\b""",
    re.VERBOSE,
)
_CAPITALS = re.compile(r"\b[A-Z]{8}\b")


class Echoes:
    """For one prompt's dialogue.

    `near` is the project's entries and the personal ones, which an agent may have read in the
    repo. `everything` gives all live entries, and is rarely called.
    """

    def __init__(
        self,
        turns: Sequence[Turn],
        served: Sequence[Served],
        near: Sequence[Entry],
        everything: Callable[[], Iterable[Entry]],
    ) -> None:
        self._turns = turns
        self._served = served
        self._near = near
        self._everything = cache(lambda: list(everything()))
        self._repeats = cache(self._find_repeats)
        self._said_in = cache(self._find_words)

    def judged(self, proposal: Proposal) -> Proposal:
        """Without the receipts that repeat memory. If it has no others, held or to be dropped."""
        quoted = {one: turn for one in proposal.receipts if (turn := self._holder(one))}
        exchanges = {turn for one in quoted.values() for turn in self._exchange(one)}
        proposed = words_of("\n".join(proposal.fields.values()))
        about = _closest(proposed, {text for one in exchanges for text in self._repeats(one)})
        sources = {
            one: _closest(_words(one.quote or ""), self._repeats(turn))
            for one, turn in quoted.items()
        }
        if not (recalled := about.union(*sources.values())):
            return proposal
        recalled |= self._ids_in(proposal)
        unknown = proposed - recalled
        own = {
            one: turn
            for one, turn in quoted.items()
            if not (sources[one] and self._is_echo(one, turn, unknown))
        }
        said = [(turn.role, _sentence(turn, one)) for one, turn in own.items() if turn.is_new]
        persons = [sentence for role, sentence in said if role == "user"]
        if own == quoted and (not about or not said or any(map(_states, persons))):
            return proposal
        # A rule rests on the person's words alone.
        evidence = persons if proposal.fields.get("type") == "rule" else [one for _, one in said]
        if any(_tells(one, unknown) for one in evidence) or _is_their_word(persons, proposal):
            return replace(proposal, receipts=tuple(own))
        if self._may_bring_news(proposal, persons, recalled):
            return proposal.held_for(HoldCode.ECHO, _IN_DOUBT)
        return replace(proposal, drop=_ECHO)

    def _ids_in(self, proposal: Proposal) -> Words:
        """One short id in twenty has no digit, so that only the memory can tell it from a word."""
        named = set(_CAPITALS.findall("\n".join(proposal.fields.values())))
        ids = {short_id(one.id) for one in self._everything()} if named else set()
        return words_of(" ".join(named & ids))

    def _may_bring_news(self, proposal: Proposal, persons: list[str], recalled: Words) -> bool:
        """News is what the proposal has from its sessions, quoted or not, and not from recall."""
        proposed = words_of("\n".join(proposal.fields.values()))
        sessions = frozenset(one.session for one in proposal.receipts)
        said, named, literal = self._said_in(sessions)
        news = (proposed & said) - recalled
        if news & literal:
            return True
        if proposal.operation != "add":
            target = next((one for one in self._near if one.id == proposal.entry_id), None)
            # None is added by a "not" or a new order of the old words, so those are held too.
            added = proposed - target.recalled_words if target else Words()
            return proposal.operation != "update" or bool(persons) or 3 * len(news) >= len(added)
        return (
            4 * len(news) >= len(proposed)
            or not news.isdisjoint(named)
            or any(_bears_on(one, proposed) for one in persons)
        )

    def _find_words(self, sessions: frozenset[str | None]) -> tuple[Words, Words, Words]:
        """All that is new in these sessions, the person's part of it, and its literals."""
        new = [turn for turn in self._turns if turn.is_new and turn.session in sessions]
        typed = (one for turn in new if turn.role == "user" for one in clauses(turn.text))
        persons = "\n".join(one for one in typed if not _ASKS.match(one))
        text = "\n".join([persons, *(turn.text for turn in new if turn.role != "user")])
        return _words(text), _words(persons), _literals(text)

    def _is_echo(self, receipt: Receipt, turn: Turn, unknown: Words) -> bool:
        """For a quote in recalled words. A new command, path or number makes it none."""
        sentence = _sentence(turn, receipt)
        if turn.role == "user":
            return any(_is_pasted(one, turn) and occurs_in(sentence, one.raw) for one in self._near)
        return unknown.isdisjoint(_literals(sentence))

    def _find_repeats(self, turn: Turn) -> set[Words]:
        """The recalled texts that the turn's sentences repeat."""
        if turn.role == "user":
            return {one.recalled_words for one in self._near if _is_pasted(one, turn)}
        said = words_of(turn.text)
        read = [Served(one.recalled_words, 0) for one in _read_in_the_repo(turn, self._near)]
        with_word: dict[int, list[Served]] = defaultdict(list)
        for text in (*self._served, *read):
            for word in text.words & said:
                with_word[word].append(text)
        repeated = {
            text
            for words in map(_words, clauses(turn.text))
            for text, count in Counter(one for word in words for one in with_word[word]).items()
            if count == len(text.words)
            or count >= max(min(len(words), len(text.words)) / 2, _FEWEST_REPEATED_WORDS)
        }
        return {one.words for one in repeated if one.time <= turn.time or self._is_told(one, turn)}

    def _is_told(self, text: Served, turn: Turn) -> bool:
        """A turn's time can be wrong. Leaving it out loses nothing if another one told its tale."""
        return any(
            entry.fingerprint.title
            and text.words.issuperset(entry.fingerprint.title)
            and _is_from_elsewhere(entry, turn)
            for entry in self._everything()
        )

    def _holder(self, receipt: Receipt) -> Turn | None:
        """Where an agent repeats the person, the words are the person's."""
        holders = (
            turn
            for turn in self._turns
            if turn.session == receipt.session and occurs_in(receipt.quote or "", turn.text)
        )
        return max(holders, key=lambda turn: (turn.is_new, turn.role == "user"), default=None)

    def _exchange(self, turn: Turn) -> list[Turn]:
        """The turn, with its prompt or its answer."""
        other = turn.number + (1 if turn.role == "user" else -1)
        beside = (one for one in self._turns if (one.number, one.session) == (other, turn.session))
        return [turn, *beside]


def _is_their_word(sentences: list[str], proposal: Proposal) -> bool:
    """A person changes an entry in few words or in its own, and may lay down its rule again."""
    if proposal.operation != "add":
        return not all(map(_ASKS.match, sentences))
    proposed = words_of("\n".join(proposal.fields.values()))
    is_theirs_to_say = proposal.kind in ("note", "decision", "user")
    return is_theirs_to_say and any(_states(one) and _tells(one, proposed) for one in sentences)


def _bears_on(sentence: str, proposed: Words) -> bool:
    shares_a_word = not _ASKS.match(sentence) and not proposed.isdisjoint(words_of(sentence))
    return shares_a_word or is_negated(sentence)


def _states(sentence: str) -> bool:
    return not sentence.rstrip().endswith(("?", "？")) and not _ASKS.match(sentence)


def _tells(sentence: str, words: Words) -> bool:
    has_literal = not words.isdisjoint(_literals(sentence))
    return has_literal or len(_words(sentence) & words) >= _FEWEST_TELLING_WORDS


def _literals(text: str) -> Words:
    """The words of commands, paths and numbers."""
    return _words(" ".join(_LITERAL.findall(text)))


def _closest(words: Words, texts: Iterable[Words]) -> Words:
    """The text that has most of the words, if it has half of them."""
    text = max(texts, key=lambda one: (len(words & one), len(one)), default=Words())
    return text if 2 * len(words & text) >= len(words) else Words()


def _read_in_the_repo(turn: Turn, entries: Sequence[Entry]) -> list[Entry]:
    """Those that the turn names or copies, or all of them if it speaks of the memory."""
    if not _NAMES_MEMORY.search(turn.text):
        entries = [one for one in entries if one.title in turn.text or _is_pasted(one, turn)]
    return [one for one in entries if _is_from_elsewhere(one, turn)]


def _is_pasted(entry: Entry, turn: Turn) -> bool:
    """With its id or a field's label, which we wrote and nobody says."""
    first = entry.first_line
    is_copied = ":** " in first and (first in turn.text or first.replace("**", "") in turn.text)
    return is_copied or short_id(entry.id) in turn.text


def _is_from_elsewhere(entry: Entry, turn: Turn) -> bool:
    is_from_here = turn.session in entry.raw and any(
        one.session == turn.session for one in entry.receipts
    )
    return not (entry.is_draft or is_from_here)


def _words(text: str) -> Words:
    return words_of(_ABOUT_AN_ENTRY.sub(" ", text))


def _sentence(turn: Turn, receipt: Receipt) -> str:
    """The one that holds the quote, or the quote if it runs over several."""
    quote = receipt.quote or ""
    return next((one for one in clauses(turn.text) if occurs_in(quote, one)), quote)
