"""Recalled text that an agent repeats is no evidence, in whatever words the model proposes it.

The model's wording cannot be trusted to show a repeat, but its quotes can: code has found them
in the dialogue. So the quotes are compared with what agents were given.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache, cached_property
from itertools import chain

from metadocs.base.language import clauses, is_negated
from metadocs.distill.dialogue import Turn
from metadocs.distill.receipts import occurs_in
from metadocs.entries.entry import END_CHARS, Entry, Receipt
from metadocs.entries.hold import HoldCode
from metadocs.entries.ids import short_id
from metadocs.entries.kinds import KINDS
from metadocs.entries.proposal import Proposal
from metadocs.entries.similarity import words_of
from metadocs.recall.served import Served

Words = frozenset[int]

# A sentence repeats a text that has this share of its words.
_REPEATED = 0.5
_FEWEST_REPEATED_WORDS = 3
# A proposal is about a text when they share this much of the shorter one.
_ABOUT = 0.4
# A person's turn counts as a paste only when it has this share of a text that is this long.
_PASTED = 0.7
_FEWEST_PASTED_WORDS = 12
# One new word can be chance, and cannot make a new entry.
_FEWEST_NEW_WORDS = 2
# A story is new, however badly it is quoted, when this much of it is told beside the echo.
_TOLD_BESIDE = 0.3
_FEWEST_TOLD_WORDS = 5
_ONLY_ECHOES = "its receipts fail: they only repeat what an agent recalled"
_NEARLY_AN_ECHO = "its receipts differ in only a word or two from what an agent recalled"

_LITERAL = re.compile(r"`[^`]+`|\S*[0-9]\S*[0-9]\S*|\S+[/_]\S+")
# What recall says about an entry, and not what the entry says.
_ID_OR_DATE = re.compile(r"\b(?:[0-9A-Z]{26}|(?=[A-Z]*[0-9])[0-9A-Z]{8}|\d{4}-\d\d-\d\d)\b")
_CHANGE = re.compile(
    r"""\b(?:no\ longer|any\ ?more|out\ of\ date|outdated|obsolete|stale|wrong|incorrect|changed
    |renamed|moved|replaced|removed|switched|instead|now|however|actually|turns\ out)\b""",
    re.IGNORECASE | re.VERBOSE,
)
_OBJECTION = re.compile(r"\b(?:no|not|never|always|stop|forget|drop)\b|n['’]t\b", re.IGNORECASE)
_QUESTION = re.compile(
    r"[?？]\W*$|^\W*(?:please )?(?:what|why|how|remind me|tell me|show me|recall|look up)\b",
    re.IGNORECASE,
)
_ATTRIBUTION = re.compile(
    rf"""\bmetadocs\b|\b(?:{"|".join(re.escape(kind.file) for kind in KINDS.values())})
    |\bI\ (?:recall|remember)
    |\b(?:from|in|to|per)\ (?:(?:the|my|our|your)\ )?(?:[\w'’]+\ )?(?:memory|notes)\b
    |\b(?:memory|notes|brief)\ (?:says?|shows?|has|have)\b|\brecalled\b""",
    re.IGNORECASE | re.VERBOSE,
)
_LEAD_IN = words_of(
    "according memory metadocs recall recalled remember note notes entry brief says found "
    "project earlier previous previously known per id kind bug action decision date origin "
    "distiller person agent freshness fresh unknown pinned draft"
)


class Echoes:
    """The recalled texts that one prompt's dialogue repeats.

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
        self._everything = everything

    def without_echo(self, proposal: Proposal) -> Proposal | None:
        """The proposal less the receipts that repeat memory. None if it rests on nothing else."""
        if not self._repeated:
            return proposal
        proposed = words_of("\n".join(proposal.fields.values()))
        kept = tuple(one for one in proposal.receipts if not self._is_echo(one, proposal, proposed))
        if kept == proposal.receipts and not self._is_about_an_echo(proposal, proposed):
            return proposal
        if not any(self._brings_news(one, proposal, proposed) for one in kept):
            if not self._is_told_beside(proposal, proposed):
                in_doubt = self._may_differ(proposal, proposed)
                return proposal.held_for(HoldCode.ECHO, _NEARLY_AN_ECHO) if in_doubt else None
            if not any(turn.is_new for one in kept for turn in self._holders(one)):
                return proposal.held_for(HoldCode.ECHO, _ONLY_ECHOES)
        had_user, has_user = (
            any(one.role == "user" for one in receipts) for receipts in (proposal.receipts, kept)
        )
        if proposal.fields.get("type") == "rule" and had_user and not has_user:
            return proposal.held_for(HoldCode.ECHO, _ONLY_ECHOES)
        return replace(proposal, receipts=kept)

    @cached_property
    def _repeated(self) -> dict[Turn, list[Words]]:
        """The texts that each turn repeats, for the turns that repeat any."""
        said = {turn: words_of(turn.text) for turn in self._turns}
        served = _Texts(self._served, frozenset().union(*said.values()))
        still_held = cache(self._is_still_held)
        traced = _with_a_trace_in(self._turns, self._near)
        found = {}
        for turn in self._turns:
            entries = _plainly_read(turn, self._near, traced)
            read = _Texts((Served(one.recalled_words, time=0) for one in entries), said[turn])
            texts = [
                text.words
                for text in (*served.repeated_in(turn), *read.repeated_in(turn))
                if text.time <= turn.time or still_held(text.words, turn.session)
            ]
            if texts:
                found[turn] = texts
        return found

    @cached_property
    def _recalled_words(self) -> Words:
        return frozenset().union(*(text for texts in self._repeated.values() for text in texts))

    def _is_still_held(self, text: Words, session: str) -> bool:
        """A turn's time can be wrong. Leaving it out loses nothing if another one told its tale."""
        return any(
            title <= text and not _comes_from(entry, session) for entry, title in self._titles
        )

    @cached_property
    def _titles(self) -> list[tuple[Entry, Words]]:
        entries = (entry for entry in self._everything() if not entry.is_draft)
        return [(entry, title) for entry in entries if (title := words_of(entry.title))]

    def _is_about_an_echo(self, proposal: Proposal, proposed: Words) -> bool:
        target = self._target(proposal)
        subjects = [proposed, *([words_of(target.title)] if target else [])]
        return any(
            len(words & text) >= max(_ABOUT * min(len(words), len(text)), _FEWEST_NEW_WORDS)
            for texts in self._repeated.values()
            for text in texts
            for words in subjects
        )

    def _target(self, proposal: Proposal) -> Entry | None:
        return next((one for one in self._near if one.id == proposal.entry_id), None)

    def _may_differ(self, proposal: Proposal, proposed: Words) -> bool:
        """One word can be a loose retelling, or all of the news. Only the person can tell."""
        target = self._target(proposal)
        return any(
            self._may_change(target, passage, proposal, proposed)
            if target
            else self._has_another_subject(turn, passage, proposal)
            for receipt in proposal.receipts
            for turn in self._holders(receipt)
            if turn.is_new and not _asks(turn, passage := _passage(turn, receipt.quote or ""))
        )

    def _may_change(self, target: Entry, passage: str, proposal: Proposal, proposed: Words) -> bool:
        """As with "bun" for "pnpm", or a "not". A model that keeps to what was said means it."""
        if is_negated(passage) and not is_negated(f"{target.title}\n{target.body}"):
            says_not = is_negated("\n".join(proposal.fields.values()))
            is_its_own = len(words_of(passage) & words_of(target.body)) >= _FEWEST_REPEATED_WORDS
            if is_its_own and (says_not or proposal.operation == "retire"):
                return True
        unsaid = proposed - words_of(passage) - self._recalled_words
        return bool(self._new(passage) & proposed) and len(unsaid) < _REPEATED * len(proposed)

    def _has_another_subject(self, turn: Turn, passage: str, proposal: Proposal) -> bool:
        """The same steps or the same fault, for something else that the person has named."""
        if turn.role != "user" and _ATTRIBUTION.search(passage):
            return False
        subject = self._new(passage) & words_of(proposal.fields.get("title", ""))
        return any(
            subject & words_of(one.text)
            for one in self._turns
            if one.role == "user" and one.session == turn.session
        )

    def _is_echo(self, receipt: Receipt, proposal: Proposal, proposed: Words) -> bool:
        holders = self._holders(receipt)
        return bool(holders) and all(
            self._only_repeats(turn, receipt.quote or "", proposal, proposed) for turn in holders
        )

    def _only_repeats(self, turn: Turn, quote: str, proposal: Proposal, proposed: Words) -> bool:
        if turn not in self._repeated:
            return False
        recalled = frozenset().union(*self._repeated[turn])
        passage = _passage(turn, quote)
        if turn.role == "user":
            return _own_words(passage) <= recalled and not _is_short_objection(passage)
        quoted = _own_words(quote)
        repeats = len(quoted & recalled) >= _REPEATED * len(quoted)
        return repeats and not self._tells_of_a_change(passage, proposal, proposed)

    def _tells_of_a_change(self, passage: str, proposal: Proposal, proposed: Words) -> bool:
        """A change is told in the old words, so it shows in a new literal or in a word for it."""
        if self._has_new_literal(passage, proposed):
            return True
        says_so = self._new(" ".join(_CHANGE.findall(passage)))
        return bool(says_so and (proposal.operation == "retire" or self._new(passage) & proposed))

    def _has_new_literal(self, passage: str, proposed: Words) -> bool:
        return bool(self._new(" ".join(_LITERAL.findall(passage))) & proposed)

    def _is_told_beside(self, proposal: Proposal, proposed: Words) -> bool:
        """Whether the quoted turns have a new literal of the proposal, or much of its story."""
        told: set[int] = set()
        for turn in {turn for one in proposal.receipts for turn in self._holders(one)}:
            if not turn.is_new:
                continue
            for sentence in clauses(turn.text):
                if _asks(turn, sentence):
                    continue
                if self._has_new_literal(sentence, proposed):
                    return True
                if len(new := self._new(sentence)) > _REPEATED * len(words_of(sentence)):
                    told |= new & proposed
        return len(told) >= max(_TOLD_BESIDE * len(proposed), _FEWEST_TOLD_WORDS)

    def _brings_news(self, receipt: Receipt, proposal: Proposal, proposed: Words) -> bool:
        for turn in (turn for turn in self._holders(receipt) if turn.is_new):
            passage = _passage(turn, receipt.quote or "")
            if _asks(turn, passage):
                if self._has_new_literal(passage, proposed):
                    return True
                continue
            if self._tells_of_a_change(passage, proposal, proposed):
                return True
            if len(self._new(passage) & proposed) >= _FEWEST_NEW_WORDS:
                return True
            if turn.role == "user" and self._is_the_persons_word(passage, proposal, proposed):
                return True
            if proposal.operation == "retire" and self._new(passage) & proposed:
                return True
        return False

    def _is_the_persons_word(self, passage: str, proposal: Proposal, proposed: Words) -> bool:
        """A person corrects an entry in few words, and may lay down its rule again elsewhere."""
        if proposal.operation == "retire":
            return True
        shared = words_of(passage) & proposed
        if proposal.operation == "update":
            objects = _OBJECTION.search(passage) or _CHANGE.search(passage)
            return bool(objects or shared - self._recalled_words)
        return proposal.kind in ("note", "decision", "user") and len(shared) >= _FEWEST_NEW_WORDS

    def _new(self, text: str) -> Words:
        return _own_words(text) - self._recalled_words

    def _holders(self, receipt: Receipt) -> list[Turn]:
        holders = [
            turn
            for turn in self._turns
            if turn.session == receipt.session and occurs_in(receipt.quote or "", turn.text)
        ]
        return [turn for turn in holders if turn.is_new] or holders


class _Texts:
    """Recalled texts, found by their words."""

    def __init__(self, texts: Iterable[Served], said: Words) -> None:
        self._texts = list(texts)
        self._with_word: dict[int, list[int]] = defaultdict(list)
        for place, text in enumerate(self._texts):
            for word in text.words & said:
                self._with_word[word].append(place)

    def repeated_in(self, turn: Turn) -> set[Served]:
        if not self._with_word:
            return set()
        if turn.role == "user":
            return {
                text
                for text, shared in self._sharing(words_of(turn.text), _FEWEST_PASTED_WORDS)
                if shared >= _PASTED * len(text.words)
            }
        return {
            text
            for words in map(_own_words, clauses(turn.text))
            for text, shared in self._sharing(words, min(len(words), _FEWEST_REPEATED_WORDS))
            if shared >= max(_REPEATED * min(len(words), len(text.words)), _FEWEST_REPEATED_WORDS)
            or (shared == len(words) and words == text.words - _LEAD_IN)
        }

    def _sharing(self, words: Words, at_least: int) -> list[tuple[Served, int]]:
        counts = Counter(chain.from_iterable(self._with_word.get(word, ()) for word in words))
        return [(self._texts[place], count) for place, count in counts.items() if count >= at_least]


def _with_a_trace_in(turns: Sequence[Turn], entries: Sequence[Entry]) -> list[Entry]:
    """The few that a turn may name or copy. To search each turn for every entry is too slow."""
    text = "\n".join(turn.text for turn in turns)
    runs = {text[start : start + END_CHARS] for start in range(len(text))}
    return [entry for entry in entries if not (entry.ends and runs.isdisjoint(entry.ends))]


def _plainly_read(turn: Turn, entries: Sequence[Entry], traced: Sequence[Entry]) -> list[Entry]:
    """Entries that a turn may have from the repo itself: it names them, or speaks of memory."""
    speaks_of_memory = turn.role != "user" and _ATTRIBUTION.search(turn.text)
    if not speaks_of_memory:
        entries = [one for one in traced if short_id(one.id) in turn.text or _is_copied(one, turn)]
    return [one for one in entries if not one.is_draft and not _comes_from(one, turn.session)]


def _is_copied(entry: Entry, turn: Turn) -> bool:
    """With a field's label, or with its title: either was written by us and not by a session."""
    first = entry.first_line
    if ":** " in first and (first in turn.text or first.replace("**", "") in turn.text):
        return True
    return (
        entry.title in turn.text
        and entry.title not in entry.body
        and all(occurs_in(part, turn.text) for part in entry.prose.split("\n")[:2])
    )


def _comes_from(entry: Entry, session: str) -> bool:
    return session in entry.raw and any(receipt.session == session for receipt in entry.receipts)


def _own_words(text: str) -> Words:
    return words_of(_ID_OR_DATE.sub(" ", text)) - _LEAD_IN


def _asks(turn: Turn, passage: str) -> bool:
    return turn.role == "user" and bool(_QUESTION.search(passage))


def _is_short_objection(passage: str) -> bool:
    """Such as "No, not that", whose words are all filler."""
    return not words_of(passage) and bool(_OBJECTION.search(passage))


def _passage(turn: Turn, quote: str) -> str:
    """The sentence that holds a quote, or the quote if it runs over several."""
    return next((one for one in clauses(turn.text) if occurs_in(quote, one)), quote)
