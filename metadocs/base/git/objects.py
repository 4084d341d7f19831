"""GitPython's object reader, fitted to our processes and to ids of any length."""

import os
from collections.abc import Callable
from typing import Any

# As it loads, GitPython runs `git version` with no time limit. This leaves it none to run.
_WHILE_LOADING = {"GIT_PYTHON_GIT_EXECUTABLE": os.devnull, "GIT_PYTHON_REFRESH": "quiet"}
_inherited = {name: os.environ[name] for name in _WHILE_LOADING if name in os.environ}
os.environ.update(_WHILE_LOADING)
try:
    from git import Git
finally:
    for _name in _WHILE_LOADING:
        del os.environ[_name]
    os.environ.update(_inherited)


class ObjectReader(Git):
    def __init__(self, start: Callable[[list[str]], object]) -> None:
        super().__init__()
        self._start = start

    def execute(self, command: Any, *_: Any, **__: Any) -> Any:
        # Its own way can add to the environment, but not take from it.
        return self._start(command[1:])

    def _parse_object_header(self, header_line: str) -> tuple[str, str, int]:
        # Its own refuses SHA-256, and takes a git that died for one that lacks the object.
        match os.fsdecode(header_line).split():
            case [_, "missing" | "ambiguous"]:
                raise KeyError
            case [key, kind, size]:
                return key, kind, int(size)
        raise EOFError

    def read(self, blob: str) -> bytes:
        _, _, size, content = self.get_object_data(blob)
        if len(content) != size:
            raise EOFError
        return content

    def find(self, name: str, kind: str) -> tuple[str, int] | None:
        """The full id and the size, if there is one such object."""
        try:
            key, found, size = self.get_object_header(name)
        except KeyError:
            return None
        return (key, size) if found == kind else None
