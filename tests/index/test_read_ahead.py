"""Indexing with helper processes, which must change nothing but the time that it takes."""

import os
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from metadocs.index import ingest, process_pool, read_ahead, refresh, worker
from metadocs.scanner import Scanner
from metadocs.sources import Store
from tests.sources.test_reader_contract import KINDS, ONE, TWO
from tests.support.indexing import Indexed
from tests.support.stories import made_up_token
from tests.support.world import is_alive, wait_until

SLOW_HELPER = """
import os, time

def start():
    def answer(request):
        if request == b"die":
            os._exit(1)
        time.sleep(float(request))
        return b"%s %d" % (request, os.getpid())
    return answer
"""


@pytest.fixture
def use_helpers(monkeypatch):
    """Call it to turn helpers on. It returns the stores that the indexer then reads itself."""

    def turn_on():
        own, readings = [], refresh._readings
        monkeypatch.setattr(read_ahead, "WORTH_HELPERS_BYTES", 0)
        monkeypatch.setattr(read_ahead, "JOB_BYTES", 50_000)
        monkeypatch.setattr(read_ahead, "_cores", lambda: 2)
        monkeypatch.setattr(
            refresh,
            "_readings",
            lambda file, now: own.append(file.store.path) or readings(file, now),
        )
        return own

    return turn_on


@pytest.fixture
def slow_helper(tmp_path, monkeypatch):
    (tmp_path / "slow_helper.py").write_text(SLOW_HELPER)
    monkeypatch.syspath_prepend(tmp_path)
    return "slow_helper"


def index_afresh(world):
    for file in world.state.glob("index.db*"):
        file.unlink()
    result = Indexed().result
    with closing(sqlite3.connect(world.state / "index.db")) as db:
        return result, list(db.iterdump())


def test_the_index_is_the_same_with_helpers_as_without(world, use_helpers, monkeypatch):
    world.configure(secrets__patterns=["CUST-[0-9]{4}"])
    for _, write in KINDS.values():
        write(world.home, str(world.checkout()), [ONE, TWO])
    chat = world.session().exchange(f"use {made_up_token()} for CUST-1234", "a\x1b[0mb")
    chat.exchange("<private>all of it</private>").fork().exchange("in the fork")
    world.session().exchange("lone \ud800").raw(b"{broken\n").exchange("after")
    world.session(entrypoint="sdk-cli").exchange("unattended")
    alone = index_afresh(world)
    read_by_caller = use_helpers()
    monkeypatch.setattr(ingest, "cleaned", lambda text, _: text)
    assert index_afresh(world) == alone
    assert read_by_caller == []
    assert "use [REDACTED:github-token] for [REDACTED:custom]" in str(alone)


def test_a_store_that_fails_in_a_helper_is_reported_as_usual(world, use_helpers):
    damaged = world.home / ".codex/sessions/rollout-a.jsonl.zst"
    damaged.parent.mkdir(parents=True)
    damaged.write_bytes(b"not zstd")
    world.session().exchange("one")
    read_by_caller = use_helpers()
    index = Indexed()
    assert [problem.code for problem in index.result.failures] == ["transcript_unreadable"]
    assert (index.said, read_by_caller) == (["one", "Done."], [str(damaged)])


@pytest.mark.parametrize("program", ["missing", "exit 1", "echo this is no answer"])
def test_everything_is_read_though_no_helper_works(world, use_helpers, monkeypatch, program):
    chats = [world.session().exchange(f"question {number}") for number in range(5)]
    use_helpers()
    broken = world.root / program if program == "missing" else world.program("python", program)
    monkeypatch.setattr(sys, "executable", str(broken))
    assert Indexed().dialogues == {
        chat.id: [f"question {number}", "Done."] for number, chat in enumerate(chats)
    }


def test_a_store_too_large_to_hand_over_is_left_to_the_caller(world, monkeypatch):
    monkeypatch.setattr(worker, "MAX_STORE_CHARS", 100)
    chats = [world.session().exchange(text) for text in ("x" * 101, "short")]
    stores = [("claude", Store(str(chat.path)), "") for chat in chats]
    job = worker.ReadRequest(stores, 2e9, Scanner(), include_headless=False)
    large, small = worker.unpack(worker.answer(job.packed()))
    assert (large, small.clean_texts()) == (None, {"short": "short", "Done.": "Done."})


def test_answers_keep_their_order_and_no_helper_is_left(slow_helper):
    requests = [b"0.3", *(b"0.00%d" % number for number in range(30))]
    with process_pool.answers(slow_helper, requests, 2) as answered:
        echoed, pids = zip(*(answer.split() for answer in answered), strict=True)
    assert list(echoed) == requests
    assert [is_alive(int(pid)) for pid in set(pids)] == [False, False]


def test_a_helper_that_dies_gives_no_answer(slow_helper):
    with process_pool.answers(slow_helper, [b"0", b"die", b"0"], 1) as answered:
        assert [answer is None for answer in answered] == [False, True, True]


def test_leaving_early_stops_a_busy_helper(slow_helper):
    with process_pool.answers(slow_helper, [b"0", b"3600"], 1) as answered:
        pid = int(next(answered).split()[1])
    assert not is_alive(pid)


def test_helpers_end_when_their_parent_is_killed(slow_helper, tmp_path):
    script = (
        "from metadocs.index.process_pool import answers\n"
        f"with answers({slow_helper!r}, [b'0'], 1) as answered:\n"
        "    print(next(answered).split()[1].decode(), flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path, **pipes) as parent:
        pid = int(parent.stdout.readline())
        assert is_alive(pid)
        os.kill(parent.pid, signal.SIGKILL)
    wait_until(lambda: not is_alive(pid))
