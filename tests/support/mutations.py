"""Seeded damage to text, JSON, files of JSON Lines and SQLite databases."""

import json
import sqlite3
from contextlib import closing

# A fragment repeated to this length shows up anything that is quadratic in it.
LONG_CHARS = 150_000
_DEEP = "<<deep>>"
_FRAGMENTS = (
    *(
        "\0",
        "\ud800",
        "\udcff",
        "\ufeff",
        "\u2028",
        "\x1b[",
        "\r",
        "\n",
        "\n\n",
        " ",
        "\t",
        "İ",
        "²",
    ),
    *("/", "../", ":", "#", "`", "<", "</", '"', "\\", "-", "9", "x", "<a>", "<private>"),
    *("<system-reminder>", "</system-reminder>", "<command-name>", "<bash-input>", "<think>"),
    *("<hook_context>", "<user_query>", "<timestamp>", "user:\n", "[Tool call]", "[Thinking]"),
)
_ODD_VALUES = (
    *(None, True, False, 0, -1, 1, 2, 1.5, 10**11 - 1, 10**14, 2**63, 10**400, 1e308),
    *(float("nan"), float("inf"), "", " ", "\0", "\ud800", "/a\0b", "/\udcff", "/" + "a" * 5000),
    *("0001-01-01T00:00:00+23:59", "9999-12-31T23:59:59-23:59", "2026-13-45", _DEEP),
    *([], {}, [None], [[]], [{}], ["a"], {"a": None}, {"type": []}, [{"type": "text"}]),
    *([{"type": "text", "text": 1}], [{"type": "text", "text": "\ud800"}]),
)


def text(chance, original, fragments=_FRAGMENTS, long=0.03):
    start = chance.choice([0, len(original), *chance.choices(range(len(original) + 1), k=3)])
    end = start + chance.choice([0, 0, 0, 1, 5, 50])
    added = "".join(chance.choices(fragments, k=chance.choice([0, 1, 1, 1, 2, 3, 6])))
    if added and chance.random() < long:
        added *= LONG_CHARS // len(added)
    return original[:start] + added + original[end:]


def reorder(chance, items):
    """Drop, repeat or move one of them."""
    if items:
        item = items[place := chance.randrange(len(items))]
        how = chance.choice(["drop", "repeat", "move"])
        if how != "repeat":
            del items[place]
        if how != "drop":
            items.insert(chance.randrange(len(items) + 1), item)


def json_text(chance, original, others):
    """Change one value. It may take what its key has in one of the other texts."""
    try:
        root, other = ([json.loads(one)] for one in (original, chance.choice(others)))
        holder, key = chance.choice(list(_places(root)))
        borrowed = [one[name] for one, name in _places(other) if name == key]
    except (ValueError, RecursionError):
        return text(chance, original)
    roll = chance.random()
    if roll < 0.15 and holder is not root:
        del holder[key]
    elif roll < 0.4 and borrowed:
        holder[key] = chance.choice(borrowed)
    elif roll < 0.6 and isinstance(holder[key], str):
        holder[key] = text(chance, holder[key])
    else:
        holder[key] = chance.choice(_ODD_VALUES)
    return _written(chance, root[0])


def _drifted(chance, texts):
    """Give one key an odd value wherever it occurs, as a new version of an agent might."""
    try:
        values = [json.loads(one) for one in texts if one]
        places = list(_places(values))
        chosen = chance.choice(sorted({key for _, key in places if isinstance(key, str)}))
    except (ValueError, RecursionError, IndexError):
        return texts
    odd = chance.choice(_ODD_VALUES)
    for holder, key in places:
        if key == chosen:
            holder[key] = odd
    return [*(_written(chance, value) for value in values), ""]


def _written(chance, value):
    depth = chance.choice([300, 800, 5000])
    try:
        return json.dumps(value).replace(f'"{_DEEP}"', "[" * depth + "]" * depth)
    except RecursionError:
        return "[" * depth


def file(chance, path):
    content = path.read_bytes()
    if content.startswith(b"SQLite format") and chance.random() < 0.9:
        _database(chance, path)
    elif chance.random() < 0.15 or content.startswith(b"SQLite format"):
        path.write_bytes(_bytes(chance, content))
    else:
        whole = content.decode(errors="replace")
        lines = whole.split("\n") if path.suffix == ".jsonl" else [whole]
        if (roll := chance.random()) < 0.25:
            reorder(chance, lines)
        elif roll < 0.45:
            lines = _drifted(chance, lines)
        else:
            place = chance.randrange(len(lines))
            lines[place] = json_text(chance, lines[place], lines)
        path.write_bytes("\n".join(lines).encode(errors="surrogatepass"))


def _bytes(chance, content):
    start = chance.randrange(len(content) + 1)
    end = start + chance.choice([0, 1, 1, 8, 200, len(content)])
    return content[:start] + chance.randbytes(chance.choice([0, 1, 1, 8])) + content[end:]


def _database(chance, path):
    with closing(sqlite3.connect(path)) as db:
        try:
            db.execute("PRAGMA synchronous = OFF")
            _change_a_cell(chance, db)
            db.commit()
        except (sqlite3.Error, ValueError, OverflowError, IndexError):
            # A constraint refused it, the value does not fit, or earlier damage is in the way.
            return


def _change_a_cell(chance, db):
    tables = [row[0] for row in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
    table = chance.choice(
        [one for one in tables if db.execute(f'SELECT 1 FROM "{one}"').fetchall()]
    )
    found = db.execute(f'SELECT rowid, * FROM "{table}"')
    row = chance.choice(rows := found.fetchall())
    place = chance.randrange(1, len(row))
    column, value = found.description[place][0], row[place]
    roll = chance.random()
    if roll < 0.05:
        db.execute(f'DELETE FROM "{table}" WHERE rowid = ?', row[:1])
        return
    if roll < 0.08:
        db.execute(f'ALTER TABLE "{table}" RENAME COLUMN "{column}" TO renamed')
        return
    if roll < 0.7 and isinstance(value, str | bytes):
        written = [str(one[place]) for one in rows]
        original = value if isinstance(value, str) else value.decode(errors="replace")
        value = json_text(chance, original, written)
    else:
        value = chance.choice(
            [None, b"\xff", b"", 0, -1, 2**62, 1e308, "", chance.choice(rows)[place]]
        )
    db.execute(f'UPDATE "{table}" SET "{column}" = ? WHERE rowid = ?', [value, row[0]])


def _places(holder):
    for key, value in holder.items() if isinstance(holder, dict) else enumerate(holder):
        yield holder, key
        if isinstance(value, dict | list):
            yield from _places(value)
