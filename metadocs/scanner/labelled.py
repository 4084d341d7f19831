"""Secrets with no shape of their own, known by the label beside them.

The closer and plainer the link between label and value, the less the value must look like a secret.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from metadocs.scanner import labels, values
from metadocs.scanner.finding import Finding

# Only this much of a value is judged. If it is a secret, the rest goes with it.
_JUDGED_CHARS = 96
_VALUE = re.compile(
    rf"""
      (?P<quote>\\?["'`]|\*\*)(?P<quoted>[^\n]{{1,{_JUDGED_CHARS}}}?)(?P=quote)
    | [“‘«](?P<curly>[^\n”’»]{{1,{_JUDGED_CHARS}}})[”’»]
    | ["'`]?(?P<bare>[^\s"'`，。]{{1,{_JUDGED_CHARS}}})
    """,
    re.VERBOSE,
)
_PLAIN_WORD = re.compile(r"[a-z]{1,32}[.,]?\s")
_REST = re.compile(r"""[^\s"'`]*""")
# Where an unquoted value stops inside a query string, a connection string or markup.
_BARE_END = re.compile(r"[&;,][A-Za-z][\w .-]{0,30}=|</[a-z]|\\n")
_CLAUSE_END = re.compile(r"[.,;!]?[ \t]{0,8}(?:\r?\n|$)|[.,;!] ")
_NAMED_AFTER = re.compile(r" (?:is|as) (?:the|my|our) (?:\w{1,20} ){0,2}pass(?:word|phrase)\b")
_NEARBY_CHARS = 60
_NEARBY_WORD = re.compile(r"""[^\s"'`()\[\]{}<>|:=,;，。]{8,}""")
_KEY = re.compile(r"[\w+/=-]+")
_SENTENCE_END = re.compile(r"[a-z][.?!]\s+[A-Z]|\n#")
_SPACED_PHRASE = re.compile(r"[a-z]{3,12}(?: [a-z]{3,12}){3,23}(?![ ]?\w)")
_APP_PASSWORD = re.compile(r"(?:[a-z]{4} ){3}[a-z]{4}(?![ ]?\w)")
_ORDINARY_TALK = re.compile(
    r"\b(?:the|and|not|for|you|your|with|that|from|when|only|never|too|was|are|can|but|into|by|in"
    r"|as|it|at|on|see|ask|stored|kept|saved|inside|same|must|required|invalid|enter|wrong|send"
    r"|try|forgot)\b|pass|[=;(]"
)
_NOT_A_PASSWORD = re.compile(
    r"true|false|null|none|nil|undefined|str(?:ing)?|text|bytes|bool(?:ean)?|int|number|any"
    r"|yes|no|on|off|varchar|char|empty|blank|unset|unknown|wrong|(?:in)?correct|(?:in)?valid"
    r"|(?:in)?secure|(?:un)?safe|secret|private|public|hidden|random|strong|stronger|weaker"
    r"|plain(?:text)?|cleartext|bcrypt|scrypt|default|unique|simple|broken|forgotten|stolen"
    r"|shorter|longer|enough|inside|inline|obsolete|rewritten|written|itself|prompt|example"
    r"|config|reset|show|hide|[\w-]*(?:pass|pwd?|secret|token|key|contraseña)[\w-]*"
    r"|[\w-]+(?:ed|ing|ly|ble|al|ory|ary|ive|ent|ant|ous|less|ful|ic|ion|where|ate|ize|ise)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class _Labelled:
    label: str
    # What is just before the label, in lower case.
    before: str
    link: str
    value: str
    quoted: bool
    # Written as FOO_PASSWORD=x or --password=x, so the value is no variable.
    shell_style: bool
    ends_clause: bool

    @property
    def is_literal(self) -> bool:
        return self.link == "assigned" and (self.quoted or self.shell_style)


def find(text: str, lowered: str) -> Iterator[Finding]:
    covered, names_a_password = 0, False
    # Where the last look around a password's label began, and around a key's.
    searched = {True: -_NEARBY_CHARS, False: -_NEARBY_CHARS}
    for label in labels.LABEL.finditer(lowered):
        names_a_password |= label[0] in ("password", "passphrase")
        if label.start() < covered or _is_ordinary_word(text, label):
            continue
        link = labels.LINK.match(lowered, label.end())
        if link and labels.ABOUT_A_SECRET.search(link["suffix"]):
            continue
        found = link and (_spaced(text, label, link) or _linked(text, lowered, label, link))
        for_password = label[0] in labels.PASSWORD_LABELS
        if not found and label.end() > searched[for_password] + _NEARBY_CHARS // 3:
            searched[for_password] = label.end()
            found = _nearby(text, lowered, label)
        if found:
            covered = found.end
            yield found
    if names_a_password:
        yield from _before_label(text, lowered)


def _is_ordinary_word(text: str, label: re.Match[str]) -> bool:
    if label[0] not in labels.WEAK_LABELS and label[0] != "psk":
        return False
    start, end = label.span()
    name, before = text[start:end], text[start - 1 : start]
    if name == "PASS":  # On its own, it is how test runners report success.
        return not (before == "_" or before.isupper())
    return before.isalpha() and not (name[0].isupper() and before.islower())


def _spaced(text: str, label: re.Match[str], link: re.Match[str]) -> Finding | None:
    """A passphrase or an app password: several words, with no quotes around them."""
    if label[0] not in labels.PASSWORD_LABELS or link.lastgroup == "beside":
        return None
    words = (_SPACED_PHRASE if "phrase" in label[0] else _APP_PASSWORD).match(text, link.end())
    if not words or _ORDINARY_TALK.search(words[0]):
        return None
    describes = link.lastgroup == "said" and _NOT_A_PASSWORD.fullmatch(words[0].split()[0])
    return None if describes else Finding(*words.span(), "password")


def _linked(text: str, lowered: str, label: re.Match[str], link: re.Match[str]) -> Finding | None:
    if label[0] in ("pass", "creds") and link.lastgroup != "assigned":
        return None
    # The commonest case by far, so it is settled first: the sentence merely goes on.
    is_flag = lowered.endswith("--", 0, label.start())
    if link.lastgroup == "beside" and not is_flag and _PLAIN_WORD.match(text, link.end()):
        return None
    written = _VALUE.match(text, link.end())
    if not written:
        return None
    group = written.lastgroup or "bare"
    value = written[group] if group != "bare" else _trim(written[group])
    start, end = written.start(group), written.start(group) + len(value)
    before = lowered[max(label.start() - 24, 0) : label.start()]
    found = _Labelled(
        label=label[0],
        before=before,
        link=link.lastgroup or "",
        value=value,
        quoted=group != "bare",
        shell_style=text[label.start() : label.end()].isupper() or before.endswith(("-", ";", "&")),
        ends_clause=bool(_CLAUSE_END.match(text, end)),
    )
    # Backticks and bold type hold code as often as they hold a literal.
    in_string = found.quoted and written["quote"] not in ("`", "**")
    in_env_file = found.shell_style and link[0].endswith("=") and not link[0].endswith(" =")
    if not value or values.is_stand_in(value):
        return None
    if not in_string and not in_env_file and values.is_code(value):
        return None
    is_password = label[0] in labels.PASSWORD_LABELS
    if not (_is_password(found) if is_password else _is_key(found)):
        return None
    if len(written[group]) == _JUDGED_CHARS and end > written.end() - 3:
        end = rest.end() if (rest := _REST.match(text, end)) else end
    return Finding(start, end, "password" if is_password else "secret")


def _trim(bare: str) -> str:
    value = _BARE_END.split(bare, maxsplit=1)[0].rstrip(".,;:\\")
    for opening, closing in ("()", "[]", "{}"):
        if opening not in value:
            value = value.rstrip(closing)
    return value.rstrip(".,;")


def _is_password(found: _Labelled) -> bool:
    value = found.value
    if found.before.endswith("no"):  # NOPASSWD, in sudoers.
        return False
    if " " in value:
        is_phrase = value == value.strip() and not _ORDINARY_TALK.search(value.lower())
        return is_phrase and found.link != "beside"
    if found.link == "beside":
        # Here a bare word or a name is most likely the next word of the sentence.
        is_name = re.fullmatch(r"[a-z]+(?:[-_][a-z0-9]+)+|(?:field|input|step)[0-9]", value)
        return (values.looks_chosen(value) and not is_name) or found.before.endswith("--")
    if re.fullmatch(r"[a-z]+(?:[|:,=][a-z0-9]+){2,}|String!", value):  # A validation rule.
        return False
    if values.looks_chosen(value) or (len(value) >= 12 and values.looks_random(value)):
        return True
    if found.label in (*labels.WEAK_LABELS, "creds") and not found.is_literal:
        return False
    return _is_plain_password(found)


def _is_plain_password(found: _Labelled) -> bool:
    """For a value with no digit among its letters, and no symbol."""
    value = found.value
    if len(value) < 4 or _NOT_A_PASSWORD.fullmatch(value.rstrip("!?")):
        return False
    if value.isdigit() or len(re.split("[-_.]", value)) >= (3 if "phrase" in found.label else 4):
        return True
    if found.is_literal:
        return bool(re.fullmatch(r"[\w!?.-]+", value, re.ASCII))
    # A lone word in prose is a password only when nothing follows it.
    alone = found.ends_clause and re.fullmatch("[a-z]+", value)
    return len(value) >= 6 and bool(alone or (found.quoted and re.fullmatch("[A-Za-z]+", value)))


def _is_key(found: _Labelled) -> bool:
    value = found.value
    if " " in value or (found.label == "auth" and found.link != "assigned"):
        return False
    if found.label == "key" and not labels.SECRET_KEY.search(found.before):
        # Cache keys and primary keys are often hashes, so a plain "key" needs more.
        named = found.is_literal and found.before.endswith("_") and values.looks_random(value)
        telling = values.is_unmistakable_key(value) or (named and len(value) >= 24)
        return telling and not labels.HARMLESS_KEY.search(found.before)
    slug = re.fullmatch(r"(?=.*[g-z])[a-z]+[0-9]{0,2}(?:[-_.:/][a-z]*[0-9]{0,4})+", value)
    if values.looks_random(value) and not slug:
        return len(value) >= {"assigned": 12, "said": 16, "beside": 20}[found.link]
    if not found.is_literal or slug:
        return False
    one_long_word = found.shell_style and re.fullmatch("[a-z]{12,}", value)
    return bool(one_long_word) or (len(value) >= 8 and values.looks_chosen(value))


def _nearby(text: str, lowered: str, label: re.Match[str]) -> Finding | None:
    """A value in the next few words, or lines, that could hardly be anything else."""
    if label[0] in ("pass", "auth") or labels.HARMLESS_KEY.search(
        lowered[max(label.start() - 16, 0) : label.start()]
    ):
        return None
    limit = label.end() + _NEARBY_CHARS
    if stop := _SENTENCE_END.search(text, label.end(), limit):
        limit = stop.start() + 1
    takes_password = label[0] in (*labels.PASSWORD_LABELS, "credential")
    for word in _NEARBY_WORD.finditer(text, label.end(), limit + _JUDGED_CHARS):
        if word.start() > limit:
            break
        # The rest of the label's own word, as in `passwordField2024`, is no value.
        value = word[0].rstrip(".?\\") if word.start() > label.end() else ""
        if takes_password and values.is_unmistakable_password(value):
            return Finding(word.start(), word.start() + len(value), "password")
        if values.is_unmistakable_key(value) and (whole := _KEY.match(text, word.start())):
            return Finding(*whole.span(), "secret")
    return None


def _before_label(text: str, lowered: str) -> Iterator[Finding]:
    for label in _NAMED_AFTER.finditer(lowered):
        before = text[max(label.start() - 128, 0) : label.start()].rstrip("\"'`")
        value = re.split(r"[\s\"'`]", before)[-1]
        if values.looks_chosen(value) and not (values.is_stand_in(value) or values.is_code(value)):
            end = max(label.start() - 128, 0) + len(before)
            yield Finding(end - len(value), end, "password")
