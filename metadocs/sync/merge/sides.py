"""One thing as it was when two clones last agreed, and as each has it now."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

Value = TypeVar("Value")
Key = TypeVar("Key")
Other = TypeVar("Other")


@dataclass(frozen=True)
class Sides(Generic[Value]):
    base: Value
    local: Value
    remote: Value

    def map(self, change: Callable[[Value], Other]) -> "Sides[Other]":
        return Sides(change(self.base), change(self.local), change(self.remote))

    def at(self: "Sides[dict[Key, Other]]", key: Key) -> "Sides[Other | None]":
        return Sides(self.base.get(key), self.local.get(key), self.remote.get(key))

    @property
    def all(self) -> tuple[Value, Value, Value]:
        return self.base, self.local, self.remote

    @property
    def clash(self) -> bool:
        """Both sides changed it, and differently."""
        return self.local != self.remote and self.base not in (self.local, self.remote)

    def merged(self, local_wins: bool = False) -> Value:
        if self.clash:
            return self.local if local_wins else self.remote
        return self.local if self.remote == self.base else self.remote
