"""All that a release showed and offered remains. More may come."""

import json

import pytest

from tests.release.survey import PARTS, lost, portable, shape

SLOW = ("expiry", "failing")


@pytest.mark.parametrize(
    "part", [pytest.param(one, marks=[pytest.mark.slow] * (one in SLOW)) for one in PARTS]
)
def test_nothing_that_was_recorded_is_lost(released, recording, part):
    recorded = recording.read(part)
    assert recorded
    missing = lost(recorded, portable(released, PARTS[part](released)))
    assert not missing, "\n".join(missing)


def test_every_setting_is_still_read(empty, recording):
    settings = recording.read("settings")
    lines = (f"{key} = {json.dumps(value)}\n" for key, value in settings.items())
    empty.write("state/config.toml", "".join(lines))
    assert lost(settings, empty.json("config")) == []


def test_an_addition_passes_and_a_removal_or_a_change_does_not():
    recorded = {"list": [{"id": "a"}]}
    assert lost(recorded, {"list": [{"id": "a", "more": 1}], "more": 1}) == []
    assert lost(recorded, {"list": [{}]}) == ["/list/0/id is gone"]
    assert lost(recorded, {"list": []}) == ["/list was [{'id': 'a'}] and is []"]


def test_a_shape_holds_keys_and_types_and_a_null_may_gain_a_value():
    recorded = shape([{"id": "a", "by": None}, {"id": None}])
    assert lost(recorded, shape([{"id": "b", "by": 1}])) == []
    assert lost(recorded, shape([{"id": 1}])) == [
        "/$[].by is gone",
        "/$[].id was 'string' and is 'number'",
    ]
