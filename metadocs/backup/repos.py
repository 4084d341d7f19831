"""The copy of a git repository: its history and files, and nothing that git would run."""

import re
from pathlib import Path

from metadocs.backup.archive import Unfit, quoted
from metadocs.backup.homes import HomeChange
from metadocs.base import jsonfile
from metadocs.base.files import make_private_dir, read_if_present
from metadocs.base.git import Repository
from metadocs.base.git.config_file import ConfigFile
from metadocs.base.git.remote import WITH_PASSWORD, without_credentials
from metadocs.base.plain_paths import is_plain_path
from metadocs.entries.front_page import seal

# Git has too many settings that start a program to list those.
_INERT = re.compile(
    r"core\.(repositoryformatversion|filemode|logallrefupdates|ignorecase|precomposeunicode"
    r"|symlinks|autocrlf|eol|safecrlf|sparsecheckout)|extensions\.(objectformat|refstorage)"
    r"|user\.(name|email)|pull\.(rebase|ff)|remote\.[^-].*\.fetch|branch\..+\.(merge|rebase)"
    # Git ignores our own. With `required`, it commits nothing until the filter is set up again.
    r"|metadocs\..+|filter\..+\.required"
)
_ONLY_IF_FALSE = ("core.bare", "commit.gpgsign")
_ADDRESS = re.compile(r"remote\.[^-].*\.(push)?url|branch\..+\.remote|metadocs\.address")
# For any other scheme, and for `name::address`, git starts a helper of that name.
_RUNS_A_HELPER = re.compile(r"-|[\w+.-]*::|(?!(https?|ssh|git|file|git\+ssh)://)[\w+.-]+://")
_MOST_SETTINGS = 1_000


def strip_config(repo: Path) -> list[str]:
    """Returns what was taken out."""
    file = ConfigFile(repo / ".git/config")
    kept, dropped = [], []
    for key, value in (found := file.read()):
        if (key, value) == (seal.DRIVER_SETTING, seal.GIT_DRIVER):
            # No loss to speak of, since the next run sets it again.
            continue
        if not _is_inert(key, value):
            dropped.append(key)
        elif _ADDRESS.fullmatch(key) and WITH_PASSWORD.match(value):
            kept.append((key, without_credentials(value)))
            dropped.append(f"the credentials in {key}")
        else:
            kept.append((key, value))
    if kept != found:
        file.write(kept)
    return dropped


def check(repo: Path, called: str) -> None:
    """The config comes first, since no git may be started in the repo before it has passed."""
    settings = ConfigFile(repo / ".git/config").read()
    if len(settings) > _MOST_SETTINGS:
        raise Unfit(f"{called} has over {_MOST_SETTINGS:,} git settings")
    for key, value in settings:
        if not _is_inert(key, value):
            raise Unfit(f"the git setting {quoted(key)} of {called} could run a program")
    # The next writer puts back, or deletes, the files that it names.
    journal = read_if_present(repo / ".git/metadocs/journal.json") or b"{}"
    try:
        is_sound = all(map(is_plain_path, jsonfile.decode(journal, dict[str, str | None])))
    except ValueError:
        is_sound = False
    if not is_sound:
        raise Unfit(f"the journal of {called} is damaged, or names a file outside it")
    # An archive holds no empty folder, and git needs these.
    for name in ("objects", "refs"):
        make_private_dir(repo / ".git" / name)
    if fault := Repository(repo).missing_history():
        raise Unfit(f"the history of {called} is not whole ({fault.rstrip('.')})")


def move_remotes(repo: Path, change: HomeChange) -> list[str]:
    """Follow a remote that is a folder and has moved with the home. Returns every address."""
    file = ConfigFile(repo / ".git/config")
    found = file.read()
    moved = [(key, change.if_there(value) if _is_url(key) else value) for key, value in found]
    if moved != found:
        file.write(moved)
    return [value for key, value in moved if _is_url(key)]


def _is_url(key: str) -> bool:
    return key.startswith("remote.") and key.endswith("url")


def _is_inert(key: str, value: str) -> bool:
    if _ADDRESS.fullmatch(key):
        return value.isprintable() and not _RUNS_A_HELPER.match(value)
    return bool(_INERT.fullmatch(key)) or (key in _ONLY_IF_FALSE and value == "false")
