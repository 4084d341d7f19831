"""Whether a repository has all of its history."""

from metadocs.base.git.runner import Runner


class Integrity(Runner):
    def fault(self) -> str | None:
        """Odd commits that a remote sent are no fault, so only what is missing is looked for."""
        result = self._attempt("--git-dir=.git", "fsck", "--connectivity-only", "--no-dangling")
        return result.complaint if result.code else None
