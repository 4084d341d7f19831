"""Each limit is stated once, and refuses cleanly. `benchmarks.limits` tries them at full size."""

import json
import os
import re
import resource
import sys

import pytest

from metadocs.backup import archive
from metadocs.cli import recall, remember, scan
from metadocs.distill import protocol
from metadocs.engines import launch
from metadocs.entries import document_limits
from metadocs.hooks import hosts
from metadocs.index import backlog
from metadocs.mcp import agent_note, requests
from metadocs.packs import format as pack_format
from metadocs.packs.markdown import files as note_files
from metadocs.sources import jsonl, limits
from metadocs.store import oversize
from metadocs.sync import tree
from metadocs.web import app
from tests.support import mcp_client, people
from tests.support.agents import Turn, gemini
from tests.support.page import learn
from tests.support.stories import BUG, BUG_ANSWER, BUG_PROMPT, BUG_TITLE
from tests.support.world import CHECKOUT

STATED = {
    "A document": document_limits.MAX_BYTES,
    "Its words": document_limits.MAX_WORDS,
    "Its lines": document_limits.MAX_LINES,
    "Its `#` and `##` headings": document_limits.MAX_HEADINGS,
    "The text under one of them": document_limits.MAX_ENTRY_BYTES,
    "A turn that is distilled unasked": backlog.PARK_TURNS_OVER_CHARS,
    "A turn": limits.MAX_TURN_BYTES,
    "A line": jsonl.MAX_LINE_BYTES,
    "A session's exchanges": limits.MAX_EXCHANGES,
    "A session's dialogue": limits.MAX_DIALOGUE_CHARS,
    "A file that is not read by lines": limits.MAX_WHOLE_FILE_BYTES,
    "Standard input of `scan`": scan.MAX_INPUT_BYTES,
    "Standard input of `search -`": recall.MAX_INPUT_BYTES,
    "Standard input of `remember -`": remember.MAX_INPUT_BYTES,
    "A hook's input": hosts.MAX_INPUT_BYTES,
    "A request to the MCP server": requests.MAX_REQUEST_BYTES,
    "What an agent gives `remember`": agent_note.MAX_CHARS,
    "A form on the page": app.MAX_FORM_BYTES,
    "A model's reply": launch.MAX_REPLY_BYTES,
    "Its operations": protocol.MAX_OPERATIONS,
    "A pack": pack_format.MAX_FILE_BYTES,
    "A line of a pack": pack_format.MAX_LINE_BYTES,
    "The entries of an import": pack_format.MAX_ENTRIES,
    "A markdown file to import": note_files.MAX_FILE_BYTES,
    "All the files of one import": note_files.MAX_BYTES,
    "Their number": note_files.MAX_FILES,
    "The names under their folder": note_files.MAX_NAMES,
    "Any file in a repo that is synced": oversize.MAX_FILE_BYTES,
    "All its files": tree.MAX_TOTAL_BYTES,
    "A backup": archive.MOST_BYTES,
    "Its files": archive.MOST_FILES,
}
MANY_LINES = "## Padded\n\nMind the gap.\n" + "\n" * document_limits.MAX_LINES
LONG_ENTRY = "## Padded\n\nMind the gap.\n" + (" " * 1023 + "\n") * 2049


def in_one_gibibyte():
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))


def test_the_page_states_exactly_the_limits_of_the_code():
    page = (CHECKOUT / "docs/reference/limits.md").read_text()
    rows = re.findall(r"(?m)^\| ([^|,]+)[^|]* \| ([\d,]+) ?([KMG]iB)?", page)
    units = {"": 1, "KiB": 2**10, "MiB": 2**20, "GiB": 2**30}
    assert {what: int(most.replace(",", "")) * units[unit] for what, most, unit in rows} == STATED


@pytest.mark.parametrize(
    ("piece", "most", "cause"),
    [
        (b"## a\n" + b"." * (2**20 - 6) + b"\n", 16, "over 16 MiB"),
        (b"# a\n" + b"a " * 499_999 + b"\n", 4, "over 2,000,000 words"),
        (f"# a b\n{'字' * 249_999}\n".encode(), 4, "over 2,000,000 words"),
        (b"\n", 500_000, "over 500,000 lines"),
        (b"# a\n##\xc2\xa0b\n### c\n```\n## d\n```\n", 12_500, "over 25,000 headings"),
        (b"~~~\n## a\n" + b"." * (2**20 - 14) + b"\n~~~\n", 2, "over 2 MiB under one heading"),
    ],
    ids=["bytes", "words", "Chinese", "lines", "headings", "entry"],
)
def test_a_document_may_reach_a_limit_but_not_pass_it(piece, most, cause):
    assert document_limits.excess_in(piece * most) == ""
    assert cause in document_limits.excess_in(piece * (most + 1))


@pytest.mark.parametrize("is_committed", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_a_document_that_is_too_large_is_named_and_nothing_is_lost(world, is_committed):
    world.cli("remember", "Deploys need the VPN", cwd=world.checkout())
    file = world.repo / "shop/notes.md"
    before = file.read_text()
    file.write_text(large := before + "\n## a\n" + "word word word\n" * 3_400_000)
    if is_committed:
        world.git("commit", "-qam", "Paste a log")
    world.session().exchange(BUG_PROMPT, BUG_ANSWER)
    world.model.replies(BUG)

    capped = {"preexec_fn": in_one_gibibyte}
    assert f"{file}, line 1: it is over 16 MiB" in world.process("run", code=1, **capped).stderr
    world.process("remember", "Keep answers short", "--preference", **capped)
    assert world.titles() == ["Keep answers short"]
    assert file.read_text() == large

    file.write_text(before)
    world.process("run", **capped)
    assert {*world.titles()} == {"Keep answers short", "Deploys need the VPN", BUG_TITLE}
    assert BUG_TITLE in world.process("log", **capped).stdout
    assert not list(world.repo.glob(".metadocs/tombstones/*"))


def test_no_change_takes_a_document_over_a_limit(world):
    world.cli("remember", "Deploys need the VPN", cwd=world.checkout())
    file = world.repo / "shop/notes.md"
    file.write_text(full := file.read_text() + "\n## Padded\n\nA." + "\n" * 499_000)
    refused = world.cli("remember", "-", stdin=b"A line.\n" * 2000, cwd=world.checkout(), code=1)
    assert f"{file} would be too large: it has over 500,000 lines" in refused.stderr
    assert file.read_text() == full
    assert world.titles() == ["Deploys need the VPN", "Padded"]


@pytest.mark.slow
@pytest.mark.parametrize("by_hand", [False, True])
def test_a_larger_document_that_the_release_took_in_still_opens(bare_world, by_hand):
    old = people.on_the_release(people.bare_remote(bare_world))
    old.process("remember", "Deploys need the VPN", cwd=old.shop())
    with (old.repo / "shop/notes.md").open("a") as file:
        file.write(f"\n{LONG_ENTRY}")
    if by_hand:
        old.git("commit", "-qam", "By hand")
    old.cli("run")

    del old.env["PYTHONPATH"]
    old.process("remember", "Ship on Mondays", cwd=old.shop())
    assert {*old.titles()} == {"Deploys need the VPN", "Padded", "Ship on Mondays"}
    assert "document_unclear" not in old.problems()


@pytest.mark.slow
def test_a_sync_takes_a_larger_document_only_from_an_earlier_release(bare_world):
    remote = people.bare_remote(bare_world)
    ann, old = people.person(remote, "Ann"), people.on_the_release(remote)
    ann.cli("remember", "Deploys need the VPN", cwd=ann.shop())
    people.share(ann, remote)
    old.cli("join", remote)

    people.push_by_hand(old, {"shop/bugs.md": MANY_LINES})
    refused = ann.cli("sync", code=1).stderr
    assert re.search(r"shop/bugs.md in commit \w+ of .* has over 500,000 lines", refused)
    assert ann.titles() == ["Deploys need the VPN"]

    people.push_by_hand(old, {"shop/bugs.md": ""})
    with (old.team / "shop/notes.md").open("a") as file:
        file.write(f"\n{LONG_ENTRY}")
    old.cli("sync")
    ann.cli("sync")
    assert {*ann.titles()} == {"Deploys need the VPN", "Padded"}


def test_a_sync_names_the_largest_of_too_many_files(bare_world, monkeypatch):
    remote = people.bare_remote(bare_world)
    ann = people.person(remote, "Ann")
    ann.cli("remember", "Deploys need the VPN", cwd=ann.shop())
    people.share(ann, remote)
    people.push_by_hand(ann, {"a.txt": "a" * 40_000, "b.txt": "b" * 30_000})
    ann.git("reset", "-q", "--hard", "HEAD~", at=ann.team)
    monkeypatch.setattr(tree, "MAX_TOTAL_BYTES", 60_000)
    assert "a.txt in commit" in ann.cli("sync", code=1).stderr


@pytest.mark.parametrize("command", [["scan"], ["remember", "-"], ["search", "-"]])
def test_endless_standard_input_is_refused(world, command):
    with open("/dev/zero", "rb") as endless:
        process = world.start(*command, stdin=endless, preexec_fn=in_one_gibibyte)
    out, err = process.communicate(timeout=60)
    assert (process.returncode, out) == (1, b"")
    assert b"Standard input is over" in err
    assert world.titles() == []


@pytest.mark.parametrize("command", [["scan"], ["review"]])
def test_standard_input_that_is_closed_counts_as_empty(world, command):
    world.configure(review="all")
    learn(world, BUG)
    world.process(*command, preexec_fn=lambda: os.close(0))


def test_the_server_refuses_a_request_that_is_too_large_and_goes_on(world):
    world.cli("remember", "Deploys need the VPN", cwd=world.checkout())
    with mcp_client.over_stdio(world, world.checkout()) as agent:
        assert "over 16 MiB" in agent.refused("recall", query="a" * requests.MAX_REQUEST_BYTES)
        assert len(agent.refused("read", id="a " * 10_000)) < 5_000
        assert "Deploys need the VPN" in agent.call("recall", query="VPN")


@pytest.mark.parametrize(
    ("keys", "answered"),
    [("jsonrpc id method params", 7), ("method params id jsonrpc", 7), ("method params", None)],
)
def test_a_refused_request_keeps_its_own_id(tmp_path, monkeypatch, keys, answered):
    monkeypatch.setattr(requests, "MAX_REQUEST_BYTES", 2000)
    params = {"id": 1, "arguments": {"text": "a" * 200_000, "id": 2}}
    fields = {"jsonrpc": "2.0", "id": 7, "method": "tools/call", "params": params}
    sent = tmp_path / "sent"
    sent.write_text(json.dumps({key: fields[key] for key in keys.split()}) + '\n{"id": 8}\n')
    with sent.open("rb") as stream:
        passed = [json.loads(line)["id"] for line in requests.BoundedRequests(stream)]
    assert passed == [*filter(None, [answered]), 8]


@pytest.mark.parametrize("size", [1100, 5000])
def test_a_turn_that_is_too_long_is_named_until_it_is_shortened(world, monkeypatch, size):
    monkeypatch.setattr(limits, "MAX_TURN_BYTES", 1000)
    monkeypatch.setattr(jsonl, "LARGE_LINE_BYTES", 1000)
    session = world.session().exchange("one", "1").exchange("z" * size, "2")
    session.work('a "quoted\\" word', "3", commands=[("make", "é" * size)])
    world.cli("index")
    assert world.dialogue(session) == ["one", "1", "2", 'a "quoted\\" word', "3"]
    assert str(session.path) in world.problems()["transcript_turn_too_long"]

    session.path.write_text(session.path.read_text().replace("z" * size, "two"))
    world.cli("index")
    assert world.dialogue(session)[:4] == ["one", "1", "two", "2"]
    assert "transcript_turn_too_long" not in world.problems()


@pytest.mark.parametrize(
    ("limit", "most", "agent"),
    [
        *(("MAX_EXCHANGES", 2, agent) for agent in ("claude", "gemini")),
        *(("MAX_DIALOGUE_CHARS", 30, agent) for agent in ("claude", "gemini")),
        ("MAX_WHOLE_FILE_BYTES", 100, "gemini"),
    ],
)
def test_a_session_that_is_too_large_is_named_and_others_are_read(
    world, monkeypatch, limit, most, agent
):
    turns = [Turn(f"Question {number}", "An answer", number) for number in range(3)]
    if agent == "gemini":
        path = gemini.write_json(world.home, str(world.checkout()), turns)
    else:
        path = (session := world.session()).path
        for turn in turns:
            session.exchange(turn.prompt, turn.answer)
    other = world.session().exchange("one", "1")
    with monkeypatch.context() as patch:
        patch.setattr(limits, limit, most)
        assert re.search(f"{path}: .* over .*\n.*Shorten", world.cli("index", code=1).stderr)
    assert world.dialogue(other) == ["one", "1"]
    assert world.json("index")["new_turns"] == 6


@pytest.mark.skipif(sys.platform != "linux", reason="other systems do not cap memory")
def test_a_transcript_that_exhausts_the_memory_costs_only_itself(world):
    large, other = world.session(), world.session().exchange("one", "1")
    large.raw(b'{"origin":[' + b"[]," * 9_000_000 + b"[]]}\n")
    failed = world.process(
        "index", code=1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2**29, 2**29))
    )
    assert f"{large.path}: it needs more memory" in failed.stderr
    assert world.dialogue(other) == ["one", "1"]
