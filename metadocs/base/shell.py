"""Splitting a shell command line into its programs. It is only read, and never expanded."""

import re
from dataclasses import dataclass, field

from metadocs.base.patterns import lazy_pattern

# A body that is never closed takes the rest, so that it is never mistaken for commands.
_HEREDOC = lazy_pattern(
    r"""(?<!<)<<-?[ \t]*\\?(['"]?)([A-Za-z_][\w-]*)\1([^\n]*)\n(.*?)(?:^[ \t]*\2[ \t]*$|\Z)""",
    re.DOTALL | re.MULTILINE,
)
_BODY_MARK = lazy_pattern(r"<<\0(\d+)")
_TOKEN = lazy_pattern(
    r"""
    (?P<comment>\#[^\n]*)
    | (?P<redirect>(?:\d|&)?>>?(?:&[\d-])?|<<\0\d+|<+)
    | (?P<operator>&&|\|\||\|&?|[;&\n()])
    | (?P<word>(?:
        \$\((?:[^()]|\([^()]*+\))*+\) | [^\s;&|()<>'"\\] | \\. | '[^']*+'? | "(?:[^"\\]|\\.)*+"?
    )++)
    """,
    re.VERBOSE | re.DOTALL,
)
_QUOTED = lazy_pattern(r"""'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)""", re.DOTALL)
_ESCAPED = lazy_pattern(r"""\\(["\\$`])""")


@dataclass
class Program:
    # As they were typed, quotes and all.
    words: list[str] = field(default_factory=list)
    # The operator before it.
    follows: str = ""
    # The file that its output goes to.
    writes_to: str = ""
    # Every file that a `<` or `>` names.
    redirected: list[str] = field(default_factory=list)
    # Text given to it in the command line itself, as its input or within a word.
    heredoc: str | None = None


def programs_in(line: str) -> list[Program]:
    bodies: list[str] = []

    def set_aside(found: re.Match[str]) -> str:
        bodies.append(found[4])
        return f"<<\0{len(bodies) - 1} {found[3]}"

    line = _HEREDOC.sub(set_aside, line.replace("\0", "")).replace("\\\n", " ")
    programs, redirect = [Program()], ""
    for token in _TOKEN.finditer(line):
        text, program = token[0], programs[-1]
        if bodies and (mark := _BODY_MARK.search(text)):
            program.heredoc = bodies[int(mark[1])]
        if token.lastgroup == "operator" and text not in "()":
            if program.words:
                programs.append(Program(follows=text))
        elif token.lastgroup == "redirect":
            redirect = "" if ">&" in text or "\0" in text else text
        elif token.lastgroup == "word":
            if not redirect:
                program.words.append(text)
            else:
                program.redirected.append(unquoted(text))
            if redirect.lstrip("1&").startswith(">"):
                program.writes_to = unquoted(text)
            redirect = ""
    return [program for program in programs if program.words]


def unquoted(word: str) -> str:
    return _QUOTED.sub(
        lambda found: found[1] or found[3] or _ESCAPED.sub(r"\1", found[2] or ""), word
    )
