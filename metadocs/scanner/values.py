"""Judging a value: is it the secret itself, or only a name, a place or a placeholder?"""

import re

from metadocs.base.patterns import lazy_pattern

# Whatever surrounds them, these stand in for a secret.
_STAND_IN = lazy_pattern(
    r"""
      \$(?: \([a-z<] | \([A-Z][A-Z0-9_]*(?:\)|$) | \{[{\w]
        | [A-Za-z_]+[0-9]?$ | [A-Z_][A-Z0-9_]*(?:$|[/\\]) | [0-9]$ | env: )
    | <(?:[\w |/.-]+>?$|[a-z_-]+>) | \[[A-Za-z_ ]+[\]:] | \{\{ | \{[\w.\[\]]*(?:![rs])?\}?$
    | %(?:\(\w+\)|[sdr](?!\w)|[A-Z_]+%) | \#\{\w | !(?:Ref|Sub|vault|secret)\b
    | ~/[\w.] | \.\.?/\w | \.env | /(?:[a-z.][\w.-]*/|Users/)[\w./-]*$ | [A-Za-z]:\\
    | [a-z][a-z0-9+]*:// | arn: | (?:env|file|vault|keychain|ssm|secret|ref|cmd|json):
    | [a-z.][a-z0-9_.-]*(?:/[A-Za-z_.-]+[0-9]{0,3}|/[0-9]+)+$
    | [\w./-]+\.(?:json|ya?ml|toml|txt|env|pem|key|ini|cfg|conf|md|kdbx|gpg|age|py|ts|js|csv|jpg)$
    | (?=\w*?(?:PASS|PW|SECRET|TOKEN|KEY|CRED|AUTH))[A-Z][A-Z0-9]*+(?:_[A-Z0-9]++)++(?<![0-9]{2})$
    """,
    re.VERBOSE,
)
# Each choice starts with a plain character, which makes the search several times faster.
_PLACEHOLDER = lazy_pattern(
    r"redacted|placeholder|your(?<![^_ -]your)(?:[_ -]|pass|key|token|secret|api)|_here$|-here$"
    r"|xxxx|\[___|\*\*\*|\.\.\.|…|•"
)
_WHOLE_PLACEHOLDER = lazy_pattern(
    r"changeme|example|(?:1password|bitwarden|lastpass|keepass(?:xc)?|keychain|vault)(?:'s)?"
)
_TECHNICAL_TERM = lazy_pattern(
    r"(?:sha|md|utf|base|argon|pbkdf|aes|rsa|oauth|[hre]s|ed|x|u?int|v|iso|rfc|cve|pkcs|ipv|tls)"
    r"-?[0-9][0-9.]{0,5}[a-z]{0,2}(?:-(?:[a-z]+|[0-9]+))*"
    r"|[0-9][0-9.+-]{0,5}(?:[a-z]{1,2}|chars?|characters?|bits?|bytes?|digits?|days?)"
    r"|n?(?:var)?char\([0-9]*\)?|(?-i:[A-Z]{2,10})-[0-9]{1,6}",
    re.IGNORECASE,
)
# Outside quotes, these are code: a call, an index, an attribute, a pointer or a list.
_CODE = lazy_pattern(
    r"""
      [a-z_][a-z0-9_.]*[(\[]
    | [*&]?[A-Za-z_][\w.:?]*(?: \((?:[\w.,=*]*[()\[]*$|[\w.]*\)[.,;)]) | \[\w*\]?$ | <[A-Z][a-z] )
    | [*&]?[A-Za-z_]+[0-9]?(?:(?:\??\.|::|->)(?:[a-z_][A-Za-z_]+[0-9]?|[A-Z_]+))+!?$
    | [*&]?[A-Za-z_.]+\{\w*$ | [A-Z][A-Z0-9]*+(?:_[A-Z0-9]++)++(?<![0-9]{2})$
    | [*&@][A-Za-z_]+$ | [\[({][\w.]*$ | \w+=[\w.]+$ | (?:[A-Z]\w++\|)++\w*$
    """,
    re.VERBOSE,
)
_WORD = lazy_pattern(r"[A-Za-z][a-z]{2,}")
_PASSWORD_CHARS = lazy_pattern(r"[\w!@#$%^&*+?~-]{8,64}", re.ASCII)
_KEY_CHARS = lazy_pattern(r"[\w+/-]{24,}={0,2}", re.ASCII)
_LETTER = lazy_pattern(r"[^\W\d_]")
_NOT_LETTERS = bytes(code for code in range(128) if not chr(code).isalpha())
_DIGIT = lazy_pattern(r"[0-9]")
_DIGIT_OR_SYMBOL = lazy_pattern(r"[0-9!@#$%^&*+=?~]")
_NAME_OF_A_SECRET = lazy_pattern(
    r"(?=\w*(?i:pass|pw|token|key|secret|cred|auth|jwt))"
    r"(?:[A-Za-z_]|(?<=[A-Za-z])(?:25519|256(?:k1)?|64|[0-9])(?![0-9]))+"
)
_ORDINARY_TALK = lazy_pattern(
    r"\b(?:the|and|not|for|you|your|with|that|from|when|only|never|too|was|are|can|but|into|by|in"
    r"|as|it|at|on|see|ask|stored|kept|saved|inside|same|must|required|invalid|enter|wrong|send"
    r"|try|forgot)\b|pass|[=;(]"
)
_NO_VALUE = lazy_pattern(
    r"true|false|null|none|nil|undefined|str(?:ing)?|text|bytes|bool(?:ean)?|int|number|any"
    r"|yes|no|on|off|varchar|char|empty|blank|unset|unknown|wrong|(?:in)?correct|(?:in)?valid"
    r"|(?:in)?secure|(?:un)?safe|private|public|hidden|random|strong|stronger|weaker|value"
    r"|plain(?:text)?|cleartext|bcrypt|scrypt|default|unique|simple|broken|forgotten|stolen"
    r"|shorter|longer|enough|inside|inline|obsolete|rewritten|written|itself|prompt|example"
    r"|config|reset|show|hide|optional|mandatory|missing|something|anything|nothing|email|name"
    r"|username|flag|option|argument|parameter|instead|requires|needs|takes|must|cannot|with|when|[a-z]+ed"
    r"|[\w-]*?(?:pass|pwd?|secret|token|key|contraseña)[\w-]*+"
)
_DESCRIPTION = lazy_pattern(
    r"[\w-]+(?:ed|ing|ly|ble|al|ory|ary|ive|ent|ant|ous|less|ful|ic|ion|where|ate|ize|ise)"
)
_RULE = lazy_pattern(r"[a-z]+(?:[|:,=][a-z0-9]+){2,}|String!")
_SLUG = lazy_pattern(
    r"(?=.*[g-z])[a-z]++[0-9]{0,2}+(?:[-_.:/][a-z]*+[0-9]{0,4}+)+|(?:field|input|step)[0-9]"
)


def trimmed(bare: str) -> str:
    """An unquoted value, without the punctuation of the text around it."""
    if bare[-1].isalnum():
        return bare
    value = bare.rstrip(".,;:\\").removesuffix("]]>")
    for opening, closing in ("()", "[]", "{}"):
        if value.endswith(closing) and opening not in value:
            value = value.rstrip(closing)
    return value.rstrip(".,;")


def is_no_value(value: str) -> bool:
    """A type, a state or a name, as in `password: required`."""
    return bool(_NO_VALUE.fullmatch(value.lower().rstrip("!?")))


def describes(value: str) -> bool:
    """A word that could end "the password is"."""
    return is_no_value(value) or bool(_DESCRIPTION.fullmatch(value.lower().rstrip("!?")))


def is_phrase(value: str) -> bool:
    """Several words that make no sentence."""
    return value == value.strip() and not _ORDINARY_TALK.search(value.lower())


def is_rule(value: str) -> bool:
    """What a validator asks of a password, as in `required|min:8`."""
    return bool(_RULE.fullmatch(value))


def is_slug(value: str) -> bool:
    return bool(_SLUG.fullmatch(value))


def is_stand_in(value: str) -> bool:
    """A variable, path, placeholder or technical term, in a secret's place."""
    return bool(
        _STAND_IN.match(value)
        or _PLACEHOLDER.search(lowered := value.lower())
        or _WHOLE_PLACEHOLDER.fullmatch(lowered)
        or _TECHNICAL_TERM.fullmatch(value)
    )


def is_code(value: str, *, in_prose: bool = False) -> bool:
    """An expression, or a name such as `hashedPassword2` or `Ed25519PrivateKey`."""
    if value[-1:].isdigit() and value.isalnum() and (in_prose or value[0].isupper()):
        return False
    is_name = _NAME_OF_A_SECRET.fullmatch(value) and len(re.findall("[0-9]+", value)) <= 2
    return bool(_CODE.match(value) or (is_name and not re.search("[A-Z]{3}[a-z][A-Z]", value)))


def looks_random(value: str) -> bool:
    """Whether a value was generated, as against a name built from words."""
    if not value.isascii() or " " in value:
        return False
    if not (letters := len(value.encode().translate(None, _NOT_LETTERS))):
        return False
    has_digit = bool(_DIGIT.search(value))
    if has_digit and re.fullmatch(r"(?:0x)?[0-9a-fA-F-]+", value):
        return True
    if sum(map(len, _WORD.findall(value))) >= 0.8 * letters:
        # Lower-case letters always look like words, unless digits keep interrupting them.
        return len(re.findall(r"[0-9][A-Za-z]", value)) >= 2
    return has_digit or (value not in (value.lower(), value.upper()) and len(value) >= 16)


def looks_chosen(value: str) -> bool:
    """Whether a value has the digits or symbols that people put in passwords and not in prose."""
    marked = len(value) >= 6 and _DIGIT_OR_SYMBOL.search(value.rstrip("!?*"))
    return bool(marked and _LETTER.search(value))


def is_unmistakable_password(value: str) -> bool:
    """Nothing else looks like this, so it may stand some words away from its label."""
    could_be = _DIGIT.search(value) or len(value) >= 16
    if not could_be or not _PASSWORD_CHARS.fullmatch(value) or is_stand_in(value):
        return False
    mixed_case = value not in (value.lower(), value.upper())
    if _DIGIT.search(value) and _WORD.search(value) and re.search(r".[!#$%^&*]", value):
        return True
    named = is_code(value) or value.count("-") + value.count("_") > 1 or "@" in value
    return mixed_case and not named and bool(re.search("[0-9]{2}", value) or looks_random(value))


def is_unmistakable_key(value: str) -> bool:
    """Mixed case sets it apart from commit hashes and ids."""
    if not _KEY_CHARS.fullmatch(value) or is_stand_in(value):
        return False
    switches = len(re.findall(r"[a-z][A-Z0-9]|[0-9][A-Za-z]", value))
    return value not in (value.lower(), value.upper()) and looks_random(value) and switches >= 5
