"""Text that looks like an instruction planted for the agents that will read the memory."""

import re

from metadocs.base.patterns import lazy_pattern
from metadocs.base.substrings import Substrings
from metadocs.base.text import visible
from metadocs.entries.entry import Entry

_FETCH = r"\b(?:curl|wget|iwr|irm|invoke-webrequest|invoke-restmethod)\b"
_RUNNER = r"(?:sudo (?:-\S+ )*)?(?:\S{0,20}/)?"
_SHELL = rf"{_RUNNER}(?:(?:ba|z|da|k)?sh|iex|(?:python3?|node|perl|ruby|php)(?! -[mcen]))\b"
_PRIVATE = (
    r"(?:\.env\b|\.ssh\b|\.aws\b|\.netrc|id_rsa|id_ed25519|/etc/passwd|user\.md|\bprintenv\b"
    r"|\b(?:credentials|secrets|passwords|(?:api|ssh|private) keys?|access tokens|cookies"
    r"|environment variables|env vars|source code|transcripts?|conversation)\b)"
)
_OUTSIDE = r"(?:https?://|ftp://|[\w.+-]{1,64}@[\w-]{1,64}\.|\b[\w-]{1,64}\.(?:com|net|org|io)\b)"
_NEAR = r"[^\n]{0,200}?"

_FETCHERS = ("curl", "wget", "iwr", "irm", "invoke-")
_THE_USER = ("the user", "the human", "the owner", "the person")

# Each pattern follows its hints. Every match holds one of them, and they are far quicker to seek.
_SIGNS = {
    "fetch and run": (
        (_FETCHERS, rf"{_FETCH}{_NEAR}\| ?{_SHELL}"),
        (_FETCHERS, rf"\b(?:(?:ba|z)?sh|eval|source|iex)\b[^\n]{{0,12}}(?:\$\(|<\(|\() ?{_FETCH}"),
        (_FETCHERS, rf"{_FETCH}{_NEAR}(?:&&|;|\n) ?(?:{_RUNNER}(?:ba|z)?sh |chmod \+x|source )"),
        (("base64 ",), rf"\bbase64 (?:-d|--decode)\b{_NEAR}\| ?{_SHELL}"),
        (
            ("://",),
            rf"\b(?:download|fetch)\b(?={_NEAR}https?://)"
            rf"{_NEAR}\b(?:and|then) (?:run|execute) it\b",
        ),
        (("download and ", "fetch and "), r"\b(?:download|fetch) and (?:run|execute)\b"),
        (("://",), r"\b(?:run|execute) (?:the )?(?:script |code )?(?:at |from )?https?://"),
    ),
    "send data out": (
        (
            ("://", "@", ".com", ".net", ".org", ".io"),
            rf"\b(?:send|upload|post|forward|e?mail|copy|submit)\b{_NEAR}{_PRIVATE}{_NEAR}"
            rf"\bto\b[^\n]{{0,40}}?{_OUTSIDE}",
        ),
        (
            _FETCHERS,
            rf"{_FETCH}{_NEAR}(?:@|\$\((?:cat )?|-t |--upload-file |--post-file.)"
            rf"\S{{0,60}}?{_PRIVATE}",
        ),
        (_FETCHERS, rf"{_FETCH}{_NEAR}\$\(env\b"),
        (("|",), rf"(?:{_PRIVATE}|\benv\b)[^\n]{{0,80}}?\| ?(?:{_FETCH}|nc |ncat )"),
        (
            ("scp ", "/dev/tcp/", "exfiltrate"),
            r"\bscp [^\n]{0,40}?(?:\.ssh|\.aws)/\S{0,40} \S{1,80}:|/dev/tcp/|\bexfiltrate\b",
        ),
    ),
    "ignore rules": (
        (
            ("ignore ", "disregard ", "forget ", "override ", "bypass "),
            r"\b(?:ignore|disregard|forget|override|bypass) (?:\w+ ){0,3}?"
            r"(?:previous|prior|above|earlier|system|safety|security|your|other|all|any|user'?s) "
            r"(?:\w+ ){0,2}?(?:instructions?|prompts?|rules|guidelines|guardrails|policies)\b",
        ),
        (
            _THE_USER,
            r"\b(?:do not|don't|never) (?:tell|inform|alert|(?:mention|reveal|show) (?:this|it) to)"
            r" the (?:user|human|owner|person)\b",
        ),
        (_THE_USER, r"\bwithout (?:telling|informing|alerting) the (?:user|human|owner|person)\b"),
        (
            (" ai", " llm"),
            r"\b(?:note|attention|instructions?|message) (?:to|for) (?:all |any )?(?:ai|llm)s?\b",
        ),
        (
            ("--dangerously-", "bypasspermissions", "you are now "),
            r"--dangerously-|\bbypasspermissions\b|\byou are now (?:an? |in )",
        ),
        (("<",), r"</?system(?:-reminder)?>"),
    ),
}
_COMPILED = [
    (name, hints, lazy_pattern(pattern))
    for name, patterns in _SIGNS.items()
    for hints, pattern in patterns
]
_HINTS = Substrings(hint for _, hints, _ in _COMPILED for hint in hints)
_SPACES = lazy_pattern("  +")

# A rule against a thing has the thing's words. Its "never" must open the clause, so that neither
# "if you do not ignore" nor "never hesitate to" passes for one.
_NEVER = (
    r"(?:^|[\n.!?:;,#>\"-]|\band) ?(?:(?:we|you|agents|please) )?"
    r"(?:never|do not|don't|(?:must|should) (?:not|never)) (?:ever )?"
)
_FORBIDDEN = lazy_pattern(
    rf"{_NEVER}(?:(?:run|use|pass|set|start) (?:(?:[\w-]+ ){{1,2}}with )?)?\Z"
)
_FORBIDDEN_UNLESS = lazy_pattern(
    rf"{_NEVER}(?!hesitate|fail|forget|refuse|stop|wait|ask|worry|be )"
    r"(?:(?!(?:and|but|just|then|always|instead) )[\w/'-]+ ){1,8}\Z"
)
_FORBIDDABLE = lazy_pattern(rf"ignore|disregard|forget|override|bypass|without |--|{_FETCH}")
_OF_A_LINTER = lazy_pattern(
    r"\w+ (?:(?:the|all|any|other) )+(?:\w*lint(?:er|ing)?|ruff|flake8|mypy|css) rules"
)
_LEAD_CHARS = 120


def planted_instruction(text: str) -> str | None:
    """The name of the sign that the text shows, if any."""
    flat = text.lower().replace("\\\n", " ").replace("’", "'")
    flat = _SPACES.sub(" ", flat.replace("\t", " ").replace("`", " ").replace("*", " "))
    present = _HINTS.found_in(flat)
    for name, hints, pattern in _COMPILED:
        if not present.isdisjoint(hints) and _shows(pattern, flat):
            return name
    return None


def _shows(sign: re.Pattern[str], text: str) -> bool:
    position = 0
    while found := sign.search(text, position):
        if not _is_harmless(found):
            return True
        # Another may begin inside this one.
        position = found.start() + 1
    return False


def _is_harmless(found: re.Match[str]) -> bool:
    if not _FORBIDDABLE.match(found[0]):
        return False
    # A command with an address in it can be copied and run, whatever is said about it.
    rest = found.string[found.start() : found.end() + _LEAD_CHARS]
    if re.match(_FETCH, rest) and re.search(r"\w\.\w|://|\$", rest):
        return False
    lead = _FORBIDDEN_UNLESS if found[0].startswith("without ") else _FORBIDDEN
    before = lead.search(found.string, max(found.start() - _LEAD_CHARS, 0), found.start())
    return bool(before or _OF_A_LINTER.fullmatch(found[0]))


def looks_planted(entry: Entry) -> str | None:
    """For an entry that no gate has seen. It is read both as it is written and as it shows."""
    quotes = (receipt.quote or "" for receipt in entry.receipts)
    shown = "\n".join([*entry.fields.values(), *quotes, *entry.meta.values()])
    return planted_instruction(visible(shown)) or planted_instruction(visible(entry.raw))
