"""Running git: no prompts, no inherited repository, and always a time limit."""

import os
from collections.abc import Mapping
from pathlib import Path

from metadocs.base import processes
from metadocs.base.errors import Failure

TIMEOUT_SECONDS = 120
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


def attempt(
    folder: Path, *arguments: str, stdin: bytes = b"", env: Mapping[str, str] | None = None
) -> processes.Finished:
    kept = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("GIT_") or name.startswith(_INHERITED)
    }
    try:
        return processes.run(
            ["git", "-C", str(folder), *arguments],
            timeout=TIMEOUT_SECONDS,
            stdin=stdin,
            env={**kept, **_SETTINGS, **(env or {})},
        )
    except FileNotFoundError:
        raise Failure("git_missing", "git is not on the PATH.", "Install git.") from None
    except processes.TimedOut:
        raise Failure(
            "git_timeout",
            f"git did not finish within {TIMEOUT_SECONDS} s in {folder}.",
            "Look for a hook, a signing prompt or a remote that hangs.",
        ) from None


def output(folder: Path, *arguments: str) -> str:
    """What git prints. Any failure is an error."""
    return os.fsdecode(raw(folder, *arguments)).removesuffix("\n")


def raw(
    folder: Path, *arguments: str, stdin: bytes = b"", env: Mapping[str, str] | None = None
) -> bytes:
    result = attempt(folder, *arguments, stdin=stdin, env=env)
    if result.code:
        raise Failure(
            "git_failed",
            f"`git {arguments[0]}` failed in {folder}: {result.complaint}",
            "Mend what git reports, then run the command again.",
        )
    return result.stdout


def answer(folder: Path, *arguments: str) -> str:
    """What git prints, or nothing where it has no answer."""
    result = attempt(folder, *arguments)
    return "" if result.code else os.fsdecode(result.stdout).removesuffix("\n")


def is_ancestor(folder: Path, commit: str, of: str) -> bool:
    return attempt(folder, "merge-base", "--is-ancestor", commit, of).code == 0


def identity(folder: Path) -> tuple[str, str]:
    """The name and address that the person has given git. Either may be empty."""
    return (
        os.environ.get("GIT_AUTHOR_NAME") or answer(folder, "config", "user.name"),
        os.environ.get("GIT_AUTHOR_EMAIL") or answer(folder, "config", "user.email"),
    )


def nearest_folder(path: Path) -> Path:
    """The path itself, or its closest parent that exists."""
    return next(folder for folder in (path, *path.parents) if os.path.isdir(folder))
