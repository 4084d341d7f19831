"""A stale editor buffer, or a file emptied and put back, leaves no tombstones."""

import os

import pytest

from tests.support.numbered import SAID, codes, has, learn, title
from tests.support.people import bare_remote, person
from tests.support.stories import operation


@pytest.fixture
def machine(bare_world):
    machine = person(bare_remote(bare_world), "Owner")
    learn(machine, 0, 1)
    machine.file = machine.repo / "shop/notes.md"
    machine.buffer = machine.file.read_text()
    return machine


def tombstones(machine):
    return len(list(machine.repo.glob(".metadocs/tombstones/*")))


def with_typing(text, words="mine"):
    return text.replace("**Fact:** ", f"**Fact:** {words}, ", 1)


def test_a_buffer_saved_twice_keeps_both_the_typing_and_the_new_entry(machine):
    learn(machine, 2)
    for words in ("mine", "mine again"):
        machine.file.write_text(with_typing(machine.buffer, words))
        assert codes(machine.run()) == ["stale_save"]
        assert words in machine.entry(title(0))["body"]
        assert has(machine, 0, 1, 2)
    assert (tombstones(machine), machine.git("status", "--porcelain")) == (0, "")


@pytest.mark.parametrize("later", [[[2], [3]], [[2, 3, 4, 5, 6, 7]]])
def test_a_buffer_saved_as_it_was_opened(machine, later):
    for seeds in later:
        learn(machine, *seeds)
    newest = machine.file.read_text()
    machine.file.write_text(machine.buffer)
    assert codes(machine.run()) == ["stale_save"]
    assert (machine.file.read_text(), tombstones(machine)) == (newest, 0)


def test_an_old_file_copied_back_with_its_time(machine):
    written = machine.file.stat().st_mtime
    learn(machine, 2)
    machine.file.write_text(machine.buffer)
    os.utime(machine.file, (written, written))
    machine.run()
    assert has(machine, 0, 1, 2)


def test_it_undoes_no_update_and_no_forgetting(machine):
    machine.learn(operation(f"UPDATE HANDLE({title(1)})", SAID, text="Now otherwise."), said=SAID)
    machine.cli("forget", machine.entry(title(0))["id"], "--reason", "wrong")
    machine.file.write_text(f"{machine.buffer}\n## {title(5)}\n\nTyped.\n")
    machine.run()
    assert has(machine, 1, 5)
    assert "Now otherwise." in machine.entry(title(1))["body"]


def test_what_the_buffer_itself_deleted_is_deleted(machine):
    learn(machine, 2)
    machine.file.write_text(with_typing(machine.buffer.partition(f"\n## {title(1)}")[0]))
    machine.run()
    assert (has(machine, 0, 2), tombstones(machine)) == (True, 1)


@pytest.mark.parametrize(
    ("later", "cut_at", "typing"),
    [([2], "\n## ", False), ([2], "## ", True), ([2, 3], "## ", False)],
)
def test_deleting_the_newest_entries_is_a_deletion(machine, later, cut_at, typing):
    learn(machine, *later)
    left = machine.file.read_text().partition(cut_at + title(2))[0]
    machine.file.write_text(with_typing(left) if typing else left)
    assert codes(machine.run()) == ["deleted_by_hand"]
    assert (has(machine, 0, 1), tombstones(machine)) == (True, len(later))


@pytest.mark.parametrize("emptied", ["", "# shop: notes\n"])
@pytest.mark.parametrize("committed", [False, True])
def test_a_file_emptied_and_put_back(machine, emptied, committed):
    machine.cli("pin", machine.entry(title(0))["id"])
    for text in (emptied, machine.buffer):
        machine.file.write_text(text)
        if committed:
            machine.git("commit", "-qam", "By hand")
        machine.run()
    assert (has(machine, 0, 1), tombstones(machine)) == (True, 0)
    assert machine.entry(title(0))["pinned"]
