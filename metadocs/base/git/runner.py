"""Running git: no prompts, no inherited repository, always a time limit, and no failure unseen."""

import codecs
import os
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from metadocs.base.denials import remedy_for
from metadocs.base.errors import Failure

if TYPE_CHECKING:
    from metadocs.base.processes import Finished

TIMEOUT_SECONDS = 120
_MOST_OUTPUT = 256 << 20
# Started from a git hook, we inherit GIT_DIR and GIT_INDEX_FILE of some other repository.
_INHERITED = ("GIT_AUTHOR_", "GIT_COMMITTER_", "GIT_CONFIG_", "GIT_SSH", "GIT_SSL_", "GIT_EXEC_")
_SETTINGS = {
    "GIT_TERMINAL_PROMPT": "0",
    # Set and empty, it also turns off `core.askPass` and `SSH_ASKPASS`.
    "GIT_ASKPASS": "",
    "GCM_INTERACTIVE": "never",
    "SSH_ASKPASS_REQUIRE": "never",
    "GIT_OPTIONAL_LOCKS": "0",
    "LC_ALL": "C",
}
# Or a partial clone would fetch what it lacks.
OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""}
# A detached clean-up would outlive the run and hold locks.
IN_FOREGROUND = ("-c", "gc.autoDetach=false", "-c", "maintenance.autoDetach=false")
# Beside `core.autocrlf`, this setting makes git refuse a file for its line ends.
_ANY_LINE_ENDS = "'core.safecrlf=false'"
# Said while git still answers in full. macOS leaves `._` files beside packs on some disks.
_HARMLESS = rb"is ambiguous|/\._pack-|objects/info/alternates"
_Env = dict[str, str] | None


class Runner:
    def __init__(self, root: Path, deadline: float | None = None) -> None:
        """With a deadline, by `time.monotonic`, git stays offline and its output is capped."""
        self.root = root
        self._deadline = deadline

    def _attempt(self, *arguments: str, stdin: bytes = b"", env: _Env = None) -> "Finished":
        from metadocs.base import processes

        with self._launch(arguments) as (argv, usual, seconds):
            most = _MOST_OUTPUT if self._deadline else None
            return processes.run(
                argv, timeout=seconds, stdin=stdin, env=usual | (env or {}), max_output=most
            )

    def _raw(self, *arguments: str, stdin: bytes = b"", env: _Env = None) -> bytes:
        result = self._attempt(*arguments, stdin=stdin, env=env)
        if result.code:
            raise self._failed(arguments[0], result.complaint)
        return result.stdout

    def _text(self, *arguments: str, stdin: bytes = b"") -> str:
        return os.fsdecode(self._raw(*arguments, stdin=stdin)).removesuffix("\n")

    def _rows(self, command: str, *arguments: str) -> list[str]:
        return list(filter(None, self._text(command, "-z", *arguments).split("\0")))

    def _searched(self, *arguments: str, stdin: bytes) -> str:
        """For a command that exits with 1 when it finds nothing."""
        result = self._attempt(*arguments, stdin=stdin)
        if result.code > 1 or reports_error(result.stderr):
            raise self._failed(arguments[0], result.complaint)
        return os.fsdecode(result.stdout)

    def _answer(self, *arguments: str, no: str = "") -> str | None:
        """None for git's "no": status 1, or for a command that dies instead, the words `no`."""
        result = self._attempt(*arguments)
        if not result.code:
            return os.fsdecode(result.stdout).removesuffix("\n")
        # Some commands also exit with 1 when they could not read an object.
        is_no = result.code == 1 and not reports_error(result.stderr)
        if re.search(no, result.complaint) if no else is_no:
            return None
        raise self._failed(arguments[0], result.complaint)

    @contextmanager
    def _launch(self, words: Sequence[str]) -> Iterator[tuple[list[str], dict[str, str], float]]:
        """The command line, environment and time limit of a git that the block starts."""
        from metadocs.base import processes

        env = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith("GIT_") or name.startswith(_INHERITED)
        }
        env |= _SETTINGS | (OFFLINE if self._deadline else {})
        # It is how git hands `-c` on to the gits that it starts.
        inherited = env.get("GIT_CONFIG_PARAMETERS", "")
        env["GIT_CONFIG_PARAMETERS"] = f"{inherited} {_ANY_LINE_ENDS}".lstrip()
        seconds = self._deadline - time.monotonic() if self._deadline else TIMEOUT_SECONDS
        try:
            yield ["git", "-C", str(self.root), *words], env, seconds
        except FileNotFoundError:
            raise Failure("git_missing", "git is not on the PATH.", "Install git.") from None
        except (processes.TimedOut, processes.TooMuchOutput):
            raise Failure(
                "git_timeout",
                f"git did not finish within {seconds:.0f} s in {self.root}.",
                "Look for a hook, a signing prompt or a remote that hangs.",
            ) from None

    def _failed(self, command: str, cause: str) -> Failure:
        return Failure(
            "git_failed",
            f"`git {command}` failed in {self.root}: {cause}",
            remedy_for(
                cause,
                "Mend what git reports, then run the command again. `git fsck` looks for damage.",
            ),
        )


def reports_error(stderr: bytes) -> bool:
    return bool(re.search(rb"(?m)^(error|fatal): (?!.*(%s))" % _HARMLESS, stderr))


def literally(paths: Sequence[str]) -> list[str]:
    return [f":(literal){path}" for path in paths]


def unquoted(path: str) -> str:
    """A path as a patch's header has it."""
    if not path.startswith('"'):
        return path
    return os.fsdecode(codecs.decode(os.fsencode(path[1:-1]), "unicode_escape").encode("latin-1"))
