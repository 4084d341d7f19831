"""The words that announce a secret, and what may stand between one and its value."""

import re

PASSWORD_LABELS = (
    *("pass phrase", "passphrase", "password", "passwort", "passcode", "passwd", "pass", "pwd"),
    *("pw", "psk", "creds", "contraseña", "mot de passe", "senha", "пароль", "密码", "パスワード"),
)
_KEY_LABELS = ("secret", "token", "credential", "key", "auth")
_LABELS = (*PASSWORD_LABELS, *_KEY_LABELS)
LABEL = re.compile("|".join(_LABELS))
# These are also ordinary words, or parts of them.
WEAK_LABELS = frozenset({"pass", "pwd", "pw", "auth"})
# What makes a "key" a secret one, and what makes it not.
SECRET_KEY = re.compile(
    r"(?:api|access|secret|private|signing|encryption|master|licen[sc]e|auth|app|application|my"
    r"|account|client|service|role|admin|deploy|subscription|session|shared|hmac|this)[ _.-]?$"
    r"|[?&]$"
)
HARMLESS_KEY = re.compile(
    r"(?:cache|gpg|public|pub|primary|foreign|sort|partition|idempotency|object|host)[ _.-]?$"
)
# In DB_PASSWORD_FILE the value is about the secret, and is not the secret.
ABOUT_A_SECRET = re.compile(
    r"(?:^|[_-])(?:file|path|dir|name|len|min|max|hash|digest|id|url|uri|type|field|label|count"
    r"|policy|ref|reset|expir|ttl|time|regex|pattern|header|prefix|version|arn|error|strength"
    r"|encod|input|hint|env|var|stdin)|^(?:izer|less|word|board|or|ing|ed|enti|port|age|ive|thr)"
)

_TYPE = r"(?::[ ]?[&\w\[\]?|. ]{2,24}?[ ](?==)|[ ](?:string|\[\]byte)[ ](?==))"
_SUFFIX = r"[a-z0-9]{0,10}(?:[_-][a-z0-9]{1,16}){0,3}?"
_ASSIGNED = rf"""
      \\?["'`]?[\]*]{{0,2}} {_TYPE}? [ \t]{{0,24}}
      (?: :-(?=\S) | :=|=>|\?=|<-|->|===?|[:=：](?![:=]) ) (?:\*\*(?=[ ]))? [ \t]{{0,24}}
      (?:[bnru](?=["']))?
    | >(?=[^<\s]{{1,256}}</)
    """
_SAID = r"""
    [`"'*]{0,2} (?:[ ](?:for|of|to|on|at|in)(?:[ ][^\s:=]{1,40}){1,5}?)?
    (?: [ ](?:is|was|are|es|ist|est|é)(?:[ ](?:now|still|just|set[ ]to))?:?[ ]
      | :[ ] | [ ][-–—][ ] | [ ]?[是为は][ :：]? )
    """
_BESIDE = r"""[ \t]{1,4}(?:to[ ])? | \((?=["']) | ["'],[ ]{0,4}(?=["'])"""
LINK = re.compile(
    f"(?P<suffix>{_SUFFIX}) (?:(?P<assigned>{_ASSIGNED})|(?P<said>{_SAID})|(?P<beside>{_BESIDE}))",
    re.VERBOSE,
)
