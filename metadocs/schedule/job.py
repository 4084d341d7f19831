"""What a scheduler is to run, and the environment that is frozen for it."""

import os
import re
import sys
from dataclasses import dataclass
from pathlib import Path

from metadocs.base import processes
from metadocs.base.errors import Failure
from metadocs.base.paths import Paths, user_name
from metadocs.scanner import Scanner
from metadocs.sources import all_sources

# These decide where a prompt is sent, and who can read it on the way.
ROUTES = (
    *("ANTHROPIC_BASE_URL", "CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "OPENAI_BASE_URL"),
    *("AWS_PROFILE", "AWS_REGION", "CLOUD_ML_REGION", "ANTHROPIC_VERTEX_PROJECT_ID"),
    *("ANTHROPIC_BEDROCK_BASE_URL", "ANTHROPIC_VERTEX_BASE_URL"),
    *("HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY", "https_proxy", "http_proxy", "no_proxy"),
    *("ALL_PROXY", "all_proxy", "SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS"),
)
# A scheduler starts with almost nothing. These say where things are; none is a credential.
_FROZEN = (
    *("LOGNAME", "LANG", "TZ", "PYTHONPATH", "PYTHONUSERBASE", "ME_HOME"),
    *("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "GIT_CONFIG_GLOBAL", "GNUPGHOME"),
    *("DISABLE_TELEMETRY", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"),
    *ROUTES,
)
_SCHEDULER_SECONDS = 60


@dataclass(frozen=True)
class ScheduledJob:
    argv: tuple[str, ...]
    environment: dict[str, str]
    daily_at: str
    paths: Paths
    # Variables that were not frozen because they hold a secret.
    left_out: tuple[str, ...] = ()


def freeze(paths: Paths, daily_at: str, scanner: Scanner) -> ScheduledJob:
    found = {name: os.environ[name] for name in _FROZEN if os.environ.get(name)}
    for source in all_sources():
        for name in filter(os.environ.get, source.variables):
            found[name] = absolute_place(os.environ[name])
    secret = [name for name, value in found.items() if holds_a_secret(value, scanner)]
    environment = {
        "HOME": str(Path.home()),
        "USER": user_name(),
        "PATH": absolute_folders(os.get_exec_path()),
        **{name: value for name, value in found.items() if name not in secret},
    }
    if os.environ.get("METADOCS_HOME"):
        environment["METADOCS_HOME"] = str(paths.data_dir)
    # An agent's socket under /tmp is gone at the next login, but these places last.
    if os.environ.get("SSH_AUTH_SOCK", "").startswith(("/run/user/", f"{Path.home()}/")):
        environment["SSH_AUTH_SOCK"] = os.environ["SSH_AUTH_SOCK"]
    # -P keeps a folder called `metadocs` in the working directory from being imported.
    argv = (sys.executable, "-P", "-m", "metadocs", "run", "--scheduled")
    for name, value in (*environment.items(), ("The path of Python", sys.executable)):
        if not value.isprintable():
            raise Failure(
                "schedule_failed",
                f"{name} holds a line break or another character that a scheduler cannot take.",
                "Change it, then run `metadocs enable` again.",
            )
    unfrozen = [name for name in ("CLAUDE_CODE_OAUTH_TOKEN",) if os.environ.get(name)]
    return ScheduledJob(argv, environment, daily_at, paths, (*secret, *unfrozen))


def absolute_folders(folders: list[str]) -> str:
    # A relative one would be looked up in whatever folder we are started in.
    return os.pathsep.join(dict.fromkeys(filter(os.path.isabs, folders)))


def absolute_place(value: str) -> str:
    """We are started in another folder. OpenCode takes a bare name to be within its own."""
    place = os.path.expanduser(value)
    return os.path.abspath(place) if os.path.exists(place) else place


def holds_a_secret(value: str, scanner: Scanner) -> bool:
    return bool(scanner.find(value) or re.search("://.*@", value))


def ask(*argv: str, stdin: bytes = b"") -> processes.Finished:
    """Run one of a scheduler's own commands."""
    try:
        env = {**os.environ, "LC_ALL": "C"}
        return processes.run(argv, stdin=stdin, timeout=_SCHEDULER_SECONDS, env=env)
    except processes.TimedOut:
        return processes.Finished(1, b"", b"it did not answer in time")
    except OSError as error:
        return processes.Finished(127, b"", f"{argv[0]}: {error.strerror}".encode())


def tell(*argv: str, stdin: bytes = b"") -> None:
    result = ask(*argv, stdin=stdin)
    if result.code:
        raise Failure(
            "schedule_failed",
            f"`{' '.join(argv)}` failed: {result.complaint}.",
            "Mend what it reports, then run the command again.",
        )
