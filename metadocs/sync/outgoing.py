"""The last look at commits before they leave. No gate has seen the person's own."""

import re

from metadocs.base import git
from metadocs.base.errors import Failure
from metadocs.entries import layout
from metadocs.entries.local_paths import LocalPaths
from metadocs.scanner import Scanner
from metadocs.sync.remote import Remote

_PLAIN = ("--no-color", "--no-ext-diff", "--no-textconv", "--no-show-signature", "--no-renames")


def refuse_leaks(remote: Remote, commit: str, scanner: Scanner, paths: LocalPaths | None) -> None:
    """`paths` is given for a team repo, which also takes nothing personal or local."""
    root = remote.git_repo.root
    log = ("log", *_PLAIN, "--cc", commit, "--not", f"--remotes={remote.name}")
    history = git.output(root, *log, "--patch", "--unified=0", "--text", "--format=%x01%h%n%B")
    for shown in re.split(r"(?m)^\x01(?=[0-9a-f]+$)", history)[1:]:
        message, _, patch = shown.partition("\ndiff --")
        # Of a merge, only the lines that neither parent had.
        mark = "++" if patch.startswith("cc") else "+"
        added = (line[len(mark) :] for line in patch.split("\n") if line.startswith(mark))
        text = "\n".join([message, *added])
        if secrets := scanner.find(text):
            raise _refused(remote, message, f"a secret ({secrets[0].kind})", "`secrets.allow`")
        if paths and paths.first_line_in(text):
            raise _refused(remote, message, "a path of this machine")
    if paths:
        listing = git.output(root, *log, "--name-only", "--diff-filter=d", "-z", "--format=%x01%h")
        for names in listing.split("\x01")[1:]:
            key, *files = (name.strip() for name in names.split("\0"))
            if personal := next(filter(layout.is_personal, filter(None, files)), None):
                raise _refused(remote, key, f"{personal}, which is personal")


def _refused(remote: Remote, message: str, what: str, or_allow: str = "") -> Failure:
    return Failure(
        "sync_failed",
        f"Nothing was pushed: commit {message.split()[0]} in {remote.git_repo.root} holds {what}.",
        "Take it out of the history with `git rebase`"
        + (f", or allow it with {or_allow}." if or_allow else "."),
    )
