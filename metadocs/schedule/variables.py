"""Which of the shell's variables a job keeps. None that holds a secret is ever stored."""

import os
import re
from collections.abc import Collection

from metadocs.engines.claude.account import SWITCHES
from metadocs.scanner import Scanner
from metadocs.sources import all_sources

# These decide where a prompt is sent, and who can read it on the way.
ROUTES = (
    *SWITCHES,
    *("ANTHROPIC_BASE_URL", "ANTHROPIC_BEDROCK_BASE_URL", "ANTHROPIC_BEDROCK_MANTLE_BASE_URL"),
    *("ANTHROPIC_VERTEX_BASE_URL", "ANTHROPIC_VERTEX_PROJECT_ID", "ANTHROPIC_AWS_BASE_URL"),
    *("ANTHROPIC_FOUNDRY_BASE_URL", "ANTHROPIC_FOUNDRY_RESOURCE"),
    *("AWS_PROFILE", "AWS_REGION", "CLOUD_ML_REGION"),
    *("OPENAI_BASE_URL", "CODEX_OSS_BASE_URL", "CODEX_OSS_PORT"),
    *("HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY", "https_proxy", "http_proxy", "no_proxy"),
    *("ALL_PROXY", "all_proxy", "SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS"),
)
_PROVIDER_PREFIXES = (
    *("ANTHROPIC_", "CLAUDE_CODE_USE_", "CLAUDE_CODE_SKIP_", "CLAUDE_CODE_OAUTH_"),
    *("CLAUDE_CODE_CLIENT_", "CLAUDE_CODE_CERT_", "OPENAI_", "CODEX_"),
    *("AWS_", "AZURE_", "GOOGLE_", "GCLOUD_", "CLOUDSDK_", "CLOUD_ML_", "VERTEX_"),
)
# An agent sets these for the commands of one session.
_OF_ONE_SESSION = re.compile(r"SESSION_ID|THREAD_ID|SANDBOX|FILE_DESCRIPTOR|^CODEX_CI$")
_PLAIN = ("LOGNAME", "LANG", "TZ", "DISABLE_TELEMETRY", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC")
# Each names a file or a folder, which need not exist yet.
OUR_FOLDERS = ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME")
OTHERS_PLACES = ("GIT_CONFIG_GLOBAL", "GNUPGHOME", "HF_HOME", "ME_HOME")
_PLACES = ("PYTHONUSERBASE", *OTHERS_PLACES, *OUR_FOLDERS)
_NAMES_A_FILE = re.compile(r"_(?:FILE|DIR|PATH|BUNDLE|CREDENTIALS|CERTS?|CERTIFICATE|CLIENT_KEY)$")
_SECRET_NAME = re.compile(
    r"KEY|TOKEN(?!S)|SECRET|PASS|CREDENTIAL|COOKIE|CONNECTION|"
    r"(?:^|[_-])(?:AUTH|AUTHORIZATION|PAT|PWD|SAS|SIG|JWT|JSON)(?:$|[_-])",
    re.I,
)
# Longer than any part of a UUID, a model's name or a host's.
_OPAQUE = re.compile(r"[A-Za-z0-9+=]{24}")


def to_freeze(scanner: Scanner, secret_names: Collection[str]) -> tuple[dict[str, str], list[str]]:
    """The values to store, and the names of those that are left out for holding a secret."""
    shell = {name: value for name, value in os.environ.items() if value}
    found = {name: shell[name] for name in _PLAIN if name in shell}
    for name in filter(shell.get, _PLACES):
        found[name] = os.path.abspath(os.path.expanduser(shell[name]))
    if "PYTHONPATH" in shell:
        folders = filter(None, shell["PYTHONPATH"].split(os.pathsep))
        found["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, folders))
    secret = set(secret_names)
    for name in (*ROUTES, *sorted(filter(_is_for_a_provider, shell)), *secret_names):
        if name not in shell:
            continue
        if _NAMES_A_FILE.search(name) and os.path.exists(os.path.expanduser(shell[name])):
            found[name] = absolute_place(shell[name])
            continue
        found[name] = shell[name]
        if _seems_secret(name, shell[name]):
            secret.add(name)
    for source in all_sources():
        for name in filter(shell.get, source.variables):
            found[name] = absolute_place(shell[name])
            secret.discard(name)
    left_out = [name for name in found if name in secret or holds_a_secret(found[name], scanner)]
    return {name: value for name, value in found.items() if name not in left_out}, left_out


def absolute_folders(folders: list[str]) -> str:
    # A relative one would be looked up in whatever folder we are started in.
    return os.pathsep.join(dict.fromkeys(filter(os.path.isabs, folders)))


def absolute_place(value: str) -> str:
    """We are started in another folder. OpenCode takes a bare name to be within its own."""
    place = os.path.expanduser(value)
    return os.path.abspath(place) if os.path.exists(place) else place


def holds_a_secret(value: str, scanner: Scanner) -> bool:
    return bool(scanner.find(value) or re.search("://.*@", value))


def _is_for_a_provider(name: str) -> bool:
    return name.startswith(_PROVIDER_PREFIXES) and not _OF_ONE_SESSION.search(name)


def _seems_secret(name: str, value: str) -> bool:
    """The scanner knows only some shapes, and a prefix takes in variables that we never saw."""
    if value.lower() in ("0", "1", "true", "false"):
        return False
    # The names of headers, and of a URL's parameters.
    labels = re.findall(r"(?:^|[?&])([\w-]+)(?:=|:(?!//))", value, re.MULTILINE)
    if any(map(_SECRET_NAME.search, (name, *labels))):
        return True
    return name not in ROUTES and (not value.isprintable() or bool(_OPAQUE.search(value)))
