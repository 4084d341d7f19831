"""The marker protocol as a GBNF grammar, which holds a small model to it token by token."""

from collections.abc import Iterator, Mapping

from metadocs.base.markers import marker
from metadocs.entries.kinds import CHOICES, KINDS

_MOST_OPERATIONS = 24
# A further line of a value is a list item, indented or fenced, so it cannot pass for a field.
_VALUES = r"""
line ::= ([^ \t\r\n`~] | "`" [^`\r\n] | "~" [^~\r\n]) [^\r\n]* "\n"
item ::= ("- " | [0-9]{1,2} ". " | " "{2,4}) line
code ::= "```" [a-z]* "\n" (([^=`\r\n] [^`\r\n] [^`\r\n] [^\r\n]* | [^=`\r\n]{0,2}) "\n")+ "```\n"
value ::= (" " line | "\n" (item | code)) (item | code)*
quote ::= "evidence: " [0-9]{1,4} " \"" [^\r\n]+ "\"\n"
evidence ::= quote{1,3}
"""


def reply_grammar(tag: str, known_kinds: Mapping[str, str], may_add: bool = True) -> str:
    """`known_kinds` gives the kind of each entry in the prompt, by handle."""
    operations = dict(_additions(tag) if may_add else ()) | dict(_changes(tag, known_kinds))
    rules = {
        "root": f'operation{{0,{_MOST_OPERATIONS}}} "{marker("DONE", tag)}"',
        "operation": f'({" | ".join(operations)}) evidence "\\n"?',
        **operations,
    }
    return "\n".join(f"{name} ::= {rule}" for name, rule in rules.items()) + _VALUES


def _additions(tag: str) -> Iterator[tuple[str, str]]:
    for name, kind in KINDS.items():
        needed = ("title", *kind.required)
        fields = (_field(one) if one in needed else f"({_field(one)})?" for one in kind.fields)
        yield f"add-{name}", " ".join([_opening(f"ADD {name}", tag), *fields])


def _changes(tag: str, known_kinds: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    for handle, name in known_kinds.items():
        fields = (f"({_field(one)})?" for one in KINDS[name].fields)
        merges = [f"MERGE {other} INTO {handle}" for other in known_kinds if other != handle]
        openings = " | ".join(_opening(words, tag) for words in [f"UPDATE {handle}", *merges])
        yield f"change-{handle}", " ".join([f"({openings})", *fields])
        yield f"retire-{handle}", f"{_opening(f'RETIRE {handle}', tag)} {_field('reason')}"


def _opening(words: str, tag: str) -> str:
    return f'"{marker(words, tag)}\\n"'


def _field(name: str) -> str:
    if name in CHOICES:
        choices = " | ".join(f'"{choice}"' for choice in CHOICES[name])
        return f'"{name}: " ({choices}) "\\n"'
    return f'"{name}: " line' if name in ("title", "tags", "topic") else f'"{name}:" value'
