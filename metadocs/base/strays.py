"""The names that editors, sync services and file managers give to what they leave in a folder."""

import re
from collections.abc import Iterable

_STRAY = re.compile(
    r"""
    \A(?: \.DS_Store | desktop\.ini | Thumbs\.db | Icon\r )\Z
    | \A(?: \._ | \.\# | \# | ~\$ | \.~lock\. | \.syncthing\. | ~syncthing~ )
    | (?: ~ | \.sw[a-p] | \.icloud )\Z
    # Dropbox and Nextcloud, Syncthing, ownCloud, Seafile and pCloud, and `git mergetool`.
    | \([^()]*conflict(?:ed\ copy|\ \d)[^()]*\) | \.sync-conflict-\d | _conflict-\d | \(SFConflict
    | \[conflicted[ \d]*\] | _(?:BACKUP|BASE|LOCAL|REMOTE)_\d+\b
    """,
    re.VERBOSE,
)
_COPY_ENDING = re.compile(
    r"""
    # iCloud and the Finder, Google Drive and browsers, Windows, and Dropbox in any language.
    \ \d+ | \ copy(?:\ \d+)? | \ ?\(.+\) | \ -\ Copy.* | [._-](?:bak|backup|orig|old|copy)
    # OneDrive adds the machine's name.
    | -[A-Z][\w’' -]+
    """,
    re.VERBOSE,
)


def is_stray(name: str) -> bool:
    """Whether the name alone shows it."""
    return bool(_STRAY.search(name))


def original_of(stem: str, others: Iterable[str]) -> str | None:
    """The one that this is named as a copy of. A person may choose such a name too."""
    # Most names are no copy's, and there may be thousands.
    if not _COPY_ENDING.search(stem):
        return None
    shorter = (other for other in others if stem.startswith(other))
    return next((one for one in shorter if _COPY_ENDING.fullmatch(stem, len(one))), None)
