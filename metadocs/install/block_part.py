"""The marked block of preferences, in an agent's global instructions."""

import re

from metadocs.base.jsonc import line_end
from metadocs.base.text import Fences
from metadocs.install.part import Part, Unusable, Wanted

BEGIN = "<!-- metadocs:begin version=1 Rewritten by metadocs: edits in this block are lost. -->"
END = "<!-- metadocs:end -->"
_MARKER = re.compile(r" {0,3}<!--\s*metadocs:(begin|end)\b.*-->\s*")


class BlockPart(Part):
    gives = "preferences"
    holds_memory = True

    def wire(self, text: str, wanted: Wanted) -> str:
        end = line_end(text)
        lines = [BEGIN, *_inert(wanted.preferences).splitlines(), END]
        block = end.join(lines)
        if span := _span(text):
            return text[: span[0]] + block + text[span[1] :]
        if _ends_in_code(text):
            raise Unusable("it ends inside a code fence")
        return text + (end if text else "") + block + end

    def unwire(self, text: str, original: str = "") -> str:
        if not (span := _span(text)):
            return text
        end = line_end(text)
        before, after = text[: span[0]], text[span[1] :].removeprefix(end)
        # The line break that we put before it, unless two of the person's lines would be joined.
        spare = before.endswith(end * 2) or not after
        return (before.removesuffix(end) if spare else before) + after


def _inert(text: str) -> str:
    """Text that can hold no marker, and in which no `@name` makes an agent read a file."""
    return re.sub(r"(?<![\w\\])@", r"\\@", re.sub(r"<(?=!--)", "&lt;", text))


def _span(text: str) -> tuple[int, int] | None:
    found: list[tuple[str, int, int]] = []
    fences = Fences()
    for line in re.finditer(r"[^\r\n]+", text):
        # A marker in the person's own code sample is none. A fence in our block hides nothing.
        is_sample = len(found) % 2 == 0 and fences.holds(line[0])
        if not is_sample and (marker := _MARKER.fullmatch(line[0])):
            found.append((marker[1], *line.span()))
    if not found:
        if fences.open and BEGIN in text[text.rfind(fences.open) :]:
            raise Unusable("a code fence above our block is never closed")
        return None
    if [name for name, _, _ in found] != ["begin", "end"]:
        raise Unusable("it should have one `metadocs:begin` line, then one `metadocs:end` line")
    return found[0][1], found[1][2]


def _ends_in_code(text: str) -> bool:
    fences = Fences()
    for line in text.splitlines():
        fences.holds(line)
    return bool(fences.open)
