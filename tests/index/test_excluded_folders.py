import sys
from unicodedata import normalize

import pytest

from metadocs.index.privacy import ExcludedFolders


@pytest.fixture
def clients(tmp_path):
    (folder := tmp_path / "Clients").mkdir()
    return folder


def test_case_counts_where_the_file_system_heeds_it(clients):
    other = clients.with_name("clients")
    is_one = sys.platform == "darwin" or other.exists()
    assert ExcludedFolders([str(clients)]).covers(f"{other}/acme") == is_one


def test_case_is_ignored_where_the_file_system_ignores_it(clients, monkeypatch):
    monkeypatch.setattr("os.path.samefile", lambda one, other: one.lower() == other.lower())
    excluded = ExcludedFolders([str(clients)])
    assert excluded.covers(f"{clients}/acme".upper())
    assert not excluded.covers(f"{clients}-old")


def test_a_mac_ignores_case_in_every_comparison(clients, monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    excluded, top = ExcludedFolders([str(clients)]), str(clients.parent).upper()
    assert excluded.holds(f"{top}/CLIENTS/a.py")
    assert excluded.lie_within(top)
    assert excluded.are_named_in("pytest clients/test_a.py", top)
    assert not excluded.are_named_in("pytest shop/test_a.py", top)


@pytest.mark.parametrize("is_indexed", [False, True])
@pytest.mark.parametrize(
    ("typed", "real"),
    [("clients", "Clients"), (normalize("NFC", "Café"), normalize("NFD", "Café"))],
)
def test_another_spelling_keeps_dialogue_out(world, typed, real, is_indexed):
    world.session(f"{real}/acme").exchange("a private matter")
    if is_indexed:
        world.cli("index")
    world.cli("config", "exclude.folders", world.root / "code" / typed)
    assert world.run()["calls"] == 0
    assert [one["skipped"] for one in world.json("sessions")] == ["excluded"]
    assert (b"a private matter" in world.everything_written()) == is_indexed


def test_a_way_in_through_a_link_is_kept_out(world):
    (link := world.root / "shortcut").symlink_to(world.checkout("clients/acme"))
    world.session(link).exchange("a private matter")
    world.configure(exclude__folders=[str(world.root / "code/clients")])
    assert world.run()["calls"] == 0


def test_a_folder_whose_name_is_redacted_is_kept_out(world):
    world.session("Acme").exchange("a private matter")
    world.configure(exclude__folders=[str(world.root / "code/Acme")], secrets__patterns=["Acme"])
    assert world.run()["calls"] == 0
    assert b"a private matter" not in world.everything_written()
