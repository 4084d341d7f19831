"""Which checkout each of a session's work trees was made from, by its `worktree-state` records."""

from metadocs.base.loose_json import text_at


class Worktrees:
    def __init__(self) -> None:
        self._origins: dict[str, str] = {}

    def take(self, state: object) -> None:
        if path := text_at(state, "worktreePath"):
            self._origins[f"{path}/"] = text_at(state, "originalCwd")

    def origin_of(self, folder: str) -> str:
        inside = (origin for top, origin in self._origins.items() if f"{folder}/".startswith(top))
        return next(inside, "")
