"""Checks for single values. Each returns the clean value or says what it expected."""

import re
import shlex
from collections.abc import Callable
from datetime import date, time
from pathlib import Path
from urllib.parse import urlsplit

from metadocs.base.text import valid_unicode

Check = Callable[[object], object]


def text(value: object) -> str:
    if not isinstance(value, str) or "\0" in value:
        raise ValueError("text in quotes")
    if valid_unicode(value) != value:
        raise ValueError("valid UTF-8 text")
    return value.strip()


def switch(value: object) -> bool:
    word = str(value).strip().lower()
    if word not in ("true", "yes", "on", "1", "false", "no", "off", "0"):
        raise ValueError("true or false")
    return word in ("true", "yes", "on", "1")


def whole_number(least: int, most: int) -> Check:
    def check(value: object) -> int:
        digits = re.fullmatch(r"([0-9]{1,12})(?:\.0)?", str(value).strip())
        if not digits or not least <= int(digits[1]) <= most:
            raise ValueError(f"a whole number from {least} to {most}")
        return int(digits[1])

    return check


def percent(value: object) -> object:
    try:
        return whole_number(1, 100)(str(value).strip().removesuffix("%"))
    except ValueError:
        raise ValueError("a whole percentage from 1 to 100, such as 50") from None


def one_of(*choices: str) -> Check:
    def check(value: object) -> str:
        word = str(value).strip().lower()
        if word not in choices:
            raise ValueError("one of " + ", ".join(choices))
        return word

    return check


def folder(value: object) -> str:
    path = text(value)
    if path and not path.startswith(("/", "~/")):
        raise ValueError("an absolute path")
    return path and str(Path(path).expanduser())


def day(value: object) -> str:
    written = str(value).strip()
    try:
        return written and date.fromisoformat(written).isoformat()
    except ValueError:
        raise ValueError("a date such as 2026-11-03") from None


def time_of_day(value: object) -> str:
    if isinstance(value, time):
        return value.strftime("%H:%M")
    match = re.fullmatch(r"([01]?[0-9]|2[0-3]):([0-5][0-9])", str(value).strip())
    if not match:
        raise ValueError("a 24-hour time such as 03:30")
    return f"{int(match[1]):02}:{match[2]}"


def command(value: object) -> str:
    try:
        shlex.split(text(value))
    except ValueError:
        raise ValueError("a command line as text, with its quotes closed") from None
    return text(value)


def base_url(value: object) -> str:
    url = text(value).rstrip("/").removesuffix("/chat/completions")
    try:
        parts = urlsplit(url)
        is_web = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_web = False
    if url and not (is_web and url.isprintable() and " " not in url):
        raise ValueError("an http or https URL, such as http://localhost:8080/v1")
    if url and ("@" in parts.netloc or "?" in url or "#" in url):
        raise ValueError("a URL with no password or query: a key is given by `api_key_env`")
    return url


def variable_name(value: object) -> str:
    if not re.fullmatch(r"([A-Z_][A-Z0-9_]*)?", text(value)):
        raise ValueError("the name of an environment variable in capitals, not the key itself")
    return text(value)


def _texts(value: object) -> tuple[str, ...]:
    items = value if isinstance(value, list | tuple) else [value]
    if not all(isinstance(item, str) for item in items):
        raise ValueError("a list of texts in quotes")
    return tuple(dict.fromkeys(valid_unicode(str(item)) for item in items))


def names(value: object) -> tuple[str, ...]:
    return tuple(dict.fromkeys(" ".join(_texts(value)).replace(",", " ").lower().split()))


def folders(value: object) -> tuple[str, ...]:
    try:
        return tuple(filter(None, map(folder, _texts(value))))
    except ValueError:
        raise ValueError("a list of absolute paths") from None


def projects(value: object) -> tuple[str, ...]:
    listed = names(value)
    if not listed or (len(listed) > 1 and {"git", "all"} & set(listed)):
        raise ValueError("git, all, or a list of project names")
    return listed


def topics(value: object) -> tuple[str, ...]:
    listed = names(value)
    if not all(re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,63}", name) for name in listed):
        raise ValueError("names made of letters, digits, - and _")
    return listed


def patterns(value: object) -> tuple[str, ...]:
    for number, pattern in enumerate(_texts(value), start=1):
        try:
            compiled = re.compile(pattern)
        except (re.error, OverflowError) as error:
            raise ValueError(f"regular expressions (number {number}: {error})") from None
        if compiled.match(""):
            raise ValueError(f"regular expressions that need some text (number {number} does not)")
        if re.search(r"\((?:\?:)?(?:\\?.|\[[^\]]*\])[+*]\)[+*]", pattern):
            raise ValueError(
                f"regular expressions without a repeat of a repeat, which can run for hours "
                f"(number {number} has one)"
            )
    return _texts(value)


def hashes(value: object) -> tuple[str, ...]:
    cleaned = tuple(name.removeprefix("sha256:") for name in names(value))
    if not all(re.fullmatch(r"[0-9a-f]{64}", name) for name in cleaned):
        raise ValueError("SHA-256 hashes of 64 hex digits, not the values themselves")
    return cleaned
