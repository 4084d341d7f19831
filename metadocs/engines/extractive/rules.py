"""The rules, for English. Each wants several signs to agree, and gives up at any sign of doubt."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from metadocs.engines.extractive.statements import is_own_words, lasting_statements
from metadocs.engines.extractive.turns import PromptTurn, phrases


@dataclass(frozen=True)
class Pick:
    kind: str
    title: str
    fields: dict[str, str]
    evidence: list[tuple[PromptTurn, str]]


_ERROR_LINE = re.compile(
    r"\w(?:Error|Exception)\b|\bE[A-Z]{4,12}\b:|^(?i:error|fatal|panic|failed|fail)\b"
    r"|\b(?i:error|fatal|denied|refused|rejected):"
)
_TROUBLE = phrases(
    r"errors?|exception|crash(?:es|ed|ing)?|fail(?:s|ed|ing)|broken|(?:is|are) wrong|hangs?|NaN"
    r"|(?:returns?|gives?|with) (?:an? )?50[0-4]|times? out"
    r"|(?:doesn'?t|does not|stopped) work(?:ing)?"
)
_CAUSE = phrases(
    r"because|(?:root|the) cause|caused by|due to|the (?:problem|issue|bug|reason) (?:was|is)"
)
_CONSEQUENCE = re.compile(r", (?:so|which|and that) ")
_FIX = phrases(r"fix(?:ed)?|now|changed|replaced|switched|moved|added|removed|pinned|wrapped")
_PASSING = re.compile(
    r"(?:test|spec|suite)\S*.{0,120}?\b(?:pass(?:es|ed|ing)?|green)\b"
    r"|\b[1-9][0-9]* (?:tests? )?pass(?:ed|ing)\b|^✓ |\bit fail(?:s|ed)\b.{0,60}\bpasses\b",
    re.IGNORECASE,
)
_UNPROVEN = phrases(
    r"should|would|might|may|if|once|until|will|probably|likely|maybe|try|no longer"
    r"|not|\w+n't|[1-9][0-9]* (?:failed|failing)"
)
_DOUBT = phrases(
    r"still (?:fail\w*|broken|crash\w*|happens|red)|not (?:yet |been )?(?:fixed|sure|tested|run)"
    r"|(?:can't|cannot|couldn't|haven't|didn't) (?:\w+ )?(?:reproduced?|verif\w+|test\w*|fix\w*"
    r"|run)"
    r"|workaround|for now|stopgap|skipped the test|a guess"
)
_OWN_SLIP = phrases(
    r"typo|misspel\w+|mistyped|my (?:own )?(?:mistake|bad|slip|(?:last|earlier|previous) \w+)"
    r"|because I|I(?: had|'d)? (?:accidentally|forgot|broke|introduced)"
)
# Making the test agree with the code may only hide the bug.
_TEST_BENT = phrases(
    r"(?:changed|updated|relaxed|loosened|removed|disabled|regenerated) (?:\w+ ){0,2}"
    r"(?:expected|expectations?|assertions?|snapshots?|tests?)"
)
_RECALLED = phrases(
    r"(?:from|in|according to) (?:my|our|your|the project's) (?:memory|notes)|^from memory"
    r"|according to (?:the|that|an?) (?:note|entry)|(?:memory|notes?|entry) says"
)
_RETRACTED = phrases(
    r"I was wrong|(?:diagnosis|fix|change) was wrong|(?:was not|wasn't) (?:it|the cause)"
    r"|reverted|rolled (?:\w+ )?back|(?:not|isn't|wasn't) (?:\w+ly )?fixed|only hid|is back again"
    r"|still (?:fail\w*|broken|crash\w*|happen\w*)"
)
_OBJECTION = phrases(
    r"^no(?:pe)?|still|revert|undo|(?:didn'?t|doesn'?t|does not|did not) (?:work|help|fix)"
    r"|same (?:error|problem)|put it back|never ?mind|scratch that|forget (?:that|it)"
)
_WORKED = phrases(
    r"(?:I|we) ran|worked|succeeded|successfully|deployed|released|published|rebuilt|refreshed"
    r"|restored|^done|is (?:now )?live"
)
_WENT_WRONG = phrases(r"fail(?:ed|s)|denied|error|couldn't|can't|cannot|haven't|didn't")
_ADVICE = phrases(r"you (?:can|could|should|need)|would|try|my plan|I'll|I will|next steps?")
_REQUEST = re.compile(
    r"(?:^|, |\b(?:ok|now|please|you|to|let'?s|do I) )(?:ship|deploy|release|publish|(?:re)?build"
    r"|(?:re)?gen(?:erate)?|refresh|restore|reset|(?:re)?run|set up|install|migrate|rotate|update"
    r"|upgrade|bump|cut|pull|push|resend|create|(?:re)?start|back up|sync|import|export|roll|seed"
    r"|load|clear|clean|renew|get|do) \S",
    re.IGNORECASE,
)
_SHELLS = ("sh", "bash", "shell", "zsh", "console")
_EVERYDAY = re.compile(
    r"(?:ls|cat|cd|pwd|grep|rg|wc|echo|head|tail"
    r"|git (?:status|log|diff|pull|fetch|add|commit|checkout|switch|stash))\b"
)
_NUMBERED_COMMAND = re.compile(r"\s*[0-9]+[.)] (?:\w+ )?`([^`\s]+ [^`]+|\./[^`]+)`")
_LISTED = re.compile(r"\s*[0-9]+[.)] ")
_STANDING = re.compile(
    r"\b(?:from now on|going forward|as a rule)\b"
    r"|^(?:please )?(?:remember(?: this| that)?|rule|important|note) ?[:,] "
    r".*\b(?:always|never|must)\b"
    r"|^remember(?: this)?: |^(?:please |and |also,? )?(?:always|never|don'?t ever) "
    r"(?!mind|been|seen|had|got|thought|knew|heard|again|the|an?\b|\w+(?:ed|ing|[^s]s)\b)\w",
    re.IGNORECASE,
)
_CHOICE = re.compile(
    r"((?:\bdecision:|\b(?:we|I)(?:'ve| have)? decided|\bwe(?:'ll| will|'re)? (?:go(?:ing)? with"
    r"|stick(?:ing)? with|stay(?:ing)? (?:on|with))|\blet'?s (?:go|stick) with).{3,}?)"
    r",? (because .{8,})",
    re.IGNORECASE,
)
_PROMPTS_BACK = 2


def fixed_bugs(turns: list[PromptTurn]) -> Iterator[Pick]:
    """An error, its fix, and a test that then passed."""
    used = 0
    for place, answer in _unchallenged_answers(turns):
        proof = _first(
            line
            for line in (*answer.sentences, *answer.code_lines)
            if _PASSING.search(line) and not _UNPROVEN.search(line)
        )
        prompts = [turn for turn in turns[used:place] if turn.role == "user"][-_PROMPTS_BACK:]
        reported = [(turn, said) for turn in prompts if (said := _symptom(turn))]
        story = _cause_and_fix([one for one in answer.sentences if one != proof])
        if not proof or not reported or not story or _is_doubtful_fix(answer, turns[place + 1 :]):
            continue
        (report, symptom), (cause, fix) = reported[-1], story
        # A later request in between means that this answer may be about something else.
        if report is not prompts[-1] and len(prompts[-1].text.split()) > 6:
            continue
        used = place
        fields = {"symptom": symptom, "cause": cause, "fix": fix, "proof": proof}
        yield Pick("bug", symptom, fields, [(report, symptom), (answer, fix), (answer, proof)])


def procedures(turns: list[PromptTurn]) -> Iterator[Pick]:
    """Several commands that were run for a request, and worked."""
    for place, answer in _unchallenged_answers(turns):
        steps, commands = _steps(answer)
        said = " ".join(answer.sentences)
        doubtful = _WENT_WRONG.search(said) or _ADVICE.search(said)
        if len(commands) < 2 or doubtful or not any(map(_WORKED.search, answer.sentences)):
            continue
        prompts = [turn for turn in turns[:place] if turn.role == "user"][-_PROMPTS_BACK:]
        requests = [
            (turn, sentence)
            for turn in reversed(prompts)
            for sentence in turn.sentences
            if is_own_words(turn) and _REQUEST.search(sentence)
        ]
        if requests:
            request, when = requests[0]
            evidence = [(request, when), (answer, commands[0])]
            yield Pick("action", when, {"when": when, "steps": f"\n{steps}"}, evidence)


def stated_rules(turns: list[PromptTurn]) -> Iterator[Pick]:
    for turn, sentence in lasting_statements(turns):
        if _STANDING.search(sentence) and 5 <= len(sentence.split()) <= 50:
            fields = {"type": "rule", "scope": "project", "text": sentence}
            yield Pick("note", sentence, fields, [(turn, sentence)])


def stated_decisions(turns: list[PromptTurn]) -> Iterator[Pick]:
    """A choice that the person made, with its reason in the same sentence."""
    for turn, sentence in lasting_statements(turns):
        if (choice := _CHOICE.search(sentence)) and not re.search(r"(?i)\bif\b|maybe", sentence):
            fields = {"decided": choice[1], "why": choice[2]}
            yield Pick("decision", choice[1], fields, [(turn, sentence)])


ALL = (fixed_bugs, procedures, stated_rules, stated_decisions)


def _unchallenged_answers(turns: list[PromptTurn]) -> Iterator[tuple[int, PromptTurn]]:
    for place, turn in enumerate(turns):
        reaction = _first(later.text[:200] for later in turns[place:] if later.role == "user")
        if turn.role == "assistant" and not (
            _OBJECTION.search(reaction) or _RECALLED.search(turn.text)
        ):
            yield place, turn


def _is_doubtful_fix(answer: PromptTurn, later: list[PromptTurn]) -> bool:
    # Rules cannot tell which fix is taken back, so all the earlier ones are in doubt.
    return any(sign.search(answer.text) for sign in (_DOUBT, _OWN_SLIP, _TEST_BENT)) or any(
        _RETRACTED.search(turn.text) for turn in later
    )


def _symptom(turn: PromptTurn) -> str:
    printed = _first(filter(_ERROR_LINE.search, (*reversed(turn.code_lines), *turn.sentences)))
    described = _first(filter(_TROUBLE.search, turn.sentences)) if is_own_words(turn) else ""
    return printed or described


def _cause_and_fix(sentences: list[str]) -> tuple[str, str] | None:
    full = [one for one in sentences if len(one.split()) >= 4 and not one.endswith(("?", ":"))]
    cause = _first(filter(_CAUSE.search, full)) or _first(filter(_CONSEQUENCE.search, full))
    fixes = [one for one in full if _FIX.search(one) and not re.search(r"\b(?:could|would)\b", one)]
    fix = _first(one for one in fixes if one != cause) or _first(fixes)
    if not fix:
        return None
    before, _, after = fix.partition("; ")
    if cause in ("", fix) and _FIX.search(after):
        return before, after
    # What comes just before a fix usually explains it.
    return cause or full[max(full.index(fix) - 1, 0)], fix


def _steps(answer: PromptTurn) -> tuple[str, list[str]]:
    """The steps as written, and the commands among them that are worth keeping."""
    shell = [line for language, lines in answer.code if language in _SHELLS for line in lines]
    script = [line.rstrip() for line in shell if line.strip()]
    if script and len(script) <= 30 and all(line.strip() in answer.code_lines for line in script):
        steps = "\n".join(["```sh", *script, "```"])
        prompted = [line[2:] for line in script if line.startswith("$ ")]
        commands = prompted or [line for line in script if not line.startswith(("#", " "))]
    else:
        listed = [line.strip() for line in answer.prose if _LISTED.match(line)]
        complete = listed[:1] and listed[0].startswith("1") and "```" not in "".join(listed)
        steps = "\n".join(listed)
        commands = [
            found[1] for line in listed if complete and (found := _NUMBERED_COMMAND.match(line))
        ]
    return steps, [command for command in commands if not _EVERYDAY.match(command)]


def _first(texts: Iterable[str]) -> str:
    return next(iter(texts), "")
