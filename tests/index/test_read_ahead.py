"""Indexing with helper processes, which must change nothing but the time that it takes."""

import multiprocessing
import os
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from importlib import import_module
from multiprocessing import resource_tracker

import pytest

from metadocs.index import ingest, read_ahead, worker
from metadocs.index.bookmarks import ChangedStore
from metadocs.scanner import Scanner
from metadocs.sources import Store
from tests.sources.test_reader_contract import KINDS, ONE, TWO
from tests.support.indexing import Indexed
from tests.support.stories import made_up_token
from tests.support.world import is_alive, wait_until

SLOW_HELPER = """
import os, time

def answer(request):
    if request == "die":
        os._exit(1)
    time.sleep(request)
    return request, os.getpid()
"""


@pytest.fixture
def use_helpers(monkeypatch):
    """Call it to turn helpers on. It returns the stores that the indexer then reads itself."""

    def turn_on():
        own, readings = [], ChangedStore.readings
        monkeypatch.setattr(read_ahead, "WORTH_WORKERS_BYTES", 0)
        monkeypatch.setattr(read_ahead, "JOB_BYTES", 50_000)
        monkeypatch.setattr(read_ahead, "_cores", lambda: 2)
        monkeypatch.setattr(
            ChangedStore,
            "readings",
            lambda file, now: own.append(file.store.path) or readings(file, now),
        )
        return own

    return turn_on


@pytest.fixture
def slow_helper(tmp_path, monkeypatch):
    (tmp_path / "slow_helper.py").write_text(SLOW_HELPER)
    monkeypatch.syspath_prepend(tmp_path)
    return import_module("slow_helper").answer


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
def test_everything_is_read_though_no_helper_works(world, use_helpers, program):
    chats = [world.session().exchange(f"question {number}") for number in range(5)]
    use_helpers()
    broken = world.root / program if program == "missing" else world.program("python", program)
    resource_tracker.ensure_running()
    multiprocessing.set_executable(str(broken))
    try:
        dialogues = Indexed().dialogues
    finally:
        multiprocessing.set_executable(sys.executable)
    assert dialogues == {
        chat.id: [f"question {number}", "Done."] for number, chat in enumerate(chats)
    }


def test_a_store_too_large_to_hand_over_is_left_to_the_caller(world, monkeypatch):
    monkeypatch.setattr(worker, "MAX_STORE_CHARS", 100)
    chats = [world.session().exchange(text) for text in ("x" * 101, "short")]
    stores = [("claude", Store(str(chat.path)), "") for chat in chats]
    job = worker.ReadRequest(stores, 2e9, Scanner(), include_headless=False)
    large, small = worker.answer(job)
    assert (large, small.clean_texts) == (None, {"short": "short", "Done.": "Done."})


def test_answers_keep_their_order_and_no_helper_is_left(slow_helper):
    requests = [0.3, *(number / 10_000 for number in range(30))]
    echoed, pids = zip(*read_ahead.in_workers(slow_helper, requests, 2), strict=True)
    assert list(echoed) == requests
    assert not any(map(is_alive, set(pids)))


def test_a_helper_that_dies_gives_no_answer(slow_helper):
    assert [echo for echo, _ in read_ahead.in_workers(slow_helper, [0, "die", 0], 1)] == [0]


def test_leaving_early_drops_the_requests_that_wait_and_stops_the_helper(slow_helper):
    with closing(read_ahead.in_workers(slow_helper, [0, *[0.2] * 10, 3600], 1)) as answers:
        _, pid = next(answers)
    assert not is_alive(pid)


def test_a_helper_imports_nothing_from_the_current_folder(world, slow_helper):
    (world.home / "multiprocessing.py").write_text("raise SystemExit")
    with world.in_use():
        assert len(list(read_ahead.in_workers(slow_helper, [0], 1))) == 1
        assert "PYTHONSAFEPATH" not in os.environ


def test_a_busy_helper_ends_when_its_parent_is_killed(world, slow_helper, tmp_path):
    script = (
        "from metadocs.index.read_ahead import in_workers\n"
        "from slow_helper import answer\n"
        "for _, pid in in_workers(answer, [0, 3600], 1):\n"
        "    print(pid, flush=True)"
    )
    argv = [sys.executable, "-c", script]
    with subprocess.Popen(argv, cwd=tmp_path, env=world.env, stdout=subprocess.PIPE) as parent:
        pid = int(parent.stdout.readline())
        assert is_alive(pid)
        os.kill(parent.pid, signal.SIGKILL)
    wait_until(lambda: not is_alive(pid))
