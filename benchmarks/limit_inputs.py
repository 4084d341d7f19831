"""Inputs just below or just above each limit. `share` is their size, as a share of the limit.

Each returns the command, its standard input, and what a refusal must say.
"""

import json
import random
from itertools import accumulate

from metadocs.cli import recall, remember, scan
from metadocs.engines.launch import MAX_REPLY_BYTES
from metadocs.entries import document_limits
from metadocs.hooks import hosts
from metadocs.mcp.requests import MAX_REQUEST_BYTES
from metadocs.packs import format as pack_format
from metadocs.packs.markdown import files as note_files
from metadocs.sources import jsonl, limits
from metadocs.store.oversize import MAX_FILE_BYTES
from tests.support.agents import Run, Turn, gemini
from tests.support.packs import note, pack

_CHANCE = random.Random(1)
_WORDS = [
    "".join(_CHANCE.choices("bdfgklmnprstvzaeiouaeiou", k=_CHANCE.randrange(3, 10)))
    for _ in range(30_000)
]
_WEIGHTS = list(accumulate(1 / rank for rank in range(1, len(_WORDS) + 1)))
# With one such character, Python takes four bytes for every character of a text.
_WIDE = "🙂"


def words(number):
    return " ".join(_CHANCE.choices(_WORDS, cum_weights=_WEIGHTS, k=number))


def prose(size):
    """Of that many bytes."""
    start = "".join(f"{words(9)}.\n" for _ in range(5_000))
    return _WIDE + (start * (int(size) // len(start) + 1))[: int(size) - 4]


def _document(world, entries, body, path="shop/notes.md"):
    text = "".join(f"## {words(3)}\n\n{body()}\n\n" for _ in range(int(entries)))
    (world.repo / path).write_text(text)
    return ["run"], b"", path


def document_bytes(world, share):
    def body():
        return f"{_WIDE} {words(600).replace(' ', ' ' * 7)}"[:8150].ljust(8150, ".")

    return _document(world, share * document_limits.MAX_BYTES / 8180, body)


def document_words(world, share):
    return _document(world, share * document_limits.MAX_WORDS / 85, lambda: f"{words(80)} {_WIDE}")


def document_in_chinese(world, share):
    def body():
        return "".join(map(chr, _CHANCE.choices(range(0x4E00, 0x5A00), k=317)))

    return _document(world, share * document_limits.MAX_WORDS / 637, body)


def document_lines(world, share):
    return _document(world, share * document_limits.MAX_LINES / 1003, lambda: "a\n" * 999 + "a")


def document_headings(world, share):
    return _document(world, share * document_limits.MAX_HEADINGS, lambda: words(3))


def document_entry(world, share):
    return _document(world, 5, lambda: prose(share * document_limits.MAX_ENTRY_BYTES))


def personal_list(world, share):
    items = "".join(f"- {words(3)}\n" for _ in range(int(share * document_limits.MAX_LINES / 10)))
    (world.repo / "USER.md").write_text("".join(f"# {words(2)}\n{items}" for _ in range(10)))
    return ["run"], b"", "USER.md"


def _indexed(session):
    return ["index"], b"", session.path.name


def transcript_line(world, share):
    output = prose(share * jsonl.MAX_LINE_BYTES * 0.985)
    return _indexed(world.session().work("Build it", commands=[("make", output)]))


def transcript_line_of_parts(world, share):
    part = {"type": "text", "text": prose(share * jsonl.MAX_LINE_BYTES * 0.985 / 8)}
    session = world.session().user("Build it").call(command="make").result([part] * 8)
    return _indexed(session.assistant("Done."))


def transcript_line_of_gemini(world, share):
    did = (Run("make", prose(share * jsonl.MAX_LINE_BYTES * 0.985)),)
    path = gemini.write_log(world.home, str(world.checkout()), [Turn("Build", "Done", 0, did)])
    return ["index"], b"", path.name


def transcript_turn(world, share):
    return _indexed(world.session().exchange(prose(share * limits.MAX_TURN_BYTES)))


def transcript_dialogue(world, share):
    session, text = world.session(), prose(20_000)
    for number in range(int(share * limits.MAX_DIALOGUE_CHARS / len(text))):
        session.exchange(str(number), text)
    return _indexed(session)


def transcript_exchanges(world, share):
    session = world.session()
    for number in range(int(share * limits.MAX_EXCHANGES)):
        session.exchange(f"And {number}?")
    return _indexed(session)


def transcript_read_whole(world, share):
    def write(number):
        turns = [Turn(words(20), words(200) + _WIDE, minute, did) for minute in range(number)]
        return gemini.write_json(world.home, str(world.checkout()), turns)

    did = (Run("make", prose(500)),) * 5
    each = write(200).stat().st_size / 200
    path = write(int(share * limits.MAX_WHOLE_FILE_BYTES / each))
    path.write_text(path.read_text().replace(json.dumps(_WIDE)[1:-1], _WIDE, 1))
    return ["index"], b"", path.name


def _pack(world, entries, body):
    file = world.root / "big.jsonl"
    file.write_bytes(pack(*(note(number, body=body()) for number in range(int(entries)))))
    return ["import", file, "--name", "upstream"], b"", file.name


def pack_bytes(world, share):
    return _pack(world, share * pack_format.MAX_FILE_BYTES / 7700, lambda: words(1400)[:7500])


def pack_lines(world, share):
    size = int(share * pack_format.MAX_LINE_BYTES)
    return _pack(world, 120, lambda: words(size // 5)[:size])


def pack_entries(world, share):
    return _pack(world, share * pack_format.MAX_ENTRIES, lambda: words(60))


def _markdown(world, files, size):
    (folder := world.checkout() / "many-notes").mkdir()
    for number in range(int(files)):
        text = "".join(f"# {words(3)}\n\n{words(400)}\n\n" for _ in range(int(size) // 2000 + 1))
        (folder / f"{number}.md").write_text(text[: int(size)])
    return ["import", folder, "--name", "notes"], b"", folder.name


def markdown_bytes(world, share):
    return _markdown(world, 8, share * note_files.MAX_FILE_BYTES)


def markdown_files(world, share):
    return _markdown(world, share * note_files.MAX_FILES, 1000)


def synced_file(world, share):
    remote, other = world.root / "remote.git", world.root / "other"
    world.git("init", "-q", "--bare", remote)
    world.git("remote", "add", "origin", remote)
    world.cli("sync")
    world.git("clone", "-q", "-b", world.git("branch", "--show-current"), remote, other)
    for number in range(3):
        (other / f"big{number}.txt").write_text(prose(share * MAX_FILE_BYTES))
    for command in (["add", "-A"], ["commit", "-qm", "Add a file"], ["push", "-q"]):
        world.git(*command, at=other)
    return ["sync"], b"", ".txt in commit"


def reply(world, share):
    lines = "".join(f"{words(9)}\n" for _ in range(5_000)) * 20
    size = int(share * MAX_REPLY_BYTES)
    world.model.replies(f"=== ADD note TAG ===\ntitle: A\ntext: {lines[:size]}\n")
    return ["run"], b"", "over 4 MiB"


def hook_input(world, share):
    sent = {"cwd": str(world.checkout()), "prompt": prose(share * hosts.MAX_INPUT_BYTES * 0.985)}
    return ["hook", "prompt"], json.dumps(sent).encode(), ""


def mcp_request(world, share):
    client = {"name": "any", "version": "1"}
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
    call = {"name": "recall", "arguments": {"query": prose(share * MAX_REQUEST_BYTES * 0.985)}}
    sent = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": call},
    ]
    lines = "".join(json.dumps({"jsonrpc": "2.0", **one}) + "\n" for one in sent)
    # The input ends before an answer comes, so only the tests see the refusal.
    return ["serve"], lines.encode(), ""


def scan_input(world, share):
    return ["scan"], prose(share * scan.MAX_INPUT_BYTES).encode(), "Standard input"


def scan_input_of_secrets(world, share):
    line = f"password={_CHANCE.randbytes(6).hex()}X!\u00a0\n".encode()
    lines = line * int(share * scan.MAX_INPUT_BYTES / len(line))
    return ["scan"], _WIDE.encode() + lines, "Standard input"


def remember_input(world, share):
    return ["remember", "-"], prose(share * remember.MAX_INPUT_BYTES).encode(), "Standard input"


def search_input(world, share):
    return ["search", "-"], prose(share * recall.MAX_INPUT_BYTES).encode(), "Standard input"


def session_search_input(world, share):
    return ["search", "--sessions", "-"], *search_input(world, share)[1:]


CASES = [
    *(document_bytes, document_words, document_in_chinese, document_lines, document_headings),
    *(document_entry, personal_list, transcript_line, transcript_line_of_parts),
    *(transcript_line_of_gemini, transcript_turn),
    *(transcript_dialogue, transcript_exchanges, transcript_read_whole, pack_bytes, pack_lines),
    *(pack_entries, markdown_bytes, markdown_files, synced_file, reply, hook_input, mcp_request),
    *(scan_input, scan_input_of_secrets, remember_input, search_input, session_search_input),
]
