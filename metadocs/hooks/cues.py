"""Whether a prompt asks for something to be remembered. In doubt it does not."""

import re

from metadocs.base.text import blocks

_PRIVATE = re.compile(r"<private>.*?(?:</private>|\Z)", re.IGNORECASE | re.DOTALL)
_NOT_THEIR_WORDS = re.compile(r'`[^`]*`|"[^"]*"|“[^“”]*”|^\s*>.*')
_ASKS = re.compile(
    r"""
      (?: ^[^\w\n]{0,8} | [.!?;:,]\ | \b(?:please|pls|and|also|always|just|oh|ok|okay|so|but)\ )
      (?:remember|don['’]?t\ forget)\b (?![-_(]|\ (?:me|when|how|what|if|whether)\b)
      (?![^.!]{0,200}\?)
    | \b(?:(?:can|could|will|would)\ you|you\ (?:to|should|must))
      \ (?:please\ )?remember\ (?:th|to\b)
    | \bfrom\ (?:now|here)\ on\b | \bgoing\ forward\b | \bfor\ future\ reference\b
    | \bin\ (?:all\ )?future\ sessions\b
    | \b(?:add|save|commit)\ (?:this|that|it)\ to\ (?:your\ )?memory\b
    """,
    re.IGNORECASE | re.VERBOSE,
)


def asks_to_remember(prompt: str) -> bool:
    parts = blocks(_PRIVATE.sub("", prompt))
    prose = (line for opener, lines in parts if opener is None for line in lines)
    return any(_ASKS.search(_NOT_THEIR_WORDS.sub("…", line)) for line in prose)
