"""The files that a checkout's work in progress touches."""

from collections.abc import Sequence

from metadocs.base.git.runner import Runner

_MOST_COMMITS = 200


class ChangedFiles(Runner):
    """Paths are relative to the top of the work tree. A renamed file has both of its names."""

    def uncommitted(self) -> list[str]:
        rows = self._text(
            # A file watcher would be left running.
            *("-c", "core.fsmonitor=false", "status", "--porcelain", "-z", "--no-renames"),
            *("--untracked-files=normal", "--ignore-submodules=all"),
        )
        return [row[3:] for row in rows.split("\0") if row and not row.endswith("/")]

    def committed_beyond(self, tips: Sequence[str]) -> list[str]:
        """In the commits that HEAD has and these do not. The latest first."""
        paths = self._rows(
            *("log", "--format=", "--name-only", "--no-renames", "--no-merges"),
            *("--no-show-signature", f"--max-count={_MOST_COMMITS}", "--ignore-missing"),
            *("HEAD", "--not", *tips, "--"),
        )
        return list(dict.fromkeys(paths))
