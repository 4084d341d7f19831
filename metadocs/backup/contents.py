"""What an archive holds. `backup` leaves out, and a restore refuses, by these same rules."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from fnmatch import fnmatchcase
from pathlib import PurePosixPath

from metadocs.base.plain_paths import folded, is_plain_path

SETTINGS, REPO, STATE = "settings", "repo", "state"
INBOX = f"{STATE}/inbox/"
CONFIG_FILE, RULES_FILE = "config.toml", "followed-rules.json"

# Only what is left out of the state folder is named, so that a new store is saved by default.
_CACHES = ("search.db", "models", "hooks", "agent-wrote", "unchecked")
_LOGS = ("logs", "scheduler.log*")
# True of one machine only. `backups` are the agents' own files, with their keys.
_WIRING = ("install.json", "for-agents", "backups")
_SCHEDULE = ("schedule.json", "job.sh", "trial-*.json", "*.plist")
REBUILDABLE = (*_CACHES, *_LOGS, *_WIRING, *_SCHEDULE)
# They are saved apart, since on some machines they are in a folder of their own.
SETTINGS_FILES = (CONFIG_FILE, RULES_FILE)
_PASSING = re.compile(r".*\.(lock|cloning|metadocs-tmp|(db|sqlite3?)-(wal|shm|journal))")

# Git acts on what is in its folder, so here it is what may be kept that is named.
_GIT_DATA = re.compile(
    r"config|index|sharedindex\.\w+|packed-refs|shallow|description"
    r"|([A-Z_]+_)?HEAD|AUTO_MERGE|MERGE_(MSG|MODE)|info/(attributes|exclude|sparse-checkout)"
    r"|objects/[0-9a-f]{2}/[0-9a-f]+|objects/pack/[\w-]+\.(pack|idx|mtimes)"
    r"|(refs|logs|reftable|lfs/objects|metadocs)/.+",
    re.DOTALL,
)
_GIT_CACHES = re.compile(r"metadocs/(cache/.*|merge-index)|.*\.(lock|metadocs-tmp)", re.DOTALL)
_LONGEST_NAME = 1024


def is_left_out_of_state(inside: str) -> bool:
    parts = folded(inside).split("/")
    is_named = any(fnmatchcase(parts[0], one) for one in (*REBUILDABLE, *SETTINGS_FILES))
    return is_named or any(map(_PASSING.fullmatch, parts))


def is_git_data(inside: str) -> bool:
    return bool(_GIT_DATA.fullmatch(inside)) and not _GIT_CACHES.fullmatch(inside)


def repos_among(names: Iterable[str]) -> list[str]:
    """The home repo, and each clone in the state folder."""
    found = (re.fullmatch(rf"({STATE}/teams/[^/]+)/\.git/.+", name) for name in names)
    return [REPO, *sorted({one[1] for one in found if one})]


def faults(names: Collection[str]) -> dict[str, str]:
    """Why each of these files may not be in an archive, for those that may not."""
    repos = set(repos_among(names))
    found = {name: fault for name in names if (fault := _fault(name, repos))}
    strays = _git_folders(names) - {folded(f"{repo}/.git") for repo in repos}
    heads = {f"{folder}/head" for folder in strays}
    stray = "makes a git repository where none belongs"
    return {name: stray for name in names if folded(name) in heads} | found


def _fault(name: str, repos: Collection[str]) -> str | None:
    repo, dot_git, in_git = name.partition("/.git/")
    pieces = (repo, in_git) if dot_git and repo in repos else (name,)
    if not all(map(is_plain_path, pieces)):
        return "leads out of its folder, or into another repository's"
    if len(name) > _LONGEST_NAME:
        return f"has a name of over {_LONGEST_NAME:,} characters"
    if dot_git:
        return None if is_git_data(in_git) else "could make git run a program or look elsewhere"
    part, _, inside = name.partition("/")
    belongs = {
        SETTINGS: inside in SETTINGS_FILES,
        REPO: True,
        STATE: not is_left_out_of_state(inside) or "/".join(name.split("/")[:3]) in repos,
    }
    return None if inside and belongs.get(part) else "is not something that a backup holds"


def _git_folders(names: Iterable[str]) -> set[str]:
    """Whatever they are called. A remote could name one, and a push would obey its config."""
    children = defaultdict(set)
    for name in names:
        parts = PurePosixPath(folded(name[:_LONGEST_NAME])).parts
        for depth, part in enumerate(parts):
            if part in ("head", "commondir", "objects", "refs"):
                children["/".join(parts[:depth])].add(part)
    marks = ({"head", "commondir"}, {"head", "objects", "refs"})
    return {folder for folder, has in children.items() if any(one <= has for one in marks)}
