"""The words that announce a secret, and what may stand between one and its value."""

import re

from metadocs.base.patterns import lazy_pattern
from metadocs.base.substrings import Substrings

PASSWORD_LABELS = (
    *("pass phrase", "passphrase", "password", "passwort", "passcode", "passwd", "pass", "pwd"),
    *("pw", "psk", "creds", "contraseña", "mot de passe", "senha", "пароль", "密码", "パスワード"),
    *("kennwort", "wachtwoord", "hasło", "lösenord", "비밀번호", "密碼"),
)
_LABELS = (*PASSWORD_LABELS, "secret", "token", "credential", "key", "auth", "_pat", "_salt")
EVERY = Substrings(_LABELS)
ANY = f"(?:{'|'.join(map(re.escape, _LABELS))})"
# These are also ordinary words, or parts of them.
WEAK_LABELS = frozenset({"pass", "pwd", "pw", "auth", "creds"})
# What makes a "key" a secret one, and what makes it not.
SECRET_KEY = lazy_pattern(
    r"(?:api|access|secret|private|signing|encryption|master|licen[sc]e|auth|app|application|my"
    r"|account|client|service|role|admin|deploy|subscription|session|shared|hmac|functions"
    r"|unseal|this|use the)"
    r"[ _.-]?$|[?&]$"
)
HARMLESS_KEY = lazy_pattern(
    r"(?:cache|gpg|public|pub|primary|foreign|sort|partition|idempotency|object|host)[ _.-]?$"
)
# In DB_PASSWORD_FILE the value is about the secret, and is not the secret.
ABOUT_A_SECRET = lazy_pattern(
    r"(?:^|[_-])(?:file|path|dir|name|len|min|max|hash|digest|id|url|uri|type|field|label|count"
    r"|policy|ref|reset|expir|ttl|time|regex|pattern|header|prefix|version|arn|error|strength"
    r"|encod|input|hint|env|var|stdin|mode|method|provider|source|backend|store|manager|algo)"
    r"|^(?:izer|less|word|board|or|ing|ed|es|enti|port|age|ive|thr|h|tern|ch)"
)

_QUOTE = r"""(?:[bru@]?\\?["'`])"""
_GAP = r"(?:\s|\\n){0,64}+"
_FIELD = r"""(?:\\?"[^"\n]{0,120}+"|'[^'\n]{0,120}+'|[\w./:-]{1,64}+)"""
_EQUALS = r"""\\?["']?[ ]{0,24}+(?:=>|[:=])[ ]{0,4}+"""
_AFTER_A_NAME = r"(?:[ ](?:(?:as[ ])?string|\[\]byte)|\[[0-9]{0,4}+\]|[ ]for[ ]'[^\s=]{1,80}+)"
_TYPE = rf"(?::[ ]?[&\w\[\]?|. ]{{2,24}}?[ ](?==)|{_AFTER_A_NAME}[ ](?==))"
_OR = r"[ ]?(?:\|\||\?\?|\?:|or[ ]|\|[ ]?default[ (]|\.(?:unwrap_or|orelse)\(|\{(?=[ ]))"
_ASSIGN = rf"{_TYPE}?+[ \t]{{0,24}}+(?::=|=>|\?=|<-|->|===?|[:=：](?![:=]))"
# From the plainest link to the loosest. The first that fits is taken.
_LINKS = {
    # A record's next fields, markup, a command's later flag, a block, and a shell's default.
    "data": rf"""
        (?:,|:?[ ]?\{{|:)?+{_GAP} (?:\\?["']?\w{{1,24}}+{_EQUALS}{_FIELD},?{_GAP}){{0,4}}?
          \\?["']?(?:(?:parameter|default|android:)?_?value|default|content){_EQUALS}
      | (?:</\w{{1,16}}|[ ]\w{{1,16}}={_FIELD})?>{_GAP}(?:<(?:value|string)>|<!\[cdata\[)?
          (?=[^<\s]{{1,256}}+{_GAP}</)
      | (?:[ ]--?[\w-]{{1,24}}+[ =]{_FIELD}){{0,4}}?[ ](?:--(?:body|value)|-b|<<<)[ =]
      | [ ]?[:=][ ]?(?:[|>][+-]?|<<-?\w{{1,16}}+)\r?\n{_GAP} | :-(?=\S)""",
    # A string in code: a fallback, an argument, or one inside a constructor or a list.
    "string": rf"""
        (?: \)\.(?:type|fill|send_?keys|setvalue)\( |
            (?<!["'])\)?{_OR} | \){_OR} | \( | ,{_GAP}default[ ]?[:=]
          | {_ASSIGN}{_GAP} (?: \[ | (?<=[ ][ ]) | \\ | n(?=')
            | (?:new[ ])?(?:\w{{0,8}}str(?:ing)?|\[\]byte|some)\(
            | [\w.]{{1,40}}+(?:\({_FIELD},|\(default=|(?:[(\[]{_FIELD}[)\]])?{_OR}) )
        ){_GAP}(?={_QUOTE})(?!{_FIELD}[ ]in[ ])""",
    "argument": rf"""(?<=["']),{_GAP}(?={_QUOTE})""",
    "assigned": rf"{_ASSIGN}(?:\*\*?(?=[ ]))?[ \t]{{0,24}}+",
    "below": r"""(?P<colon>(?:[ ][\w()]{1,16}+){0,6}+(?:[ ]?[:：]|[ ]=)\**)?[ \\]{0,4}+\r?\n
        [\s>]{0,64}+(?:```\w{0,12}+\s{1,64}+|(?(colon)-[ ]))?+(?!\w{1,40}+=[^\s=])""",
    "said": r"""
        (?:[ ]\([^()\n]{1,32}+\)|[ ][0-9]{1,2}+(?=:))?
        (?: (?:[ ](?:for|of|to|on|at|in|you|i)(?:[ ][^\s:=]{1,40}+){1,5}?)?
            (?: (?:[ ](?:is|was|are|es|ist|est|é|(?:will|should)[ ]be)|['’]s)
                (?:[ ](?:now|still|just|set[ ]to))?:?[ ] | :[ ] )
          | [ ][-–—→][ ] | [ ]?[是为は][ :：]?
          | [ ]{0,40}+\|[ ]{0,40}+ | </t[dh]>\s{0,40}+<td> )""",
    "beside": r"[ \t]{1,24}+(?:to[ ])?",
}
_LINK = "|".join(f"(?P<{name}>{link})" for name, link in _LINKS.items())
# The label, the rest of its name, and its link if it has one. Of two labels in one name the last
# counts, and of a chain of assignments only the end, so that no text is judged over and over.
LINKED_LABEL = lazy_pattern(
    rf"""({ANY}) (?<!pass(?=w|code|[ ]?phrase)) (?<!pw(?=d))
    ((?:(?!{ANY}(?![a-z])|passw)[a-z0-9_-]){{0,32}}+)
    (?! [:=>] (?: [ ]?\[___ | (?>"?[^\s&;,"']{{0,12}}?{ANY}[:=>]){{2}} ) )
    (?= (?![a-z0-9_]) (?:\\?["'`](?!\w)|[\]*]){{0,3}}+ (?:{_LINK})
        (?=\S{{4}}|["'][^"'\n]{{4}}) | )""",
    re.VERBOSE,
)
