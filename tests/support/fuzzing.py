"""Fuzz targets. Each takes a seed, damages valid input, and raises if a promise is broken."""

import os
import random
import shutil
import sqlite3
from contextlib import closing, suppress
from importlib import import_module

from metadocs.base.paths import Paths
from metadocs.base.text import valid_unicode, visible
from metadocs.config import Config
from metadocs.config.settings import AGENTS
from metadocs.distill.protocol import ProtocolError, parse_reply
from metadocs.entries import document
from metadocs.entries.entry import Receipt, compose
from metadocs.entries.kinds import KINDS
from metadocs.index import worker
from metadocs.index.refresh import refresh
from metadocs.index.schema import open_index
from metadocs.index.sessions import dialogue_of, list_sessions
from metadocs.scanner import Scanner
from metadocs.sources import source_of
from tests.support import mutations
from tests.support.agents import Turn
from tests.support.stories import BUG, BUG_FIELDS, CHOICE, fact, operation
from tests.support.world import CHECKOUT

_SAMPLES = CHECKOUT / "tests/samples"
_CLINE, _GEMINI = ".cline/data/sessions/a", ".gemini/tmp/a/chats"
_TURNS = [Turn("why?", "First.", 1), Turn("naïve 缓存?", "Two\n\nlines.", 2), Turn("go", None, 3)]
# Late enough that no turn is still waited for.
_NOW = 4e9

_TAG = "7f3a9c21"
_KNOWN = {"e1": "decision", "e2": "note"}
_OPERATIONS = (
    *(BUG, CHOICE, fact(1, "a quote")),
    operation("ADD action", "q", title="T", when="W", steps="1. Run\n\n```sh\nwhen: x\n```"),
    operation("ADD user", "q", title="T", where="In the vault", tags="a, b"),
    operation("UPDATE e1", "q", why="New."),
    operation("RETIRE e2", "q", reason="Gone."),
)
_MARKDOWN = (
    *(
        "\n",
        "\n\n",
        "\r",
        "\r\n",
        " ",
        "    ",
        "\t",
        "\0",
        "\ufeff",
        "\u2028",
        "\x85",
        "\xa0",
        "\x0c",
    ),
    *(
        "word",
        "## ",
        "\n## ",
        "#",
        "- ",
        "1. ",
        "> ",
        "\n> ",
        "---",
        "===",
        "|",
        "%",
        "%ff",
        "=",
        ",",
    ),
    *("`", "``", "```", "\n```\n", "~~~", "\\", "<", ">", "<!--", "-->", "<!-- metadocs id=X -->"),
    *("!", "[", "](", "(", ")", '"', "“", "&", "&lt;", "&#35;", "**Fix:** ", "<<<<<<< a", "://"),
    *(
        '\n> "q" (user, claude 1, 2026-01-01)',
        "_Draft: sentences picked by rules, not by a model._",
    ),
)
_PROTOCOL = (
    *_MARKDOWN,
    *("\ud800", "\x1b[", "=== ", " ===", "ADD ", "DONE", f" {_TAG}", f"\n=== DONE {_TAG} ===\n"),
    *("\ntitle: ", "\ntype: ", "\ntopic: ", "\nevidence: ", "turn ", "9", "”"),
)
_PATH = "shop/bugs.md"
_RECEIPT = Receipt('it said "no" (twice)', "user", "claude", "6a13e35c", "2026-11-03")


class Readers:
    """Every kind of store of every agent, read and indexed. HOME must be the world's."""

    def __init__(self, world):
        self._home = world.home
        self._db = open_index(Paths.at(world.root / "fuzzed"))
        self._index()
        self._stores = [
            (agent, lambda turns, write=write: write(world.home, str(world.root), turns))
            for agent in AGENTS
            for write in import_module(
                f"tests.support.agents.{agent.replace('-', '_')}"
            ).WRITERS.values()
        ]
        folders = {"claude": ".claude/projects/a", "codex": ".codex/sessions"}
        folders["gemini"] = _GEMINI
        for agent, folder in folders.items():
            for sample in sorted((_SAMPLES / agent).glob("**/*-*-*.jsonl")):
                self._stores.append((agent, lambda _, one=sample, to=folder: self._copy(one, to)))
        for sample in sorted((_SAMPLES / "recorded/gemini").glob("**/*.jsonl")):
            self._stores.append(
                ("gemini", lambda _, one=sample: self._copy(one, folders["gemini"]))
            )
        for sample in sorted((_SAMPLES / "recorded/cline").glob("**/*.messages.json")):
            self._stores.append(("cline", lambda _, one=sample: self._copy(one, _CLINE)))
        for dump in ("opencode/opencode.db.sql", "recorded/opencode/upgraded.sql"):
            self._stores.append(("opencode", lambda _, one=dump: self._opencode_sample(one)))

    def __call__(self, seed):
        chance = random.Random(seed)
        agent, write = self._stores[seed % len(self._stores)]
        shutil.rmtree(self._home)
        said = (valid_unicode(mutations.text(chance, "so", long=0.06)) for _ in range(2))
        path = write([_TURNS[0], Turn(*said, 4), *_TURNS[1:]])
        for _ in range(chance.choice([1, 1, 2, 4, 12])):
            mutations.file(chance, path)
        source = source_of(agent)
        for store in source.find([str(root) for root in source.roots()], print):
            # This is how a reader says that it cannot read a store at all.
            with suppress(OSError):
                self._check_reading(source, store)
        os.utime(path, (1e9, 1e9))
        with self._db.rehearsal():
            self._index(source)
            whole = self._dialogues()
            self._db.execute("DELETE FROM files")
            assert self._index(source).new_turns == 0, "reading again found more"
            assert self._dialogues() == whole, "reading again changed the dialogue"
        # These go on from where they stopped.
        if agent in ("claude", "gemini") and path.suffix == ".jsonl":
            self._check_growth(source, path, chance, whole)

    def _check_growth(self, source, path, chance, whole):
        content = path.read_bytes()
        with self._db.rehearsal():
            for size in (*sorted(chance.choices(range(len(content) + 1), k=2)), len(content)):
                path.write_bytes(content[:size])
                os.utime(path, (1e9, 1e9))
                self._index(source)
            grown = {text for _, text in self._db.rows("SELECT * FROM texts")}
        lost = {text for said in whole.values() for _, text in said} - grown
        assert not lost, "reading it as it grew lost something"

    def _check_reading(self, source, store):
        readings = list(source.read(store, "", _NOW))
        job = worker.ReadRequest(
            [(source.agent, store, "")], _NOW, Scanner(), include_headless=False
        )
        [prepared] = worker.answer(job)
        assert prepared is None or prepared.readings == readings, "a helper differs"

    def _index(self, *sources):
        config = Config(include_headless=True)
        return refresh(self._db, config, sources or [source_of("inbox")], [], lambda *_: None)

    def _dialogues(self):
        return {
            one.key: dialogue_of(self._db, one.key) for one in list_sessions(self._db, Config())
        }

    def _copy(self, sample, folder):
        (self._home / folder).mkdir(parents=True)
        return shutil.copyfile(sample, self._home / folder / sample.name)

    def _opencode_sample(self, dump):
        path = self._home / ".local/share/opencode/opencode.db"
        path.parent.mkdir(parents=True)
        with closing(sqlite3.connect(path)) as db:
            db.execute("PRAGMA synchronous = OFF")
            db.executescript((_SAMPLES / dump).read_text())
        return path


def protocol(seed):
    """A reply is refused, or else it is complete and what it adds reads back as one entry."""
    chance = random.Random(seed)
    reply = "".join(chance.choices(_OPERATIONS, k=chance.randrange(4))) + "=== DONE TAG ===\n"
    reply = _damaged(chance, reply.replace(" TAG ", f" {_TAG} "), _PROTOCOL)
    try:
        operations = parse_reply(reply, _TAG, _KNOWN)
    except ProtocolError as error:
        assert len(str(error)) < 200, "the complaint repeats the reply"  # noqa: PT017
        return
    assert f"=== DONE {_TAG} ===" in visible(reply)
    for parsed in (one for one in operations if one.operation == "add"):
        kind = KINDS[parsed.kind]
        assert {"title", *kind.required} <= parsed.fields.keys() <= set(kind.fields)
        entry = compose(_PATH, {"id": "NEW", "kind": parsed.kind}, parsed.fields, [_RECEIPT])
        read = _written(_valid_document().with_entry(entry))
        assert (read.fault, list(read.entries)) == (None, ["A", "B", "NEW"])
        assert (read.entries["NEW"].receipts, read.entries["NEW"].hand_edited) == (
            (_RECEIPT,),
            False,
        )


def documents(seed):
    """Any file parses and stays byte for byte. If it has no fault, an edit touches one entry."""
    chance = random.Random(seed)
    text = _damaged(chance, _valid_document().text + "\n## Typed\n\nBy hand.\n", _MARKDOWN)
    read = document.parse(_PATH, text.encode())
    assert read.text == text
    for entry in read.sections[:100]:
        _ = entry.fields, entry.fingerprint, entry.claim, entry.sessions, entry.hand_edited
    # Each edit is read back whole, which thousands of headings would make slow.
    if read.fault or len(read.sections) > 100:
        return
    claims = _claims(read)
    added = _written(read.with_entry(new := _entry("NEW")))
    assert (added.fault, _claims(added)) == (None, claims | {"NEW": new.claim})
    for key, entry in read.entries.items():
        newer = Receipt("again", "user", "claude", "2", "2026-12-01")
        changed = _written(read.with_entry(entry.with_receipts([newer])))
        assert (changed.fault, _claims(changed)) == (None, claims)
        rest = _written(read.without(key))
        kept = [claim for other, claim in claims.items() if other != key]
        assert (rest.fault, list(_claims(rest).values())) == (None, kept)


def _damaged(chance, text, fragments):
    for _ in range(chance.choice([1, 1, 2, 3, 6])):
        if chance.random() < 0.2:
            mutations.reorder(chance, lines := text.split("\n"))
            text = "\n".join(lines)
        else:
            text = mutations.text(chance, text, fragments)
    return text


def _entry(name, **fields):
    return compose(_PATH, {"id": name, "kind": "bug"}, BUG_FIELDS | fields, [_RECEIPT])


def _valid_document():
    with_code = _entry("B", title="Another", fix="Run:\n\n```sh\n## no heading\n```", tags="a, b")
    return document.Document(_PATH).with_entry(_entry("A")).with_entry(with_code)


def _written(changed):
    return document.parse(_PATH, changed.text.encode())


def _claims(read):
    return {key: entry.claim for key, entry in read.entries.items()}
