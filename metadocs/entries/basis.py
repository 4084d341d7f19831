"""The work that an entry rests on. Code sets it, and it is outside the entry's `sum`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

MOST_FILES = 12
MOST_COMMITS = 6
# After `fix-password` the next key would pass for a secret, on any release. A comma prevents that.
_LABEL = re.compile(r"(?i)(?:pass|pw|psk|cred|secret|token|key|auth)[\w-]*$")


@dataclass(frozen=True)
class Basis:
    # Relative to the checkout, the most telling first.
    files: tuple[str, ...] = ()
    # Where the edits were made. It stays after they have landed.
    branch: str = ""
    # The newest first.
    commits: tuple[str, ...] = ()

    @classmethod
    def in_comment(cls, meta: Mapping[str, str]) -> "Basis":
        def listed(key: str) -> tuple[str, ...]:
            return tuple(filter(None, meta.get(key, "").split(",")))

        return cls(listed("files"), meta.get("branch", "").rstrip(","), listed("commits"))

    def as_comment(self) -> dict[str, str]:
        files = ",".join(name for name in self.files if "," not in name)
        values = {"commits": ",".join(self.commits), "branch": self.branch, "files": files}
        return {key: text + "," * bool(_LABEL.search(text)) for key, text in values.items()}

    def after(self, earlier: "Basis") -> "Basis":
        """For an update. Commits count only with the branch that they were made on."""
        files = tuple(dict.fromkeys(self.files + earlier.files))[:MOST_FILES]
        branch = self.branch or earlier.branch
        commits = self.commits + (earlier.commits if branch == earlier.branch else ())
        return Basis(files, branch, tuple(dict.fromkeys(commits))[:MOST_COMMITS])
