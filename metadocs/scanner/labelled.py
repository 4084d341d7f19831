"""Secrets with no shape of their own, known by the label beside them.

The closer and plainer the link between label and value, the less the value must look like a secret.
"""

import re
import sys
from collections.abc import Iterator

from metadocs.base.patterns import lazy_pattern
from metadocs.scanner import labels, values
from metadocs.scanner.finding import Finding

# Only this much of a value is judged. If it is a secret, the rest goes with it.
_JUDGED_CHARS = 96
_BEFORE_CHARS = 48
# The value, its quotes, and the end of its clause.
_AFTER_CHARS = _JUDGED_CHARS + 24
_BARE = r"""[^\s"'`，。<\\&;,]++|<(?!/[a-z])|\\(?![n"])"""
_NEXT_FIELD = rf"{labels.ANY}:|(?:[A-Za-z][a-z]|[A-Z]{{2}})[\w .-]{{0,30}}+="
_VALUE = lazy_pattern(
    rf"""
      [bru@]?(?P<quote>"{{3}}|\\?["'`]|\*\*)(?P<quoted>[^\n]{{1,{_JUDGED_CHARS}}}?)(?<!\\)(?P=quote)
    | [“‘«](?P<curly>[^\n”’»]{{1,{_JUDGED_CHARS}}}+)[”’»]
    | (?:[bru@]?\\?["'`]{{1,3}})?
      (?P<bare>(?:{_BARE}|[&;,](?!{_NEXT_FIELD}))++)
    """,
    re.VERBOSE,
)
# In a file of variables, `&` and `;` end no value.
_REST_OF_LINE = lazy_pattern(r"""(?P<bare>(?!\$)[^\s"'`\\]{1,64}+)(?=[\r\n]|$)""")
_REST = lazy_pattern(r"""[^\s"'`]*""")
_PLAIN_WORD = lazy_pattern(r"[a-z]{1,32}+(?:[.,]?\s|=)")
_CLAUSE_END = lazy_pattern(r"[.,;!]?[ \t]{0,8}(?:\r?\n|$)|[.,;!] ")
# What may stand just before a label.
_FLAG = lazy_pattern(r"(?:--(?:secret )?[\w.-]*+|login \S++ )$")
_SETS_A_VARIABLE = lazy_pattern(r"(?:env|setx?|define|env:set)(?: -[\w-]++)? \w*+$")
_FIRST_ARGUMENT = lazy_pattern(r"""(?:\((?<=\w.)\s*+["'][^\s"']*+|["']--[\w-]*+)$""")
_OPENS_A_PAIR = lazy_pattern(r"""\(["'][\w-]*+$""")
_HEADING = lazy_pattern(r"(?:^|\n)(?:#+ |\*\*)?(?:[\w']++ )*+$")
_A_ROUND = lazy_pattern(r"(?:first|second|last|next|single|one|two|multi|render)[_-]?$")
# Names that programs write as one word.
_COMPOUND = lazy_pattern(r"(?:(?<=root|bind|user)|(?<=admin|store)|(?<=\bdb)|(?<=require))p")
_OPTION = lazy_pattern(r"(?:[ ]-[\w.=-]*+|--set [\w.]*+)$|^-")
_STARTS_A_FIELD = lazy_pattern(
    r"""(?:^|[\n"'{,/-]) *$|(?:user\w*|login|mail)\**[:=]\W*+\S++ \**$"""
)
_NEARBY_CHARS = 60
_WORD_CHAR = r"""[^\s"'`()\[\]{}<>|:=,;，。]"""
_NEARBY_WORD = lazy_pattern(
    rf"(?<!{_WORD_CHAR})(?<!\w=)(?=[a-z0-9_./+-]{{0,64}}+[A-Z!#$%^&*@~?]){_WORD_CHAR}{{8,}}"
)
_KEY = lazy_pattern(r"[\w+/=-]+")
_SENTENCE_END = lazy_pattern(r"[.?!](?<=[a-z].)\s+[A-Z]|\n#|-->")
_SPACED_PHRASE = lazy_pattern(r"[a-z]{3,12}(?: [a-z]{3,12}){3,23}(?![ ]?\w)")
_APP_PASSWORD = lazy_pattern(r"(?:[a-z]{4} ){3}[a-z]{4}(?![ ]?\w)")
_PASSWORDS = frozenset(labels.PASSWORD_LABELS)
_ALSO_WORDS = {*labels.WEAK_LABELS, "psk", "passwd"}
_NEED_A_LINK = ("pass", "auth", "_pat", "_salt")
_SHORTEST_KEY = {"setting": 12, "assigned": 12, "said": 16, "below": 20, "beside": 20}


def find(text: str, lowered: str, cleared: set[int]) -> Iterator[Finding]:
    """`cleared` gathers the links that lead to no secret, to spare a later pass over the text."""
    covered = 0
    # How far the look around a password's label has gone, and around a key's.
    searched = {True: 0, False: 0}
    # Where the next word starts that such a look could take. Most labels have none near.
    next_word = -1
    for label in _labels_in(lowered):
        word, end, link = label[1], label.end(), label.lastgroup
        # A value can run on into the next label, whose own value must still be found.
        if label.end(link) < covered if link else end <= covered:
            continue
        if not link and word in _NEED_A_LINK:
            continue
        if link and label[2] and labels.ABOUT_A_SECRET.search(label[2]):
            continue
        if word in _ALSO_WORDS and _is_ordinary_word(text, label):
            continue
        if next_word < end:
            upcoming = _NEARBY_WORD.search(text, end)
            next_word = upcoming.start() if upcoming else sys.maxsize
        is_near = next_word <= end + _NEARBY_CHARS
        for_password = word in _PASSWORDS
        found = _linked(text, label, link, for_password, cleared) if link else None
        if not found and is_near and end + _NEARBY_CHARS // 2 > searched[for_password]:
            found, searched[for_password] = _nearby(text, label, searched[for_password])
        if found:
            covered = found.end
            yield found


def _labels_in(lowered: str) -> Iterator[re.Match[str]]:
    end = 0
    for start in labels.EVERY.starts_in(lowered):
        if start >= end and (label := labels.LINKED_LABEL.match(lowered, start)):
            end = label.end()
            yield label


def _is_ordinary_word(text: str, label: re.Match[str]) -> bool:
    start, end = label.span(1)
    name, before = text[start:end], text[start - 1 : start]
    if label[1] == "passwd":  # After htpasswd come a file and a user's name.
        return text.endswith("ht", 0, start) and text.startswith(" ", end)
    if label[1] == "pass" and _A_ROUND.search(label.string, max(start - 8, 0), start):
        return True
    if before.isalpha() and _COMPOUND.match(label.string, start):
        return False
    if before == "_" or (before.islower() and name[0].isupper()):
        return False
    if name == "PASS":  # On its own, it is how test runners report success.
        return not (before.isupper() or text.startswith("=", end))
    if label[1] == "pass" and before in " *" and not text.startswith(("=", " ="), end):
        # A verb, unless it starts a field or follows a user's name.
        return not _STARTS_A_FIELD.search(label.string[max(start - 40, 0) : start])
    return before.isalpha() and label[1] != "creds"


def _linked(
    text: str, label: re.Match[str], link: str, is_password: bool, cleared: set[int]
) -> Finding | None:
    first, start = label.start(), label.end(link)
    if is_password and link != "beside" and (words := _spaced(text, label[1], link, start)):
        return words
    reach = first - _BEFORE_CHARS if first > _BEFORE_CHARS else 0
    # All that the judgement reads.
    place = hash((text[reach : start + _AFTER_CHARS], link, first - reach, start - reach))
    if place in cleared:
        return None
    if not (found := _judged(text, label, link, is_password, label.string[reach:first])):
        cleared.add(place)
    return found


def _judged(
    text: str, label: re.Match[str], link: str, is_password: bool, before: str
) -> Finding | None:
    word, start = label[1], label.end(link)
    shouted = text[label.start() : label.end(1)].isupper()
    if not (link := _in_context(text, label, link, before, shouted)):
        return None
    is_variable = shouted and label["assigned"] == "=" and not before.endswith((";", "&", "?"))
    written = _REST_OF_LINE.match(text, start) if is_variable else None
    if not (written := written or _VALUE.match(text, start, start + _JUDGED_CHARS + 8)):
        return None
    group = written.lastgroup or "bare"
    quoted = group != "bare"
    value = written[group] if quoted else values.trimmed(written[group])
    start, end = written.start(group), written.start(group) + len(value)
    if len(value) < (4 if is_password else 8):
        return None
    alone = quoted or _CLAUSE_END.match(text, end) is not None
    if link == "below" and not alone and (is_password or not label["colon"]):
        return None
    # Backticks and bold type hold code as often as they hold a literal.
    in_string = quoted and written["quote"] not in ("`", "**")
    exact = in_string or link == "data" or _is_setting(label, before, shouted, text, end)
    in_a_name = shouted or before[-1:] not in " \n"
    named = in_a_name and not label["argument"]
    marked = exact or shouted or before.endswith("-") or (quoted and (word != "pass" or in_a_name))
    if link in ("data", "string") or (marked and link == "assigned") or (in_string and named):
        link = "setting"
    if is_password:
        fits = _is_password(value, word, link, alone, quoted)
    else:
        fits = _is_key(value, word, link, before, shouted)
    if not fits or values.is_stand_in(value):
        return None
    if not exact and values.is_code(value, in_prose=link != "assigned" and not quoted):
        return None
    is_long = len(written[group]) >= _JUDGED_CHARS and end > written.end() - 3
    if is_long and (rest := _REST.match(text, end)):
        end = rest.end()
    return Finding(start, end, "password" if is_password else "secret")


def _in_context(text: str, label: re.Match[str], link: str, before: str, shouted: bool) -> str:
    """The link, given what stands before the label. Empty if that shows it to be none."""
    is_password, start = label[1] in labels.PASSWORD_LABELS, label.end(link)
    is_loose = link in ("said", "below", "beside")
    # NOPASSWD is a word of sudoers.
    if before.endswith("no") or (is_loose and label[1] in ("pass", "creds", "auth")):
        return ""
    if link == "argument":
        if _FIRST_ARGUMENT.search(before):
            return "string"
        return "" if is_password and not _OPENS_A_PAIR.search(before) else "beside"
    if link == "beside":
        if text[start] != "-" and _takes_a_value(before, shouted):
            return "data"
        # The commonest case by far: the sentence merely goes on.
        return "" if _PLAIN_WORD.match(text, start) else link
    ends_a_line = link == "below" and is_password and not label["colon"]
    return "" if ends_a_line and not _HEADING.search(before) else link


def _takes_a_value(before: str, shouted: bool) -> bool:
    if shouted:
        return bool(_SETS_A_VARIABLE.search(before))
    return ("--" in before or "login " in before) and bool(_FLAG.search(before))


def _spaced(text: str, word: str, link: str, start: int) -> Finding | None:
    """A passphrase or an app password: several words, with no quotes around them."""
    words = (_SPACED_PHRASE if "phrase" in word else _APP_PASSWORD).match(text, start)
    if not words or link == "below" or not values.is_phrase(words[0]):
        return None
    describes = link == "said" and values.describes(words[0].split()[0])
    return None if describes else Finding(*words.span(), "password")


def _is_setting(label: re.Match[str], before: str, shouted: bool, text: str, end: int) -> bool:
    """Written as FOO_PASSWORD=x, --password=x or ${PASSWORD:x}, so the value is no variable."""
    if label["assigned"] == "=":
        is_option = "-" in before and bool(_OPTION.search(before))
        return shouted or is_option or before.endswith((";", "&", "?"))
    return shouted and label["assigned"] == ":" and text.startswith("}", end)


def _is_password(value: str, word: str, link: str, alone: bool, quoted: bool) -> bool:
    if " " in value:
        is_strong = word not in labels.WEAK_LABELS or link == "setting"
        return is_strong and link not in ("beside", "below") and values.is_phrase(value)
    if values.looks_chosen(value):
        return not values.is_rule(value) and not (link == "beside" and values.is_slug(value))
    if link in ("beside", "below") or (word in labels.WEAK_LABELS and link != "setting"):
        return False
    if values.is_no_value(value) or values.is_rule(value):
        return False
    if link == "setting":
        return bool(re.fullmatch(r"[\w!?.-]+", value, re.ASCII))
    if value.isdigit() or (len(value) >= 12 and values.looks_random(value)):
        return True
    if link == "said" and values.describes(value):
        return False
    # A lone word is a password only when nothing follows it.
    is_word = alone and re.fullmatch("[A-Za-z]{6,}" if quoted else "[a-z]{6,}", value)
    return bool(is_word) or len(re.split("[-_.]", value)) >= (3 if "phrase" in word else 4)


def _is_key(value: str, word: str, link: str, before: str, shouted: bool) -> bool:
    if " " in value or (word == "_pat" and not _KEY.fullmatch(value)):
        return False
    if word == "key" and not labels.SECRET_KEY.search(before[-14:]):
        # Cache keys and primary keys are often hashes, so a plain "key" needs more.
        if len(value) < 24 or labels.HARMLESS_KEY.search(before[-14:]):
            return False
        named = link == "setting" and before.endswith("_")
        return values.looks_random(value) if named else values.is_unmistakable_key(value)
    if values.is_slug(value):
        return False
    if len(value) >= _SHORTEST_KEY[link] and values.looks_random(value):
        return True
    if link != "setting" or (word == "auth" and shouted):
        return word == "credential" and values.is_unmistakable_password(value)
    one_word = shouted and re.fullmatch("[a-z]{9,}", value)
    return values.looks_chosen(value) or bool(one_word and not values.is_no_value(value))


def _nearby(text: str, label: re.Match[str], searched: int) -> tuple[Finding | None, int]:
    """A value close by that can hardly be anything else, and where the look ended."""
    before = label.string[max(label.start() - 14, 0) : label.start()]
    if label[1] in _NEED_A_LINK or labels.HARMLESS_KEY.search(before):
        return None, searched
    limit = label.end() + _NEARBY_CHARS
    if stop := _SENTENCE_END.search(text, label.end(), limit):
        limit = stop.start()
    takes_password = label[1] in labels.PASSWORD_LABELS or label[1] == "credential"
    for word in _NEARBY_WORD.finditer(text, max(label.end(), searched), limit + _JUDGED_CHARS):
        if word.start() > limit:
            break
        value = word[0].rstrip(".?\\")
        if takes_password and values.is_unmistakable_password(value):
            return Finding(word.start(), word.start() + len(value), "password"), word.end()
        if values.is_unmistakable_key(value) and (whole := _KEY.match(text, word.start())):
            return Finding(*whole.span(), "secret"), whole.end()
    return None, limit
