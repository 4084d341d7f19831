"""The files that a checkout's work in progress touches."""

from collections.abc import Sequence

from metadocs.base.git.repository import Repository

_MOST_COMMITS = 200


class ChangedFiles(Repository):
    """Paths are relative to the top of the work tree. A renamed file has both of its names."""

    def committed_beyond(self, tips: Sequence[str]) -> list[str]:
        """In the commits that HEAD has and these do not. The latest first."""
        paths = self._rows(
            *("log", "--format=", "--name-only", "--no-renames", "--no-merges"),
            *("--no-show-signature", f"--max-count={_MOST_COMMITS}", "--ignore-missing"),
            *("HEAD", "--not", *tips, "--"),
        )
        return list(dict.fromkeys(paths))
