import json
import sqlite3
from contextlib import closing

import pytest

from metadocs.base import own_code
from metadocs.base.errors import Failure
from metadocs.scanner import Scanner
from tests.support.recalling import put, recall_in


def titles(world, query="lantern"):
    with recall_in(world) as recall:
        return sorted(hit.title for hit in recall.search(query))


def test_the_cache_follows_edits_even_within_one_tick_of_the_clock(world):
    notes = world.repo / "shop/notes.md"
    put(world.repo, "shop", "Take 0", "lantern")
    for number in range(1, 6):
        assert titles(world) == [f"Take {number - 1}"]
        notes.write_text(notes.read_text().replace(f"Take {number - 1}", f"Take {number}"))

    (world.repo / "by-hand").mkdir()
    (world.repo / "by-hand/bugs.md").write_text("## Typed\nlantern\n")
    (world.repo / "by-hand/other.md").write_text("## No document of ours\nlantern\n")
    assert titles(world) == ["Take 5", "Typed"]

    notes.unlink()
    assert titles(world) == ["Typed"]
    assert b"Take 5" not in (world.state / "search.db").read_bytes()


def test_a_record_that_changes_is_noticed(world):
    put(world.repo, "shop", "Entry", "lantern", by="other")
    with recall_in(world) as recall:
        assert recall.search("lantern")[0].author
    (world.repo / ".metadocs/repo.json").write_text('{"format": 1, "owner": "other"}')
    with recall_in(world) as recall:
        assert recall.search("lantern")[0].author is None


def test_a_repo_that_is_gone_is_not_answered_for_from_the_cache(world):
    put(world.repo, "shop", "Entry", "lantern")
    assert titles(world) == ["Entry"]
    world.repo.rename(world.home / "moved")
    with pytest.raises(Failure, match="not a memory repo"):
        titles(world)


def run_sql(sql):
    def damage(file):
        with closing(sqlite3.connect(file)) as db:
            db.executescript(sql)

    return damage


@pytest.mark.parametrize(
    "damage",
    [
        lambda file: file.write_bytes(b"not a database" * 100),
        lambda file: file.write_bytes(file.read_bytes()[:9000]),
        run_sql("PRAGMA user_version = 999; DELETE FROM entries"),
        run_sql("DROP TABLE contents"),
        run_sql("UPDATE contents SET json = '{'"),
        run_sql("UPDATE words_data SET block = x'ffffffffff'"),
    ],
    ids=["garbage", "cut short", "another format", "table gone", "bad row", "bad index"],
)
def test_a_damaged_cache_is_rebuilt(world, damage):
    put(world.repo, "shop", "Entry", "lantern")
    assert titles(world) == ["Entry"]
    damage(world.state / "search.db")
    done = world.cli("search", "lantern", "--json")
    assert [hit["title"] for hit in json.loads(done.stdout)] == ["Entry"]
    assert not done.stderr


def test_a_cache_that_cannot_be_written_is_done_without_and_reported(world):
    put(world.repo, "shop", "Entry", "lantern")
    (world.state / "search.db").mkdir()
    with recall_in(world) as recall:
        assert [hit.title for hit in recall.search("lantern")] == ["Entry"]
        assert [notice.code for notice in recall.notices] == ["search_cache_unavailable"]


def test_a_secret_that_was_typed_in_is_neither_stored_nor_shown(world):
    tail = "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"
    token = "gh" + f"p_{tail}"
    (world.repo / "shop").mkdir()
    (world.repo / "shop/bugs.md").write_text(
        f"## lantern {token}\n<!-- metadocs id={token} tags={token} by={token} -->\n"
        f'`Error: {token}`\n\n> "{token}" (user, claude, 2026-01-10)\n'
        f"## lantern &#103;{token[1:]}\n<!-- metadocs origin=%67{token[1:]} -->\n"
        f"{token[:2]}\u200b{token[2:]} and &#103;{token[1:]}\n"
    )
    with recall_in(world) as recall:
        hits = recall.search("lantern")
        shown = repr(hits) + recall.brief("label:shop")
    assert len(hits) == 2
    assert tail not in shown
    assert tail.lower().encode() not in (world.state / "search.db").read_bytes().lower()


def test_a_new_pattern_takes_its_text_out_of_the_cache(world):
    put(world.repo, "shop", "Entry", "lantern zebrafish42")
    assert titles(world, "zebrafish42") == ["Entry"]
    world.configure(secrets__patterns=[r"zebra\w+"])
    assert titles(world, "zebrafish42") == []
    assert b"zebra" not in (world.state / "search.db").read_bytes()


def test_an_upgrade_of_any_file_of_the_scanner_is_noticed(world, monkeypatch):
    put(world.repo, "shop", "Entry", "lantern zebrafish42")
    assert titles(world, "zebrafish42") == ["Entry"]

    monkeypatch.setattr(own_code, "CHECKS", "next")
    monkeypatch.setattr(Scanner, "configured", lambda _: Scanner([r"zebra\w+"]))
    assert titles(world, "zebrafish42") == []


def test_the_starts_of_words_follow_changes_and_leave_no_trace(world):
    def starting(typed):
        with recall_in(world) as recall:
            return sorted(hit.title for hit in recall.browse(typed)[0])

    put(world.repo, "shop", "One", "zebrafishing")
    assert starting("zebrafishi") == ["One"]
    put(world.repo, "blog", "Two", "zebrafishing")
    put(world.repo, "wiki", "Never typed for", "zebrafishing")
    titles(world)
    (world.repo / "wiki/notes.md").unlink()
    assert starting("zebrafishi") == ["One", "Two"]
    for project in ("shop", "blog"):
        (world.repo / project / "notes.md").unlink()
    assert starting("zebrafishi") == []
    assert b"zebra" not in (world.state / "search.db").read_bytes()
