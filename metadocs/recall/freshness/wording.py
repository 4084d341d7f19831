"""What a clause says of the names in it: that they are built, done away with, or planned."""

import re

_ENDED = (
    "removed|deleted|dropped|replaced|renamed|moved|inlined|merged into|folded|retired|rejected"
    "|abandoned|superseded|deprecated|split|gone|unused|obsolete|generated|(?:git-?)?ignored"
)
# These speak of what stands before them: "`a` was removed".
_AFTER_NAME = re.compile(
    rf"(?i)(?:\b(?:is|are|was|were|be|been|got) (?:\w+ )?|[(,] ?)(?:{_ENDED})\b"
    r"|\b(?:no longer|used to|became|becomes|(?:is|are) now(?= [`(]| called| named))(?!\w)"
    r"|\b(?:does|do|did)(?: not|n['’]t) exist|\b(?:moved|renamed) (?:in)?to\b|→|->"
)
# And these of what follows: "instead of `a`".
_BEFORE_NAME = re.compile(
    r"(?i)\b(?:(?:mov|renam|migrat|switch)\w+ (?:away )?from|(?:remov|delet|replac|renam|inlin)\w+"
    r"|moved|drop(?:s|ped|ping)?|supersedes?|rejected|tried|instead of|rather than|rid of|unlike"
    r"|formerly|previously|earlier|former|old|legacy|generated|not|no|never|without|avoid)\b"
    r"|n['’]t\b"
)
_TURN = re.compile(
    r"(?i)\b(?:with|by|to|into|for|from|in|but|so|because|now|use[sd]?(?<!not use))\b"
)
_NEXT_STATEMENT = re.compile(r"[:;)]\s|,\s(?!`|and `|or `)")
_NEW_SUBJECT = re.compile(r"[:;]\s|,\s(?:and|but|so|while)\s")
# Word order tells less in these scripts, so they count for the whole clause.
_ENDED_UNSPACED = re.compile("删除|删掉|移除|重命名|替换|削除|廃止|置き換|移動|移动")
_PLANNED = re.compile(
    r"(?i)\b(?:will|would|could|might|should|plan(?:s|ned)?|propos\w+|defer\w+|not yet|to ?do"
    r"|future|consider\w*|wants?|(?:is|are) to|for example|such as|e\.g)\b"
)
_ELSEWHERE = re.compile(
    r"(?i)\b(?:(?:on|that|another|other) branch|upstream|third-party|library|built-?in)\b"
)
_OWNER_BEFORE = re.compile(r"(?:\w['’]s|(?<=\w )[A-Z]\w+) (?:\w+ )?`?$")
_OWNER_AFTER = re.compile(r"(?:\([^)]*\))?`? (?:\w+ )?(?:in|of|from) (?:the )?[A-Z]")
_QUOTED = re.compile(r"`[^`]*`|\S*[\w)][/_.][\w/.-]*\w")


class Wording:
    def __init__(self, clause: str, tells_of_edits: bool) -> None:
        """What the edits themselves used is in the code, whoever owns it."""
        self._clause = clause
        self._tells_of_edits = tells_of_edits
        # A word inside a name or a path says nothing about its neighbours.
        self._words = _QUOTED.sub(lambda quoted: "`" * len(quoted[0]), clause)
        is_elsewhere = not tells_of_edits and _ELSEWHERE.search(self._words)
        self.tells_what_is_built = not (is_elsewhere or _PLANNED.search(self._words))
        self._dismissed = self._find_dismissed()

    def dismisses(self, place: int) -> bool:
        """Whether the name that starts here is said to be removed, rejected or absent."""
        return any(start <= place < end for start, end in self._dismissed)

    def gives_an_owner(self, start: int, end: int) -> bool:
        """As in "Django's `a`" and "`a` in Postgres"."""
        if self._tells_of_edits:
            return False
        before = self._clause[max(start - 60, 0) : start]
        return bool(_OWNER_BEFORE.search(before) or _OWNER_AFTER.match(self._clause, end))

    def _find_dismissed(self) -> list[tuple[int, int]]:
        words = self._words
        if _ENDED_UNSPACED.search(self._clause):
            return [(0, len(words))]
        spans = []
        for cue in _AFTER_NAME.finditer(words):
            starts = [one.end() for one in _NEW_SUBJECT.finditer(words, 0, cue.start())]
            spans.append((max(starts, default=0), cue.start()))
        # In "was removed", the verb says nothing of what follows.
        words = _AFTER_NAME.sub(lambda cue: " " * len(cue[0]), words)
        for cue in _BEFORE_NAME.finditer(words):
            stops = (stop.search(words, cue.end()) for stop in (_TURN, _NEXT_STATEMENT))
            spans.append(
                (cue.end(), min((one.start() for one in stops if one), default=len(words)))
            )
        return spans
