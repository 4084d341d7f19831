"""Running an engine's program: in an empty folder, against the clock, leaving no process."""

import os
import shlex
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from metadocs.base import processes
from metadocs.base.markers import IN_ENGINE_CALL
from metadocs.base.usage import Usage
from metadocs.config.engines import ENGINES
from metadocs.engines.base import EngineDown, Unanswered

MAX_REPLY_BYTES = 4 * 2**20
# For a program that makes no model call.
QUICK_SECONDS = 60


def find_program(name: str, remedy: str) -> str:
    found = shutil.which(os.path.expanduser(name))
    if not found:
        raise EngineDown(
            "engine_missing", f"`{name}` was not found on the PATH, or is not executable.", remedy
        )
    return os.path.abspath(found)


def find_agent(name: str) -> str:
    return find_program(
        name,
        f"Install {ENGINES[name].summary}, or choose another engine with `metadocs config engine`. "
        "If only scheduled runs fail, run `metadocs enable` again.",
    )


def split_command(command: str) -> list[str]:
    return [os.path.expanduser(word) for word in shlex.split(command)]


def timed_out(what: str, seconds: int) -> EngineDown:
    return EngineDown(
        "engine_timeout",
        f"{what} timed out after {seconds} s, and was stopped.",
        "Run again later, or allow more time with `metadocs config timeout SECONDS`.",
        unexplained=True,
    )


def too_much_output() -> Unanswered:
    return Unanswered(f"the reply was over {MAX_REPLY_BYTES >> 20} MiB", Usage(estimated=True))


def launch(
    argv: Sequence[str], stdin: str, timeout: int, env: Mapping[str, str] | None = None
) -> processes.Finished:
    name = Path(argv[0]).name
    with tempfile.TemporaryDirectory(prefix="metadocs-", ignore_cleanup_errors=True) as empty:
        inherited = os.environ if env is None else env
        try:
            return processes.run(
                argv,
                stdin=stdin.encode(),
                timeout=timeout,
                cwd=Path(empty),
                env={**inherited, "PWD": empty, "OLDPWD": empty, IN_ENGINE_CALL: "1"},
                contained=True,
                max_output=MAX_REPLY_BYTES,
            )
        except processes.TimedOut:
            raise timed_out(f"`{name}`", timeout) from None
        except processes.TooMuchOutput:
            raise too_much_output() from None
        except OSError as error:
            raise EngineDown(
                "engine_missing",
                f"Cannot start {argv[0]}: {error.strerror}.",
                "Check that it runs in a terminal, and that a script starts with a #! line.",
            ) from None
