"""Which sentences the person said themselves, about the work, and meant to last."""

import re
from collections.abc import Iterator
from itertools import takewhile

from metadocs.engines.extractive.turns import PromptTurn, phrases

# Longer messages are pasted documents or plans, which are not the person's own statements.
_OWN_WORDS_CHARS = 800
_OWN_WORDS_LINES = 5
_FROM_AGENT = ("Asked: ", "Accepted plan:", "Implement the following plan:")
_REPORTED = phrases(
    r"(?:says?|said|wrote|writes|replied|answered|sent|suggests?|suggested)(?=[^:]{0,40}:)"
    r"|(?:he|she|they|it|readme|docs?|bot|reviewer|guide) (?:says?|said|wrote|wants?)"
    r"|according to|pasted?|forwarded"
)
_OWN_HEADING = re.compile(
    r"(?i)(?:please |(?:a few|some|two|three|my|our|new|ground|house) )*"
    r"(?:remember(?: this| that)?|rules?|important|from now on|going forward):"
)
_TAKEN_BACK = phrases(r"(?:no|hm+|oh),? wait|wait,? no|actually|scratch that|never ?mind")
_TAKEN_BACK_LATER = phrases(
    r"scratch that|take (?:\w+ )?back|changed my mind|on second thoughts?|forget (?:that|what I)"
)
_FOR_A_WHILE = phrases(
    r"today|tonight|tomorrow|for now|right now|for the moment"
    r"|this (?:time|once|morning|afternoon|week|session|task|PR)"
)
_NAME_FROM_CODE = re.compile(r"`|\w[_/]\w|\w\.[a-z]{2,4}\b|[a-z][A-Z]|\b[A-Z]{3,}|(?<!\S)--?[a-z]")
_OF_THE_WORK = phrases(
    r"(?:api|branch|bug|build|cache|ci|class|code|column|command|comment|commit|config|container"
    r"|database|dependenc[yi]|deploy|docker|doc|endpoint|error|file|flag|folder|format|function|git"
    r"|import|indent|librar[yi]|lint|log|main|merge|migration|module|npm|package|pr|prod|production"
    r"|push|python|quer[yi]|queue|rebase|release|repo|run|schema|script|server|sql|staging|tab"
    r"|table|test|type|variable|version)(?:e?s|e?d|ing)?"
)


def lasting_statements(turns: list[PromptTurn]) -> Iterator[tuple[PromptTurn, str]]:
    prompts = [(place, turn) for place, turn in enumerate(turns) if turn.role == "user"]
    # Rules cannot tell what is taken back, so all that came before is in doubt.
    start = max(
        (place for place, turn in prompts if _TAKEN_BACK_LATER.search(turn.text)), default=0
    )
    for place, turn in prompts:
        if place < start or not turn.is_new or not is_own_words(turn):
            continue
        answer = turns[place + 1].text if place + 1 < len(turns) else ""
        for number, sentence in enumerate(takewhile(_brings_in_no_one, turn.sentences)):
            rest = " ".join(turn.sentences[number:])
            passing = _TAKEN_BACK.search(rest) or _FOR_A_WHILE.search(sentence)
            if not passing and not sentence.endswith("?") and _is_of_the_work(sentence, answer):
                yield turn, sentence


def is_own_words(turn: PromptTurn) -> bool:
    lines = [line for line in turn.prose if line.strip()]
    short = len(lines) <= _OWN_WORDS_LINES and sum(map(len, lines)) <= _OWN_WORDS_CHARS
    has_heading = any(line.startswith("#") for line in lines)
    return short and not has_heading and not turn.text.startswith(_FROM_AGENT)


def _brings_in_no_one(sentence: str) -> bool:
    """Nothing shows where pasted words end, so all that follows their introduction is left out."""
    introduces = sentence.endswith(":") and not _OWN_HEADING.fullmatch(sentence)
    return not introduces and not _REPORTED.search(sentence)


def _is_of_the_work(*texts: str) -> bool:
    return any(_NAME_FROM_CODE.search(text) or _OF_THE_WORK.search(text) for text in texts)
