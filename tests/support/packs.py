"""Packs as another program would write them, and metadocs run in this process."""

import json
from contextlib import suppress

from metadocs.entries.ids import derived_id
from tests.support.stories import made_up_words

REMOTE = "remote:example.com/acme/shop"


def note(seed, **keys):
    """An entry that is like no other."""
    title, body = made_up_words(f"title {seed}", 3), made_up_words(seed, 12)
    return {"id": derived_id(str(seed)), "kind": "note", "title": title, "body": body, **keys}


def receipt(**keys):
    return {"role": "user", "agent": "claude", "date": "2026-01-05", **keys}


def pack(*entries, **keys):
    project = {"label": "shop", "aliases": [REMOTE]}
    header = {"format": "metadocs-pack", "version": 1, "project": project, "entries": len(entries)}
    return "".join(json.dumps(line) + "\n" for line in (header | keys, *entries)).encode()


def call(world, *arguments, cwd=None):
    return json.loads(world.cli(*arguments, "--json", cwd=cwd).stdout)


def take(world, content, *options, name="upstream", cwd=None):
    """The counts of an import that are not zero."""
    file = world.root / "in.jsonl"
    file.write_bytes(content)
    return take_path(world, file, *options, name=name, cwd=cwd)


def take_path(world, path, *options, name="docs", cwd=None):
    report = call(world, "import", path, "--name", name, *options, cwd=cwd)
    return {key: count for key, count in report.items() if isinstance(count, int) and count}


def write(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)
    return file


_SPLICES = [b"\n", b"\r", b"\0", b"\xff", b"\xef\xbb\xbf", b'"', b"\\", b"\\ud800", b"[" * 5_000]
_VALUES = [
    *(None, True, -1, 10**30, 1e400, "", " ", "\0", "\u202e", "user", "../..", "a" * 300),
    *("0000-01-01", "0001-01-01", "9999-12-31", "\n## Forged\n<!-- metadocs id=A -->", "```"),
    *([], [[]], [""], ["a,b\n-->"], {}, {"label": "\u0130" * 99}, [receipt(quote='"\n\n# x')]),
]


def mutated(content, chance):
    """Damaged in its bytes, its lines or its values."""
    lines = content.splitlines(keepends=True)
    for _ in range(chance.randint(1, 3)):
        at = chance.randrange(len(lines))
        line, cut = lines[at], chance.randint(0, len(lines[at]))
        match chance.randrange(8):
            case 0:
                lines[at] = line[:cut] + chance.choice(_SPLICES) + line[cut:]
            case 1:
                lines[at] = line[:cut] + chance.randbytes(1) + line[cut + chance.randint(0, 9) :]
            case 2:
                lines.insert(chance.randint(0, len(lines)), line if cut % 2 else lines.pop(at))
            case _:
                with suppress(ValueError, RecursionError):
                    lines[at] = json.dumps(_changed(json.loads(line), chance)).encode() + b"\n"
    return b"".join(lines)


def _changed(value, chance):
    if isinstance(value, dict) and value and chance.random() < 0.9:
        key = chance.choice(list(value))
        rest = {other: value[other] for other in value if other != key}
        return rest if chance.random() < 0.1 else value | {key: _changed(value[key], chance)}
    if isinstance(value, list) and value and chance.random() < 0.7:
        return [_changed(value[0], chance), *value[1:]]
    return chance.choice(_VALUES)
