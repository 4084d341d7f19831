"""OpenCode 2's traps, and those of an upgrade."""

import json

from tests.sources.test_agents import ONE, THREE, TWO, change
from tests.support.agents import opencode
from tests.support.agents.opencode import reply
from tests.support.indexing import Indexed


def write(home, shop, *rows):
    return opencode.write_second(home, shop, [ONE], rows_of=lambda _: rows)


def refused(message):
    state = {"status": "error", "error": {"type": "permission.rejected", "message": message}}
    return reply("tool-calls", {"type": "tool", "name": "shell", "state": state})


def test_a_schedules_prompt_and_a_rules_refusal_are_not_the_persons(home, shop):
    write(
        home,
        shop,
        ("user", {"text": "q1"}),
        refused("Permission denied: shell"),
        refused("This non-interactive run cannot ask the user for permission, so it was rejected."),
        refused("use make"),
        reply("stop", "a1"),
        ("user", {"text": "Always check the disk.", "metadata": {"schedule": {"id": "s"}}}),
        reply("stop", "The disk is fine."),
    )
    assert Indexed().said == ["q1", "use make", "a1"]


def test_an_interrupted_turn_is_over_and_a_moved_session_changes_project(bare_world, home, shop):
    till = str(bare_world.checkout("till"))
    move = {"location": {"directory": till}, "previous": {"location": {"directory": shop}}}
    write(
        home,
        till,
        ("user", {"text": "q1"}),
        ("location-switched", move),
        ("user", {"text": "q2"}),
        reply("tool-calls", "Looking."),
        ("idle", {"outcome": "interrupted"}),
    )
    index = Indexed()
    assert (index.said, index.sessions[0].folder) == (["q1", "q2"], shop)


def test_an_undo_withdraws_turns(home, shop):
    path = opencode.write_second(home, shop, [ONE, TWO])
    Indexed()
    change(path, "UPDATE session_v2 SET revert = ?", json.dumps({"messageID": TWO.id(0)}))
    assert Indexed().said == ["q1", "a1"]


def test_an_upgrade_adds_no_words_and_both_versions_may_go_on(home, shop):
    opencode.write(home, shop, [ONE])
    Indexed()
    noted = ONE._replace(prompt="q1\n[Attachment unavailable after migration: a.png (image/png)]")

    def rows_of(turn):
        return [("user", {"text": turn.prompt}), ("system", {}), reply("stop", turn.answer)]

    opencode.write_second(home, shop, [noted, THREE], rows_of=rows_of)
    assert Indexed().result.new_turns == 2
    opencode.write(home, shop, [ONE, TWO])
    assert Indexed().said == ["q1", "a1", "q2", "a2", "q3", "a3"]


def test_parts_that_are_kept_in_a_table_of_their_own(home, shop):
    path = write(home, shop, ("user", {"text": "q1"}), reply("stop"))
    change(
        path,
        "CREATE TABLE session_part (message_id, session_id, ordinal, type, time_updated, data)",
    )
    rows = "SELECT id, session_id, 0, 'text', 1, ? FROM session_message WHERE type = 'assistant'"
    change(path, f"INSERT INTO session_part {rows}", json.dumps({"text": "a1"}))
    assert Indexed().said == ["q1", "a1"]


def test_messages_that_opencode_1_also_writes_to_the_new_table_count_once(home, shop):
    path = opencode.write_second(home, shop, [ONE])
    change(path, "DROP TABLE session_v2")
    change(path, "UPDATE session_message SET id = 'evt' || id")
    opencode.write(home, shop, [ONE])
    assert Indexed().said == ["q1", "a1"]
