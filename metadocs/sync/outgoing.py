"""The last look at commits before they leave. No gate has seen the person's own."""

from metadocs.base.errors import Failure
from metadocs.base.git.remote import Remote
from metadocs.entries import layout
from metadocs.entries.local_paths import LocalPaths
from metadocs.scanner import Scanner


def refuse_leaks(remote: Remote, commit: str, scanner: Scanner, paths: LocalPaths | None) -> None:
    """`paths` is given for a team repo, which also takes nothing personal or local."""
    for key, text in remote.log.unpushed_texts(commit, remote.name):
        if secrets := scanner.find(text):
            raise _refused(remote, key, f"a secret ({secrets[0].kind})", "`secrets.allow`")
        if paths and paths.first_line_in(text):
            raise _refused(remote, key, "a path of this machine")
    if paths:
        for one in remote.log.unpushed(commit, remote.name):
            if personal := [file.path for file in one.changes if layout.is_personal(file.path)]:
                raise _refused(remote, one.id[:7], f"{personal[0]}, which is personal")


def _refused(remote: Remote, commit: str, what: str, or_allow: str = "") -> Failure:
    return Failure(
        "sync_failed",
        f"Nothing was pushed: commit {commit} in {remote.root} holds {what}.",
        "Take it out of the history with `git rebase`"
        + (f", or allow it with {or_allow}." if or_allow else "."),
    )
