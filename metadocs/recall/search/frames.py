"""The stack frames of a pasted error. They are most of its words, and much the same in any."""

import re

_HEADINGS = (
    "Traceback (most recent",
    "During handling of the above",
    "The above exception was",
    "goroutine ",
)
# Python's, with its source line; Go's, under its function; and those of JavaScript, Java and .NET.
_FRAME = (
    r'(?m)^([ \t]*)File "(?P<python>.*", line [0-9]+.*)(?:\n\1[ \t]+(?!File ").*)*'
    r"|^(?:[^\s(]+\(.*\)\r?\n)?[ \t]+(?P<go>\S+\.go:[0-9]+).*"
    r"|^[ \t]+at (?P<other>.*(?:\)|[0-9]))\r?$"
)
_OF_A_LIBRARY = (
    r"-packages|node_modules|node:|<frozen|lib/python|/go/src/|/pkg/mod/"
    r"|^(?:javax?|jakarta|jdk|sun|org|kotlinx?|scala|android|System|Microsoft)\."
)


def apart(text: str) -> tuple[str, str]:
    """What the error says, and the files and functions of the project's own that it names."""
    if "java." in text:
        # The package of an exception is the same for most.
        text = re.sub(r"(?<!at )\bjava(?:\.[a-z]{1,20}){1,4}\.(?=[A-Z])", "", text)
    if "\n " not in text and "\n\t" not in text:
        return text, ""
    names: list[str] = []

    def take(frame: re.Match[str]) -> str:
        place = frame["python"] or frame["go"] or frame["other"]
        if not re.search(_OF_A_LIBRARY, place):
            # The innermost first, which Python lists last.
            names.insert(0 if frame["python"] else len(names), place)
        return ""

    lines = re.sub(_FRAME, take, text).splitlines()
    said = "\n".join(line for line in lines if not line.startswith(_HEADINGS))
    return (said, "\n".join(names)) if said.strip() else (text, "")
