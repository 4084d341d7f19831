"""An index that a release left gains the work of the transcripts that remain."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

from tests.release.conftest import PYTHON
from tests.release.dated_world import DatedWorld
from tests.release.packing import Recording


def dialogue_state(world):
    with closing(sqlite3.connect(world.state / "index.db")) as db:
        tables = ("turns", "texts", "members", "backlog", "batches")
        return {table: set(db.execute(f"SELECT * FROM {table}")) for table in tables}


def add_an_edit(transcript):
    """Those sessions made no tool calls. The release would have passed over this one."""
    prompt, *rest = map(json.loads, transcript.read_text().splitlines())
    given = {"file_path": f"{prompt['cwd']}/cart.py"}
    call = {"type": "tool_use", "id": "t", "name": "Edit", "input": given}
    result = {"type": "tool_result", "tool_use_id": "t", "content": "Updated."}
    added = [
        {"type": role, "message": {"content": [block]}}
        for role, block in (("assistant", call), ("user", result))
    ]
    transcript.write_text("".join(json.dumps(one) + "\n" for one in (prompt, *added, *rest)))


def test_the_work_is_filled_in_and_nothing_is_pending_again(tmp_path):
    world = DatedWorld(tmp_path / "released", PYTHON)
    Recording(Path(__file__).parents[1] / "release/v1").unpack(world)
    before = dialogue_state(world)
    distilled = {row[0] for row in before["turns"]} - {row[1] for row in before["backlog"]}
    transcripts = sorted(world.home.glob(".claude/projects/*/*.jsonl"))
    for transcript in transcripts:
        add_an_edit(transcript)
    # It holds the only dialogue that the release had not indexed.
    (world.state / "inbox/notes.jsonl").unlink()

    assert world.json("index")["new_turns"] == 0
    assert dialogue_state(world) == before
    with closing(sqlite3.connect(world.state / "index.db")) as db:
        assert distilled & {turn for (turn,) in db.execute("SELECT turn FROM work")}
    assert world.model.calls == []
