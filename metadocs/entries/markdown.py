"""Making untrusted text inert in markdown, and getting it back.

The result renders as the text that went in. It cannot hold a heading, a comment, HTML, a link or
an image, nor pass for one of our fields or receipts. Character references do the escaping, since
they can be undone exactly. Code is left as it is, once it is certain to be read as code.
"""

import html
import re
import textwrap
from collections.abc import Iterator

from metadocs.base.text import blocks, one_line, visible

_BACKTICKS = re.compile(r"`+")
_ACTIVE = re.compile(
    r"""
      <(?![ \t]|=[ ]) | ` | (?<=!)\[ | (?<=\])[(:] | ~(?=~~)
    | &(?=\#?\w+;) | \\(?=\\{0,64}(?:[<`&]|~~~|$))
    """,
    re.VERBOSE,
)
_MAY_BE_ACTIVE = re.compile(r"[<`\[\]~&\\#]")
_REFERENCE = re.compile(r"&(?:lt|amp|#[0-9]{2,3});")
_CONTAINERS = r"[ \t]*+(?:(?:[-*+]|[0-9]{1,9}[.)])[ \t]++)*"
# A heading, a quotation, a field's label, or the line under a heading or a table's head.
_STRUCTURE = re.compile(
    rf"{_CONTAINERS}(?:(\#)(?=\#{{0,5}}(?:\s|$))|(>))|(\*)\*[A-Z][a-z ]{{1,10}}:\*\*"
    r"|[ \t]*+([-=|:])[-=|: \t]*+$|(\|)\|{6}|(_)Draft:"
)
_LOOKS_STRUCTURAL = re.compile(r"##[ \t]|<!--|<{7}|={7}|>{7}")
_FENCE_OPENER = re.compile(r"([^`~]*)(?:`+|~+)[ \t]*([\w+#.-]*)")
_INLINE = re.compile(
    r"""
      [][*<>&`~|$\\] | (?<![^\W_])_ | _(?![^\W_]) | \#$ | ^[-+=\#:]
    | :(?=//) | (?<=[wW]{3})\.
    """,
    re.VERBOSE,
)
# A git host links an address after it has read character references, but not across a comment.
_IN_ADDRESS = re.compile(r"(?<=\S)@")
_NUMBERED = re.compile(r"^([0-9]+)([.)])(?= |$)")
_LINK = re.compile(r"!\[[^][]*\]\([^()]*\)|\[([^][]*)\]\([^()]*\)|<!--[^<>]*-->|</?[A-Za-z][^<>]*>")
_EMPHASIS = re.compile(r"(?<![\w\\])(_{1,3})(?=[^\s_])(.{1,200}?)(?<=[^\s_\\])\1(?!\w)")
_WHOLE_REFERENCE = re.compile(r"&#?\w+;")


def as_words(text: str) -> str:
    """One line that shows as it is, even as a link's text. Only code spans keep their meaning."""
    escaped = "".join(
        part if code else _IN_ADDRESS.sub("<!---->@", _INLINE.sub(_encode, part))
        for code, part in _spans(text)
    )
    return _NUMBERED.sub(r"\1\\\2", escaped)


def as_code(text: str) -> str:
    plain = one_line(visible(text))
    return as_words(plain.replace("`", "'")) if "`" in plain or not plain else f"`{plain}`"


def as_shown(line: str) -> str:
    """The letters, digits and spaces that a line of markdown shows. Some punctuation stays."""
    if not any(mark in line for mark in "_&[<`"):
        return line
    return "".join(_code_shown(part) if code else _prose_shown(part) for code, part in _spans(line))


def _code_shown(span: str) -> str:
    code = span.strip("`")
    return code[1:-1] if code.strip() and code[0] == code[-1] == " " else code


def _prose_shown(text: str) -> str:
    plain = _EMPHASIS.sub(r"\2", _LINK.sub(r"\1", text))
    return _WHOLE_REFERENCE.sub(lambda found: html.unescape(found[0]), plain)


def escape_line(text: str) -> str:
    """For a title or a quote: text that shares one line with our own."""
    if not _MAY_BE_ACTIVE.search(text):
        return text
    escaped = "".join(part if code else _ACTIVE.sub(_encode, part) for code, part in _spans(text))
    return re.sub(r"#$", "&#35;", escaped)


def unescape_line(text: str) -> str:
    if "&" not in text:
        return text
    return "".join(
        part if code else _REFERENCE.sub(lambda found: html.unescape(found[0]), part)
        for code, part in _spans(text)
    )


def escape(text: str) -> str:
    parts = []
    for opener, lines in blocks(text):
        if opener is None:
            parts.append("\n".join(map(_escape_prose, lines)).strip("\n"))
        else:
            parts += _refenced(opener, lines)
    return "\n\n".join(part for part in parts if part.strip())


def unescape(text: str) -> str:
    parts: list[str] = []
    for opener, lines in blocks(text):
        if opener is None:
            parts += map(unescape_line, lines)
        else:
            closer = re.sub(r"[^`~ ].*", "", opener).rstrip()
            parts.append(textwrap.dedent("\n".join([opener, *lines, closer])))
    return "\n".join(parts)


def _escape_prose(line: str) -> str:
    line = escape_line(line)
    if (found := _STRUCTURE.match(line)) and found.lastindex:
        at = found.start(found.lastindex)
        return f"{line[:at]}&#{ord(line[at])};{line[at + 1 :]}"
    return line


def _refenced(opener: str, lines: list[str]) -> list[str]:
    """A fence at the margin is outside any list, so every reader agrees on where it ends."""
    found = _FENCE_OPENER.match(opener)
    assert found
    lead, language = found.groups()
    code = [line[min(len(lead), len(line) - len(line.lstrip(" "))) :] for line in lines]
    fence = "`" * max([3, *(len(run) + 1 for run in _BACKTICKS.findall("\n".join(code)))])
    # One space keeps such lines from tools that ignore fences. Markdown takes it off again.
    margin = " " if any(map(_LOOKS_STRUCTURAL.match, code)) else ""
    block = "\n".join(line and margin + line for line in (fence + language, *code, fence))
    return [_escape_prose(lead.strip()), block]


def _spans(line: str) -> Iterator[tuple[bool, str]]:
    """Split a line into code spans and the text between them."""
    runs = list(_BACKTICKS.finditer(line))
    closers: dict[int, re.Match[str]] = {}
    next_of_length: dict[int, re.Match[str]] = {}
    for run in reversed(runs):
        if len(run[0]) in next_of_length:
            closers[run.start()] = next_of_length[len(run[0])]
        next_of_length[len(run[0])] = run
    position = 0
    for run in runs:
        start, closer = run.start(), closers.get(run.start())
        if start < position or not closer or len(run[0]) > 2:
            continue
        # A git host's automatic link would swallow the backtick, and the span with it.
        word = line[max(position, line.rfind(" ", position, start)) : start].lower()
        if "://" not in word and "www." not in word:
            yield False, line[position:start]
            yield True, line[start : closer.end()]
            position = closer.end()
    yield False, line[position:]


def _encode(found: re.Match[str]) -> str:
    return {"<": "&lt;", "&": "&amp;"}.get(found[0]) or f"&#{ord(found[0])};"
