import json
from dataclasses import dataclass, field

import pytest

from metadocs.base.errors import Failure
from metadocs.base.jsonfile import JsonFile


@dataclass
class Part:
    name: str
    size: int = 0


@dataclass
class Whole:
    version: int = 1
    listed: tuple[Part, ...] = ()
    named: dict[str, Part] = field(default_factory=dict)


def test_unknown_keys_stay_at_any_depth_and_what_was_removed_goes(tmp_path):
    file = JsonFile(tmp_path / "whole.json", Whole)
    stored = {
        'a "new" key': 1,
        "listed": [{"name": "gone", "more": 2}, {"name": "kept", "more": 3}],
        "named": {"gone": {"name": "a"}, "kept": {"name": "b", "more": 4}},
    }
    file.path.write_text(json.dumps(stored), encoding="utf-8-sig")
    file.write(Whole(listed=(Part("kept", 7),), named={"kept": file.read().named["kept"]}))
    assert json.loads(file.path.read_text()) == {
        'a "new" key': 1,
        "version": 1,
        "listed": [{"name": "kept", "size": 7, "more": 3}],
        "named": {"kept": {"name": "b", "size": 0, "more": 4}},
    }


@pytest.mark.parametrize(
    ("content", "code"),
    [
        (b"{", "whole_damaged"),
        (b"\xff", "whole_damaged"),
        (b'{"listed": 3}', "whole_damaged"),
        (b'{"a":' * 100_000, "whole_damaged"),
        (b'{"version": 2}', "whole_newer"),
    ],
    ids=["cut", "not text", "wrong type", "deep", "newer"],
)
def test_an_unusable_record_is_an_error_unless_it_may_be_lost(tmp_path, content, code):
    path = tmp_path / "whole.json"
    path.write_bytes(content)
    with pytest.raises(Failure) as raised:
        JsonFile(path, Whole, "whole", "Delete it.").read()
    assert raised.value.problem.code == code
    assert JsonFile(path, Whole).read() is None
