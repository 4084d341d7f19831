"""From the text of a markdown file to notes."""

import random

import pytest

from metadocs.packs.markdown.notes import notes_in, with_supersessions
from metadocs.packs.markdown.outline import outline
from tests.support.stories import made_up_words

NYGARD = """\
# 7. Store prices as cents

Date: 2025-03-04

## Status

{status}

## Context

Floats drift.

## Decision

Prices are integers.

## Consequences

Every view divides.
"""
MADR = """\
---
status: accepted
date: 2025-03-04
---
# Store prices as cents

## Context and Problem Statement

Floats drift.

## Decision Drivers

* Exact sums

## Decision Outcome

Prices are integers.
"""


def read(text, source="docs/any.md"):
    return notes_in(source, outline(text))


def test_a_record_is_one_decision_with_its_own_date():
    [note] = read(NYGARD.format(status="Accepted"))
    assert (note.kind, note.title, note.day) == ("decision", "Store prices as cents", "2025-03-04")
    assert note.as_entry.fields["decided"] == "Prices are integers."
    assert note.as_entry.fields["why"].startswith("Floats drift.")
    assert "Every view divides." in note.body


def test_a_record_with_front_matter_takes_its_drivers_for_reasons():
    [note] = read(MADR)
    assert (note.kind, note.day) == ("decision", "2025-03-04")
    assert note.as_entry.fields["decided"] == "Prices are integers."
    assert "Exact sums" in note.as_entry.fields["why"]


@pytest.mark.parametrize(
    ("status", "why"),
    [
        ("Accepted", ""),
        ("Accepted\n\nSupersedes [3. Deprecated floats](0003-floats.md)", ""),
        ("Partially superseded by ADR-9", ""),
        ("~~Proposed~~ Accepted", ""),
        ("Proposed 2025-01-01, accepted 2025-02-01", ""),
        ("Superseded by [9. Decimals](0009-decimals.md)", "superseded"),
        ("**Deprecated**", "deprecated"),
        ("Proposed", "proposed"),
        ("REJECTED", "rejected"),
    ],
)
def test_a_status_says_whether_a_record_holds(status, why):
    assert read(NYGARD.format(status=status))[0].not_in_force == why


def test_a_record_that_another_supersedes_does_not_hold_though_it_says_so():
    old = NYGARD.format(status="Accepted")
    new = NYGARD.format(status="Accepted. Supersedes ADR-7").replace("# 7.", "# 9.")
    notes = [*read(old, "adr/0007-a.md"), *read(new, "adr/0009-b.md"), *read(old, "x/0007-a.md")]
    assert [one.not_in_force for one in with_supersessions(notes)] == ["superseded", "", ""]


def test_free_prose_in_a_folder_of_records_is_a_decision_but_its_index_is_not():
    text = "# Keep a spare copy\n\nDisks fail.\n\n## Cost\n\nTwice the room.\n"
    assert [one.kind for one in read(text, "docs/decisions/spare.md")] == ["decision"]
    assert [one.kind for one in read(text, "docs/spare.md")] == ["note", "note"]
    assert read("# Decisions\n\n- [Spare](spare.md)\n", "docs/decisions/README.md") == []


def test_a_long_record_is_shortened_in_its_longest_field_and_says_so():
    context = "\n\n".join(made_up_words(seed, 60) for seed in range(40))
    [note] = read(NYGARD.format(status="Accepted").replace("Floats drift.", context))
    assert note.is_shortened
    assert len(note.body) < 6_200
    assert "Prices are integers." in note.body
    assert note.body.endswith("The source has the rest.)")


def test_a_file_is_split_at_its_headings_and_never_inside_code():
    text = "# Runbook\n\nRead first.\n\nDeploy\n------\n\n```sh\n## no heading\n```\n\n## Empty\n"
    assert [(one.title, one.body) for one in read(text)] == [
        ("Runbook", "Read first."),
        ("Runbook: Deploy", "```sh\n## no heading\n```"),
    ]


def test_a_hard_space_after_the_hash_still_makes_a_heading():
    assert [one.title for one in read("#\u00a0Deploys\n\nUse the VPN.")] == ["Deploys"]


def test_a_file_with_no_heading_is_named_after_itself():
    assert [one.title for one in read("Use the VPN.", "notes/deploy-tips.md")] == ["Deploy tips"]


def test_an_agents_note_is_titled_by_its_description_even_in_broken_yaml():
    text = "---\nname: x\ndescription: Tests: no mocks\nmetadata:\n  type: feedback\n---\nUse real."
    [note] = read(text)
    assert (note.title, note.type, note.body) == ("Tests: no mocks", "rule", "Use real.")


@pytest.mark.parametrize("seed", range(8))
def test_splitting_loses_and_repeats_no_paragraph(seed):
    chance = random.Random(seed)
    shapes = ["{}", "- {}", "> {}", "```\n{}\n```", "| a |\n|---|\n| {} |"]
    said, lines = [], []
    for count in range(60):
        if chance.random() < 0.2:
            lines.append(f"{'#' * chance.randint(1, 4)} Part {count}")
        said.append(f"{made_up_words(seed * 100 + count, chance.randint(3, 90))} end")
        lines.append(chance.choice(shapes).format(said[-1]))
    notes = read("\n\n".join(lines))
    bodies = "\n".join(one.body for one in notes)
    assert [bodies.count(one) for one in said] == [1] * len(said)
    assert max(len(one.body) for one in notes) < 6_000
