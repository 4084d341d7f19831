"""Secrets known by their place: key blocks, URLs, headers and command lines."""

import re
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from itertools import chain, pairwise
from typing import NamedTuple

from metadocs.base.substrings import Substrings
from metadocs.scanner.finding import Finding
from metadocs.scanner.values import (
    is_code,
    is_no_value,
    is_slug,
    is_stand_in,
    is_unmistakable_password,
    looks_chosen,
    looks_random,
)


class _Rule(NamedTuple):
    kind: str
    # The pattern runs only on text that holds one of these.
    hints: tuple[str, ...]
    pattern: str
    accepts: Callable[[str], bool]
    # Every match holds one of these characters, which are found far faster than a hint.
    needs: str = ""


def _literal(value: str) -> bool:
    stand_in = re.fullmatch(r"(?i)pass(?:word|wd)?|pwd?|secret|token|x+", value)
    return not (
        stand_in or is_stand_in(value) or re.fullmatch(r"[0-9]{1,5}(?::[0-9]{1,5})+", value)
    )


def _credential(value: str) -> bool:
    is_name = is_stand_in(value) or is_code(value) or value.startswith("AWS4-")
    return not is_name and (looks_random(value) or looks_chosen(value))


def _chosen(value: str) -> bool:
    is_name = is_slug(value) or is_code(value, in_prose=True)
    return looks_chosen(value) and _literal(value) and not is_name


_ARGUMENT = r"""(?:'([^'\n]{1,256})'|"([^"\n]{1,256})"|([^\s'"`-][^\s'"`]{0,255}))"""
_WORD_BEFORE = r"""(?<![^\s"'`])([^\s"'`]{6,128}+)["'`]?"""
_PARAMETER = r"""(?:["'][^"'\n]{1,128}+["']|[$\w.]{1,40}+), ?"""
_SAME_COMMAND = r"[^\n|;&]{0,200}?"

_RULES = (
    _Rule(
        "url-password",
        ("://",),
        # Greedy up to the last @, because a password may hold one. A port is not a password.
        r"""://[^\s:/?#"'`]{0,128}:(?![0-9]{1,5}[/?#]|[\w.-]{1,64}@sha256:)([^\s"'`]{1,256}?)(?<!/)@"""
        r"""(?![^\s@"'`,?]{0,64}(?<!/)@)[\w\[$<{]""",
        _literal,
        needs="@",
    ),
    _Rule("url-token", ("://",), r"://([A-Za-z0-9_-]{20,256}):?@", looks_random, needs="@"),
    _Rule(
        "webhook-url",
        ("hook",),
        r"(?:hooks\.slack\.com/(?:services|workflows|triggers)/|discord(?:app)?\.com/api/webhooks/"
        r"|hooks\.zapier\.com/hooks/catch/|\.office\.com/webhook(?:b2)?/)([\w/@-]{20,})",
        _credential,
        needs="/",
    ),
    _Rule(
        "url-signature",
        ("sig=", "signature=", "appid="),
        r"(?i)[?&;](?:sig|appid|(?:x-amz-|x-goog-)?signature)=([\w%+/=-]{20,})",
        _credential,
        needs="=",
    ),
    _Rule(
        "auth-header",
        ("authorization",),
        r"""(?i)authorization\\?["']?\]?[ ]{0,4}[:=,][ ]{0,4}\\?["'`]?"""
        r"(?:(?:bearer|basic|token|bot|api-?key|key|ssws|negotiate|ntlm)[ ]{1,4})?"
        r"([\w+/=~:|-]{8,}(?:\.[\w+/=~-]+)*)",
        _credential,
        needs=":=,",
    ),
    _Rule(
        "auth-header",
        ("bearer ",),
        r"(?i)bearer[ ]{1,4}([\w+/=~|-]{16,}(?:\.[\w+/=~-]+)*)",
        _credential,
    ),
    _Rule(
        "cookie",
        ("sess=", "session=", "_=", "sid=", "nid=", "_id=", "remember"),
        r"(?i)(?:sess(?:ion)?_?(?:id)?|\bsid|remember_?\w{0,8})=([\w%+/=-]{24,}(?:\.[\w%+/=-]+)*)",
        lambda value: looks_random(value) and value.count("-") != 4,
        needs="=",
    ),
    _Rule(
        "password",
        ("mysql", "mariadb"),
        rf"(?<![\w/.-])(?:mysql|mariadb)[a-z-]{{0,8}}(?= ){_SAME_COMMAND} -p{_ARGUMENT}",
        _literal,
        needs="-",
    ),
    *(
        _Rule(
            "password",
            (hint,),
            rf"\b{program}{_SAME_COMMAND} {flag} ?{_ARGUMENT}",
            _literal,
            needs="-",
        )
        for hint, program, flag in (
            (" login ", "(?:docker|podman|helm registry|az|oc) login", "-p"),
            ("mongo", "mongo(?:sh|dump|restore)", "-p"),
            ("redis-cli", "redis-cli", "-a(?= )"),
            ("sqlcmd", "sqlcmd", "-P"),
            ("ldap", "ldap(?:search|add|modify|whoami)", "-w"),
            ("zip ", "(?:un)?zip(?= )", "-P"),
            ("7z", "7z[az]? [aextl](?= )", "-p(?! )"),
            ("rar ", "(?:un)?rar [aextl](?= )", "-h?p(?! )"),
            ("mosquitto_", "mosquitto_[ps]ub", "-P"),
            ("ipmitool", "ipmitool", "-P"),
            ("security add-", "security add-", "-w"),
            ("smbclient", "smbclient", r"-U ?[\w\\/.@-]{1,64}+%"),
            ("lftp", "lftp", r"-u [\w.@-]{1,64}+,"),
        )
    ),
    # Commands that take it by its place, most often after a user's name. Prose can have the same
    # words, so it must look like a password.
    *(
        _Rule("password", (hint,), rf"{command}{_ARGUMENT}", _chosen)
        for hint, command in (
            (
                "htpasswd -",
                r"\bhtpasswd -(?=\w{0,5}b)"
                r"(?:(?=\w{0,5}n)\w++|\w++ \S{1,200}+) \S{1,64}+ ",
            ),
            ("net user ", r"\bnet user \S{1,64}+ (?!/)"),
            ("rabbitmqctl ", r"\brabbitmqctl (?:add_user|change_password) \S{1,64}+ "),
            ("freerdp", rf"freerdp{_SAME_COMMAND} /p:"),
            ("> auth ", r"[0-9\]]> (?i:auth) (?:[\w-]{1,64}+ (?=\S))?"),
            (" -p", r" -[uU] [\w.@-]{1,64}+ -[pP] (?![0-9.]++:)"),
            (" -a ", r"\b(?:https?|xh) -a [\w.@-]{1,64}+:"),
            ("ssh-keygen ", rf"ssh-keygen{_SAME_COMMAND} -[NP] "),
            ("_auth", r"_AUTH(?:=|: )[\w.-]{1,64}+[/:]"),
            ("enable secret ", r"\benable secret (?:0 )?"),
            (" password 0 ", " password 0 "),
            ("requirepass ", "requirepass "),
            ("rootpw", r"rootpw[ \t]{1,24}+"),
            ("bindpw", r"bindpw[ \t]{1,24}+"),
            ("- --", r"""- ["']?--[\w-]{0,24}?(?:password|token|secret)["']?\s{1,32}+- """),
            (
                "pass for ",
                r"(?:^|\n|(?:the|my) )pass for "
                r"(?:[\w.-]{1,32}+ ){0,3}[\w.-]{1,32}+(?::| is) ",
            ),
        )
    ),
    _Rule(
        "secret",
        ("jwt.",),
        r"""jwt\.(?:sign|verify|encode|decode)\((?:[\w.]{1,64}+|\{[^{}\n]{0,200}+\}), ?"""
        r"""["']([^"'\s]{8,256}+)["']""",
        _credential,
        needs="(",
    ),
    _Rule(
        "secret",
        ("vault login", "sonar.login="),
        r"(?:\bvault login |sonar\.login=)(\S{20,256})",
        looks_random,
    ),
    _Rule("password", ("sshpass",), rf"\bsshpass -p ?{_ARGUMENT}", _literal, needs="-"),
    _Rule("password", ("pass",), rf" -(?:store|key|newkey)pass {_ARGUMENT}", _literal, needs="-"),
    _Rule(
        "password",
        ("-stdin", "chpasswd", "sudo -s"),
        rf"\becho (?:-n )?{_ARGUMENT} ?\|(?: ?chpasswd| ?sudo -S|{_SAME_COMMAND}--password-stdin)",
        _literal,
        needs="|",
    ),
    _Rule(
        "password",
        (" -u", " --user"),
        r""" (?:-u ?|--user[ =])["']?[\w.@-]{0,64}:(?!/)([^\s'"`]{4,256})""",
        lambda value: _literal(value) and not re.fullmatch(r"[0-9]{1,5}|[a-z/-]+", value),
        needs="-",
    ),
    _Rule("secret", (" -u",), r""" -u ["']?([\w-]{20,256}):["']?\s""", looks_random, needs="-"),
    _Rule(
        "password",
        ("securestring",),
        rf"(?i:to-securestring(?: -string)?) {_ARGUMENT}",
        _literal,
        needs="-",
    ),
    _Rule(
        "password", (" pass:",), rf" -pass(?:in|out|word)? pass:{_ARGUMENT}", _literal, needs="-"
    ),
    # The value first, and its label after it.
    _Rule(
        "password",
        (" password", " passphrase"),
        rf"{_WORD_BEFORE} (?:is|as) (?:the|my|our) (?:\w{{1,20}}+ ){{0,2}}pass(?:word|phrase)"
        r"\b(?! (?!for|to|on|of|and|now|if|but|so)[a-z])",
        _credential,
    ),
    _Rule(
        "secret",
        ("api key", " token", " secret"),
        rf"{_WORD_BEFORE} (?:(?:is|as) (?:the|my|our) (?:\w{{1,20}}+ )?(?i:api key|token|secret)\b"
        r"|\| ?\w{1,16} secrets? (?:set|put|create)\b)",
        lambda value: len(value) >= 16 and _credential(value),
    ),
    _Rule(
        "secret",
        ("value:", 'value":', 'value="'),
        rf"""(?:[{{-]\s{{0,16}}+|<\w{{1,16}} )"?[Vv]alue"?[:=] ?{_ARGUMENT},?\s{{1,32}}+"""
        r""""?(?i:name|key)"?[:=] ?"?[\w.-]{0,40}?(?i:password|secret|token|api_?key)\b""",
        lambda value: len(value) >= 6 and _literal(value) and not is_no_value(value),
        needs=":=",
    ),
    # A name and a password side by side: in a call, a connection string or a sentence.
    _Rule(
        "password",
        ("auth", "login", "connect", "credential"),
        r"""(?i:auth|login|connect|credential)\w{0,16} ?=? ?\((?:[\w.]{1,40}+, ?)?"""
        r"""(?:["'][^"'\n]{1,64}["'], ?){1,2}"""
        r"""["']([^"'\s]{6,256})["']""",
        _credential,
        needs="(",
    ),
    _Rule(
        "password",
        ("mysqli(", "pdo(", "wifi.begin("),
        rf"""(?:mysqli\({_PARAMETER}|PDO\({_PARAMETER}|WiFi\.begin\(){_PARAMETER}"""
        r"""["']([^"'\s]{6,256}+)["']""",
        _credential,
        needs="(",
    ),
    _Rule(
        "password",
        ("@tcp(",),
        r"(?<![\w.-])[\w.-]{1,64}:([^\s:]{1,128})@tcp\(",
        _literal,
        needs="@",
    ),
    _Rule(
        "password", ("sqlplus",), r"sqlplus (?:-\w+ )?\w{1,64}/([^\s@]{1,128})", _literal, needs="/"
    ),
    _Rule(
        "password",
        ("login", "log in", "sign in"),
        r"(?i:log ?in|sign in)\b[^\n]{0,60}?[\w`] ?[/:] ?`?([^\s`/:,.]{8,64})",
        is_unmistakable_password,
        needs="/:",
    ),
    _Rule(
        "password",
        ("cred",),
        r"(?i:cred(?:ential)?s)(?::| are) [\w.@-]{1,64}+ ?[/:] ?([^\s/`]{6,64}+)(?!/)",
        _credential,
        needs="/:",
    ),
    _Rule(
        "password",
        (":5432:",),
        r"(?m):5432:[\w*-]{1,64}:[\w*-]{1,64}:(\S{1,128})$",
        _literal,
        needs=":",
    ),
    _Rule(
        "password",
        ("identified ", "requirepass "),
        rf"(?:IDENTIFIED (?:WITH \w{{1,40}} )?BY|identified by(?= ')|(?m:^)requirepass)"
        rf" {_ARGUMENT}",
        _literal,
    ),
    _Rule(
        "private-key",
        ("private-lines:",),
        r"Private-Lines: [0-9]+\s+((?:[A-Za-z0-9+/=]{16,}+\s{0,4})+)",
        bool,
        needs=":",
    ),
    # A key block that was encoded once more, as in a Kubernetes config.
    _Rule(
        "private-key",
        ("ls0tls1crudjti",),
        r"(LS0tLS1CRUdJTi(?!BDRVJU|BQVUJM)[A-Za-z0-9+/=]{60,})",
        bool,
        needs="0",
    ),
)
_HINTS = Substrings(hint for rule in _RULES for hint in rule.hints)
# On first use: most rules are never needed.
_compiled = cache(re.compile)

KEY_BLOCK_HINT = "PRIVATE KEY"
_KEY_EDGE = re.compile(r"-{0,5} ?(BEGIN|END) [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?(?: ?-{1,5})?")
_KEY_MATERIAL = re.compile(r"[A-Za-z0-9+/]{16}")
_GAP = r"""(?:[\s>#"',]|\\[nr]){0,80}+"""
_KEY_BODY = re.compile(
    rf"(?:{_GAP}(?:[A-Za-z0-9+/=]{{16,}}+"
    r"|(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{0,99}))++"
    rf"(?:{_GAP}[A-Za-z0-9+/]{{1,15}}={{1,2}})?"
)
_LONGEST_KEY = 20_000


def find(text: str, lowered: str) -> Iterator[Finding]:
    if KEY_BLOCK_HINT in text:
        yield from _key_blocks(text)
    for rule in _hinted_at(frozenset(_HINTS.found_in(lowered))):
        if not rule.needs or any(mark in text for mark in rule.needs):
            for match in _compiled(rule.pattern).finditer(text):
                value = match.lastindex or 0
                if rule.accepts(match[value]):
                    yield Finding(*match.span(value), rule.kind)


@lru_cache(maxsize=1024)
def _hinted_at(hints: frozenset[str]) -> list[_Rule]:
    return [rule for rule in _RULES if not hints.isdisjoint(rule.hints)]


def _key_blocks(text: str) -> Iterator[Finding]:
    for edge, following in pairwise(chain(_KEY_EDGE.finditer(text), [None])):
        if not edge or edge[1] != "BEGIN":
            continue
        start = edge.start() + edge[0].startswith(" ")
        limit = following.start() if following else len(text)
        closed = following and following[1] == "END" and limit - start < _LONGEST_KEY
        if following and closed and _KEY_MATERIAL.search(text, edge.end(), limit):
            yield Finding(start, following.end(), "private-key")
        elif body := _KEY_BODY.match(text, edge.end(), limit):
            yield Finding(start, body.end(), "private-key")
