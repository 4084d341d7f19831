"""Recognising a bug's error in a prompt. It speaks up unasked, so it would rather miss one.

An error is known when the prompt repeats it word for word to its end. Numbers, ids and folders may
differ, and so may the clauses that a logger puts in front.
"""

import re
from collections.abc import Iterator

from metadocs.base.text import blocks
from metadocs.recall.search.filler import FILLER
from metadocs.recall.search.terms import is_unspaced, tokens

_PROMPT_CHARS = 200_000
_SYMPTOM_CHARS = 10_000
_GOES_ON = r" (?:when|whenever|after|on|during|because|if|and) "
_QUOTED = (
    r"`([^`\n]+)`|\"([^\"\n]+)\"|“([^”\n]+)”|「([^」\n]+)」|«([^»\n]+)»|(?<!\w)'([^'\n]+)'(?!\w)"
)
_NAMED = r"\b(?:[A-Z]\w*(?:Error|Exception)|[Ee]rror|ERROR|fatal|FATAL|panic)(?:\[\w+\])?: "
_TROUBLE = (
    r"(?i)error|exception|fail|fatal|panic|cannot|can't|could ?n[o']t|unable|invalid|denied|refused"
    r"|reject|\bnot\b|\bno\b|too (?:many|l)|timed? ?out|expected|unknown|missing|mismatch|exceed"
    r"|violat|deadlock|abort|killed|fault|illegal|unsupported|already|out of|reset by|broken"
    r"|locked|undefined|expired|forbidden|unauthori|overflow|exhaust|错误|失败|无法|エラー|失敗"
    r"|异常|超时|拒绝|不存在|ません|切れ|無効|오류|실패|ошибк|не удалось"
    r"|erreur|échec|impossible|fehl|fall[oó]|falh"
)
_BOILERPLATE = r"\s*(?:Traceback \(most|File \"|at |During handling|The above exception|raise |\$ )"
# A constant such as ERR_OSSL_EVP_UNSUPPORTED names one error all by itself.
_CONSTANT = r"\b(?:ERR|ERROR|E)(?:_[A-Z0-9]+){2,}\b"
_FOLDERS = re.compile(r"(?<![\w.~@-])[\w.~@-]*+[/\\](?:[\w.~@-]++[/\\])++")
_VARIES = re.compile(r"[0-9].*|(?=.*[0-9])[0-9a-f-]{6,}|[ux][0-9a-f]{2,4}|[a-z]+[_-][0-9].*")
_LEAST_WORDS = 4
# A paste may be cut off. This many words from the start will then do.
_LEAST_IF_CUT = 6


def forms(symptom: str) -> set[tuple[str, str]]:
    """The ways in which an entry's errors may appear: a word to look each up by, and its words."""
    found = {(one.lower(), one.lower()) for one in re.findall(_CONSTANT, symptom)}
    for message in _messages(symptom):
        if re.match(_BOILERPLATE, message) or not re.search(_TROUBLE, message):
            continue
        for statement in (re.split(r"; |\. |…|\.\.\.", message)[0], message):
            clauses = statement.split(": ")[:12]
            for start in range(len(clauses)):
                tail = ": ".join(clauses[start:])
                words = words_of(tail)
                if len(words) >= _least(tail, is_whole=start == 0):
                    found.add((max(words[:_LEAST_IF_CUT], key=len), " ".join(words)))
    return found


class PromptWords:
    def __init__(self, text: str) -> None:
        half = _PROMPT_CHARS // 2
        text = text if len(text) <= _PROMPT_CHARS else f"{text[:half]}\n{text[-half:]}"
        lines = [words_of(line) for line in text.splitlines()]
        self.words = {word for line in lines for word in line}
        self._running = f" {' '.join(word for line in lines for word in line)} "
        self._lines = "".join(f" {' '.join(line)}\n" for line in lines)

    def repeats(self, form: str) -> int:
        """How many words of an error it repeats, or 0 if that is not enough."""
        words = form.split()
        if f" {form} " in self._running:
            return len(words)
        if f" {' '.join(words[:_LEAST_IF_CUT])}" not in self._lines:
            return 0
        cuts = range(len(words) - 1, _LEAST_IF_CUT - 1, -1)
        return next((cut for cut in cuts if f" {' '.join(words[:cut])}\n" in self._lines), 0)


def words_of(text: str) -> list[str]:
    words: list[str] = []
    for token in tokens(_FOLDERS.sub(" ", text).lower()):
        if is_unspaced(token[0]):
            words += token
        elif not _VARIES.fullmatch(token[:80]):
            words.append(token)
    return words


def _least(message: str, is_whole: bool) -> int:
    if any(map(is_unspaced, message)):
        return 2 * _LEAST_WORDS
    if re.match(_NAMED, message) and re.search(r"['\"`]\w", message):
        return 2
    return _LEAST_WORDS - is_whole if re.search(_TROUBLE, message) else _LEAST_IF_CUT


def _messages(symptom: str) -> Iterator[str]:
    for fence, lines in blocks(symptom[:_SYMPTOM_CHARS]):
        for line in (line[:1000] for line in lines):
            if fence is not None:
                yield line
                continue
            yield from ("".join(groups) for groups in re.findall(_QUOTED, line))
            for sentence in re.sub(r"`[^`]*`", ". ", line).split(". "):
                yield from _unquoted(sentence)


def _unquoted(sentence: str) -> Iterator[str]:
    """What starts as an error does, or else a sentence too particular to be repeated by chance."""
    if start := re.search(_NAMED, sentence) or re.search(r"(?<!\S)\S+: ", sentence):
        # The sentence may go on after the error has ended.
        yield re.split(_GOES_ON, sentence[start.start() :])[0]
        yield sentence[start.start() :]
    elif len(set(words_of(sentence)) - FILLER) >= _LEAST_WORDS:
        yield sentence
