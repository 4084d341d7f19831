"""Taking this machine's paths out of text that other people will read."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

# Not in the middle of a longer path or of a URL's, but after `scheme://` or a flag such as `-I`.
_STARTS = r"(?:(?<![\w./~-])|(?<=://)|(?<=:///)|(?<=-[A-Za-z]))"
_ENDS = r"(?![\w-]|\.\w)"
# Their homes are on servers and in containers, which are nobody's own machine.
_SERVICE_ACCOUNTS = (
    "admin|airflow|app|appuser|ci|circleci|debian|deploy|deployer|ec2-user|git|gitlab-runner|jenkins"
    "|jovyan|linuxbrew|node|pi|postgres|runner|site|ubuntu|vagrant|vscode|www|www-data"
)
_ANY_HOME = (
    rf"(?<!GET )(?<!PUT )(?<!POST ){_STARTS}(?:(?:/var)?/home/(?!(?:{_SERVICE_ACCOUNTS})/)"
    r"|(?:/mnt/[a-z])?/Users/(?!Shared/)|[A-Za-z]:[\\/]Users[\\/])[\w.-]+(?=[/\\])"
)
_LONGEST_CUT_PATH = 255


class LocalPaths:
    def __init__(self, folders: Iterable[str] = ()) -> None:
        """`folders` are this machine's checkouts."""
        homes = _with_real_paths([str(Path.home())])
        checkouts = _with_real_paths(folders) - homes
        self._paths = homes | checkouts
        self._checkout = re.compile(
            rf"(?:file://)?(?:{_any_of(checkouts)})(?:(/)(?=[\w.])|{_ENDS})"
        )
        self._home = re.compile(rf"(?:file://)?(?:(?:{_any_of(homes)}){_ENDS}|{_ANY_HOME})")

    def scrub(self, text: str) -> str:
        """A path in a checkout becomes relative, and a person's home folder becomes `~`."""
        text = self._home.sub("~", self._checkout.sub(lambda found: "" if found[1] else ".", text))
        *shortened, rest = text.split("…")
        return "…".join([*map(self._without_cut_path, shortened), rest])

    def _without_cut_path(self, text: str) -> str:
        """A title that was shortened can end in the middle of one."""
        endings = (text[at:] for at in range(-min(len(text), _LONGEST_CUT_PATH), 0))
        return text.removesuffix(next(filter(self._starts.__contains__, endings), ""))

    @cached_property
    def _starts(self) -> set[str]:
        """The top folder alone, such as /home/, tells nothing."""
        starts = {path[:end] for path in self._paths for end in range(len(path))}
        return {one for one in starts if "/" in one[1:-1]}

    def first_line_in(self, text: str) -> int | None:
        starts = [
            found.start() for one in (self._checkout, self._home) if (found := one.search(text))
        ]
        return text.count("\n", 0, min(starts)) + 1 if starts else None


def _with_real_paths(folders: Iterable[str]) -> set[str]:
    found = {folder.rstrip("/") for folder in folders if folder.startswith("/")}
    for folder in list(found):
        with suppress(OSError, ValueError):
            found.add(os.path.realpath(folder or "/").rstrip("/"))
    return found - {""}


def _any_of(paths: set[str]) -> str:
    # A path of one name, such as /root, also occurs in others by chance.
    longest_first = sorted(paths, key=len, reverse=True)
    forms = (_STARTS * (path.count("/") == 1) + re.escape(path) for path in longest_first)
    return "|".join(forms) or "(?!)"
