"""Text from which an agent's program runs nothing, attaches nothing and substitutes nothing."""

import re

from metadocs.base.text import visible

_SKILL_ESCAPES = (
    # !`command` and a fence that opens with ! are run, even inside another fence.
    (r"!(?=`)", "! "),
    (r"(```|~~~)([ \t]*)!", r"\1\2\\!"),
    # Not where it continues a word or a shell's "$@", which a backslash would break.
    (r"""(?<![A-Za-z0-9_$"'`/=\[{\\])@""", r"\\@"),
    # Two backslashes would cancel out.
    (r"(?<!\\)\\*\$(?=ARGUMENTS|[0-9])", r"\\$"),
    (r"\$\{(?=CLAUDE_)", r"$\\{"),
)


def inert_in_skill(text: str) -> str:
    text = _without_comments(text)
    for live, escaped in _SKILL_ESCAPES:
        text = re.sub(live, escaped, text)
    return text


def inert_in_instructions(text: str) -> str:
    """CLAUDE.md is parsed as markdown, so an import may also follow any markup."""
    return re.sub(r"(?<![A-Za-z0-9\\])\\*@|(?<=[A-Za-z0-9])\\+@", r"\\@", _without_comments(text))


def _without_comments(text: str) -> str:
    """A comment could pass for our marker, or hide text from whoever reviews the file."""
    return visible(text).replace("<!--", "&lt;!--")
