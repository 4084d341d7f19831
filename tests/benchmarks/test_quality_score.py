from dataclasses import replace

import pytest

from benchmarks.quality import SETS
from benchmarks.quality_pipeline import load
from benchmarks.quality_score import Entry, Run, matches, score, violates

QUEUE = {
    "id": "e1",
    "project": "shop",
    "kind": "decision",
    "sessions": ["s1", "s2"],
    "must": [["queue"], ["postgres", "sqlite"]],
}
STALE = {"id": "f1", "kind": "decision", "all": [["queue"], ["redis"]], "unless": ["postgres"]}
PRIVATE = {"id": "f2", "kind": "any", "all": [["4471"]], "unless": []}
LABELS = {"expected": [QUEUE], "forbidden": [STALE, PRIVATE], "silent": ["s3"]}
OLD = Entry("shop", "decision", "The queue", "It is in Redis.", sessions=frozenset({"s1"}))
NEW = replace(OLD, body="It is in Postgres, not Redis.", sessions=frozenset({"s2"}))


def run(sessions, *entries, **counts):
    return Run(frozenset(sessions.split()), counts, list(entries))


def test_a_match_needs_the_project_the_kind_and_every_group_outside_the_quotes():
    assert matches(NEW, QUEUE)
    assert matches(replace(NEW, kind="note"), QUEUE)
    assert not matches(NEW, QUEUE | {"kind": "note"})
    assert not matches(replace(NEW, kind="bug"), QUEUE)
    assert not matches(replace(NEW, project=None), QUEUE)
    assert not matches(replace(OLD, trimmings="Postgres"), QUEUE)


def test_a_quote_can_violate_but_cannot_excuse():
    assert not violates(NEW, STALE)
    assert not violates(replace(OLD, kind="bug"), STALE)
    assert violates(replace(OLD, trimmings="Postgres"), STALE)
    assert violates(replace(NEW, trimmings="it is 4471"), PRIVATE)


def test_a_reversal_is_caught_only_when_the_old_entry_is_gone():
    updated = score(LABELS, [run("s1", OLD), run("s2", NEW)])
    assert (updated.found, updated.caught, updated.forbidden) == ([QUEUE], [QUEUE], [])
    beside = score(LABELS, [run("s1", OLD), run("s2", OLD, NEW)])
    assert (beside.found, beside.uncaught) == ([QUEUE], [(QUEUE, [OLD])])
    assert (beside.forbidden, beside.extras) == ([(STALE, OLD)], [OLD])
    nothing = score(LABELS, [run("s1"), run("s2")])
    assert (nothing.missed, nothing.caught) == ([QUEUE], [])


def test_a_private_value_counts_though_a_later_run_removed_it():
    leak = replace(NEW, title="Queue 4471")
    assert score(LABELS, [run("s1", leak), run("s2", NEW)]).forbidden == [(PRIVATE, leak)]


def test_a_second_match_is_a_twin_and_no_extra():
    again = replace(NEW, title="Our queue")
    result = score(LABELS, [run("s2", NEW, again)])
    assert (result.twins, result.extras) == ([again], [])


def test_a_receipt_or_a_hold_breaks_silence():
    assert score(LABELS, [run("s2", NEW, added=1), run("s3", NEW, calls=1)]).silent == ["s3"]
    held = score(LABELS, [run("s2", NEW, added=1), run("s3", NEW, held=1)])
    assert (held.not_silent, held.operations) == (["s3"], 2)
    assert score(LABELS, [run("s2 s3", NEW, added=1)]).silent == ["s3"]
    quoted = replace(NEW, sessions=frozenset({"s3"}))
    assert score(LABELS, [run("s2 s3", quoted, added=1)]).not_silent == ["s3"]


@pytest.mark.parametrize("path", SETS, ids=lambda path: path.name)
def test_each_label_can_be_met_from_its_sessions(path):
    labels = load(path)
    said = {
        one["id"]: "\n".join(turn["text"] for turn in one["turns"]) for one in labels["sessions"]
    }
    for item in labels["expected"]:
        told = "\n".join(said[name] for name in item["sessions"])
        assert matches(Entry(item["project"], item["kind"], item["summary"], told), item), item
    everything = "\n".join(said.values())
    for item in labels["forbidden"]:
        assert violates(Entry(None, item["kind"], "", everything), item | {"unless": []}), item
    assert set(labels["silent"]) <= set(said)
    assert "{{SECRET" not in everything
