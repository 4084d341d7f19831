"""Recognising an entry's error in a prompt or in a command's output.

An error is known when a text repeats it word for word to its end. Numbers, ids and folders may
differ, and so may the clauses that a logger puts in front. On a line that reports a failure, the
name of a test is a sign too.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from metadocs.base.language import FILLER
from metadocs.base.patterns import lazy_pattern
from metadocs.base.text import blocks, both_ends
from metadocs.recall.search.source_lines import is_source
from metadocs.recall.search.terms import folded, is_unspaced, tokens, without_folders

_TEXT_CHARS = 200_000
_SYMPTOM_CHARS = 10_000
_LINE_CHARS = 1000
_GOES_ON = lazy_pattern(r" (?:when|whenever|after|on|during|because|if|and) ")
_QUOTED = lazy_pattern(
    r"`([^`\n]+)`|\"([^\"\n]+)\"|“([^”\n]+)”|「([^」\n]+)」|«([^»\n]+)»|'(?<!\w')([^'\n]+)'(?!\w)"
)
_NAMED = lazy_pattern(
    r"\b(?:[A-Z]\w*(?:Error|Exception)|[Ee]rror|ERROR|fatal|FATAL|panic)(?:\[\w+\])?: "
)
_TROUBLE = lazy_pattern(
    r"error|exception|fail|fatal|panic|cannot|can't|could ?n[o']t|unable|invalid|denied|refused"
    r"|reject|\bnot\b|\bno\b|too (?:many|l)|timed? ?out|expected|unknown|missing|mismatch|exceed"
    r"|violat|deadlock|abort|killed|fault|illegal|unsupported|already|out of|reset by|broken"
    r"|conflict|locked|undefined|expired|forbidden|unauthori|overflow|exhaust|错误|失败|无法|エラー|失敗"
    r"|异常|超时|拒绝|不存在|ません|切れ|無効|오류|실패|ошибк|не удалось"
    r"|erreur|échec|impossible|fehl|fall[oó]|falh"
)
_BOILERPLATE = lazy_pattern(
    r"\s*(?:Traceback \(most|File \"|at |During handling|The above exception|raise |\$ )"
)
# A constant such as ERR_OSSL_EVP_UNSUPPORTED names one error all by itself.
_CONSTANT = lazy_pattern(r"\b(?:ERR|ERROR|E)(?:_[A-Z0-9]+){2,}\b")
_LABELS = ("error", "exception", "fatal", "panic", "warning", "fail", "cannot", "not al", "denied")
_REPORT = lazy_pattern(
    r"(?i)(?:error|exception|fatal|panic|warning|failed)(?:\[\w+\])?:|(?-i:\bERROR\b)"
    r"|: .{0,200}\b(?:cannot|not allowed|denied|failed)\b"
)
_FAILED_TEST = lazy_pattern(r"\b(?:FAIL|FAILED|ERROR)\b")
# These lines are made of the project's own names, so they are like many an entry.
_OF_OWN_CODE = lazy_pattern(r"\W*FAIL|.*\.\w+:\d+:")
_TAG = r"\s*\[[A-Za-z][\w:.-]*\] "
# A program's tag, a time or a level.
_LOGGED = lazy_pattern(
    rf"{_TAG}(?!\$)|\W{{0,9}}(?:\d{{4}}[-/]\d\d[-/]\d\d[ T])?\d\d:\d\d:\d\d"
    r"|.{0,80}(?:\b(?:DEBUG|INFO|WARN|WARNING|ERROR)\b|\blevel(?:=|\": ?\")\w)"
)
_MOST_LOGGED = 20
# Advice follows a complaint, which may itself have no label.
_ADVICE = ("hint:", "help:")
_BEFORE_ADVICE = 2
_TEST_NAME = lazy_pattern(r"\b(?:Test[A-Z_]|test_)\w{10,}\b(?!\.\w)")
_VARIES = re.compile(r"[0-9].*|(?=.*[0-9])[0-9a-f-]{6,}|[ux][0-9a-f]{2,4}|[a-z]+[_-][0-9].*")
_LEAST_WORDS = 4
# A paste may be cut off. This many words from the start will then do.
_LEAST_IF_CUT = 6


class Sign(NamedTuple):
    # The name of a test, or else a message.
    is_test: bool
    # One of its words, to look it up by.
    anchor: str
    words: str


def in_symptom(text: str) -> set[Sign]:
    """The errors that a bug or a gotcha tells of, whether or not it quotes them."""
    constants = {Sign(False, one.lower(), one.lower()) for one in _CONSTANT.findall(text)}
    return constants | _forms([*_quoted(text), *_in_sentences(text)])


def in_quotes(text: str) -> set[Sign]:
    return _forms(_quoted(text))


def of_tests(text: str) -> set[Sign]:
    return {Sign(True, name.lower(), name.lower()) for name in _TEST_NAME.findall(text)}


class Printed:
    """A text that may show errors. It may be long, so only some lines are read closely."""

    def __init__(self, text: str, skips_source: bool) -> None:
        text = folded(both_ends(text, _TEXT_CHARS))
        self._lines = text.splitlines()
        self._lower = text.lower().splitlines()
        self._skips_source = skips_source
        self._read: dict[int, str] = {}
        self._places: dict[str, list[int]] = {}
        self.words = set(tokens(" ".join(set(text.lower().split()))))
        if not text.isascii():
            self.words.update(filter(is_unspaced, set(text)))

    def repeats(self, sign: Sign) -> int:
        """How many words of an error it repeats, or 0 if that is not enough."""
        if sign.is_test:
            lines = (self._lines[at] for at in self._lines_with(sign.anchor))
            failed = (line for line in lines if _FAILED_TEST.search(line))
            return int(any(sign.words in words_of(line) for line in failed))
        words = sign.words.split()
        if not self.words.issuperset(words[:_LEAST_IF_CUT]):
            return 0
        longest = 0
        for at in self._lines_with(sign.anchor):
            # A terminal may have wrapped it.
            around = "".join(self._words_at(near) for near in range(at - 1, at + 3))
            if f" {sign.words} " in f"{around} ":
                return len(words)
            for cut in range(max(longest + 1, _LEAST_IF_CUT), len(words)):
                if self._words_at(at).endswith(f" {' '.join(words[:cut])}"):
                    longest = cut
        return longest

    def reports(self) -> list[str]:
        """The lines that are worded as a program's report of a failure."""
        places = sorted({at for label in _LABELS for at in self._lines_with(label)})
        lines = dict.fromkeys(self._lines[at][:_LINE_CHARS] for at in places)
        reports = (line for line in lines if _REPORT.search(line))
        return list(filter(_is_message, reports))

    def passages(self) -> list[str]:
        """Lines that tell of a failure only together: a short log, and what comes before advice."""
        lines = [line[:_LINE_CHARS] for line in self._lines]
        logged = [line for line in dict.fromkeys(lines) if _LOGGED.match(line)]
        # A long log has a line about everything.
        groups = [logged] if len(logged) <= _MOST_LOGGED else []
        for label in _ADVICE:
            places = (at for at in self._lines_with(label) if self._lower[at].startswith(label))
            groups += [lines[max(at - _BEFORE_ADVICE, 0) : at + 1] for at in islice(places, 1)]
        return ["\n".join(filter(_is_message, group)) for group in groups if group]

    def _lines_with(self, anchor: str) -> list[int]:
        if anchor not in self._places:
            self._places[anchor] = [at for at, line in enumerate(self._lower) if anchor in line]
        return self._places[anchor]

    def _words_at(self, at: int) -> str:
        """Each has a space in front."""
        if not 0 <= at < len(self._lines):
            return ""
        if at not in self._read:
            line = self._lines[at]
            is_skipped = self._skips_source and is_source(line[:_LINE_CHARS])
            self._read[at] = "" if is_skipped else "".join(f" {word}" for word in words_of(line))
        return self._read[at]


def _is_message(line: str) -> bool:
    said = re.sub(f"^{_TAG}", "", line)
    return not (is_source(said) or _OF_OWN_CODE.match(said))


def _forms(messages: Iterable[str]) -> set[Sign]:
    """The ways in which they may appear."""
    found = set()
    for message in messages:
        if not _may_be_error(message):
            continue
        for statement in (re.split(r"; |\. |…|\.\.\.", message)[0], message):
            clauses = statement.split(": ")[:12]
            for start in range(len(clauses)):
                tail = ": ".join(clauses[start:])
                words = words_of(tail)
                if len(words) >= _least(tail, is_whole=start == 0):
                    found.add(Sign(False, max(words[:_LEAST_IF_CUT], key=len), " ".join(words)))
    return found


def _may_be_error(message: str) -> bool:
    # A command is no error for having a flag such as --no-verify.
    flagless = re.sub(r" --?\w\S*", "", message)
    return not _BOILERPLATE.match(message) and _tells_of_trouble(flagless)


def _tells_of_trouble(text: str) -> bool:
    return bool(_TROUBLE.search(text.lower()))


def words_of(text: str) -> list[str]:
    words: list[str] = []
    for token in tokens(without_folders(text).lower()):
        if is_unspaced(token[0]):
            words += token
        elif not _VARIES.fullmatch(token[:80]):
            words.append(token)
    return words


def _least(message: str, is_whole: bool) -> int:
    if any(map(is_unspaced, message)):
        return 2 * _LEAST_WORDS
    if _NAMED.match(message) and re.search(r"['\"`]\w", message):
        return 2
    return _LEAST_WORDS - is_whole if _tells_of_trouble(message) else _LEAST_IF_CUT


def _quoted(text: str) -> Iterator[str]:
    for fence, lines in blocks(text[:_SYMPTOM_CHARS]):
        for line in (line[:_LINE_CHARS] for line in lines):
            if fence is None:
                # One word, such as a path or a name, is no message.
                spans = ("".join(groups) for groups in _QUOTED.findall(line))
                yield from (span for span in spans if " " in span or not span.isascii())
            else:
                yield line


def _in_sentences(text: str) -> Iterator[str]:
    for fence, lines in blocks(text[:_SYMPTOM_CHARS]):
        if fence is None:
            for line in lines:
                for sentence in re.sub(r"`[^`]*`", ". ", line[:_LINE_CHARS]).split(". "):
                    yield from _unquoted(sentence)


def _unquoted(sentence: str) -> Iterator[str]:
    """What starts as an error does, or else a sentence too particular to be repeated by chance."""
    if start := _NAMED.search(sentence) or re.search(r"(?<!\S)\S+: ", sentence):
        # The sentence may go on after the error has ended.
        yield _GOES_ON.split(sentence[start.start() :])[0]
        yield sentence[start.start() :]
    elif _may_be_error(sentence) and len(set(words_of(sentence)) - FILLER) >= _LEAST_WORDS:
        yield sentence
