"""Records that are stored as JSON. Keys that this release does not know survive a rewrite."""

import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, fields, is_dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

from metadocs.base.errors import Failure
from metadocs.base.files import read_if_present, write_atomically

Record = TypeVar("Record")


def decode(content: bytes, shape: type[Record]) -> Record:
    """Raises ValueError."""
    # Most hooks have no record to read, and should not wait for this.
    import msgspec

    try:
        return msgspec.json.decode(content.decode("utf-8-sig"), type=shape)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def encode(record: object, over: Iterable[bytes | None] = ()) -> bytes:
    """One key to a line, for readable diffs. `over` are the stored forms that it replaces."""
    earlier = []
    for content in filter(None, over):
        with suppress(ValueError):
            earlier.append(decode(content, dict))
    values = _with_unknown_keys(record, earlier)
    lines = (f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in values.items())
    return ("{\n" + ",\n".join(lines) + "\n}\n").encode()


@dataclass(frozen=True)
class JsonFile(Generic[Record]):
    """A record of this machine's. Its shape has a `version` or `format`, whose default is ours."""

    path: Path
    shape: type[Record]
    # Starts the codes of its problems. Without one, a record that cannot be used counts as absent.
    name: str = ""
    remedy: str = ""

    def read(self) -> Record | None:
        content = read_if_present(self.path)
        if not content:
            return None
        try:
            record = decode(content, self.shape)
        except ValueError as error:
            failure = self.damaged(str(error))
        else:
            key = "version" if hasattr(self.shape, "version") else "format"
            if getattr(record, key) == getattr(self.shape, key):
                return record
            failure = self.newer()
        if self.name:
            raise failure
        return None

    def write(self, record: Record) -> None:
        write_atomically(self.path, encode(record, [read_if_present(self.path)]))

    def damaged(self, cause: str) -> Failure:
        return Failure(f"{self.name}_damaged", f"Cannot read {self.path}: {cause}.", self.remedy)

    def newer(self) -> Failure:
        message = f"{self.path} is from a newer metadocs."
        return Failure(f"{self.name}_newer", message, "Upgrade metadocs.")


def _with_unknown_keys(value: Any, earlier: list[Any]) -> Any:
    objects = [one for one in earlier if isinstance(one, dict)]
    if is_dataclass(value):
        stored = {key: item for one in objects for key, item in one.items()}
        known = {field.name: getattr(value, field.name) for field in fields(value)}
        return stored | _with_unknown_keys(known, objects)
    if isinstance(value, dict):
        return {
            key: _with_unknown_keys(item, [one.get(key) for one in objects])
            for key, item in value.items()
        }
    if isinstance(value, list | tuple):
        items = [item for one in earlier if isinstance(one, list) for item in one]
        return [_with_unknown_keys(item, _earlier_forms(item, items)) for item in value]
    return sorted(value) if isinstance(value, frozenset) else value


def _earlier_forms(item: Any, stored: list[Any]) -> list[Any]:
    """In a list, a record is known again by its first field."""
    if not is_dataclass(item):
        return []
    key = fields(item)[0].name
    return [one for one in stored if isinstance(one, dict) and one.get(key) == getattr(item, key)]
