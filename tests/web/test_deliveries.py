"""The overview's panel on what agents were given."""

from metadocs.recall.deliveries import note_delivery
from tests.support.recalling import put


def test_the_panel_counts_deliveries_and_a_title_stays_text(world, visitor):
    assert "Nothing yet." in visitor.open().words
    bug = put(world.repo, "shop", "Lantern <b>smokes</b>", kind="bug")
    put(world.repo, "shop", "One database", kind="decision")
    for _ in range(2):
        note_delivery(world.state, "error", "s", "shop-id", 3_000, [bug])
    note_delivery(world.state, "recall", None, "shop-id", 0, [])

    words = visitor.open().words
    for told in ("On a known error 2 2 1,500", "1 of 1 search found nothing", "1 of 2 entries"):
        assert told in words
    assert "Lantern <b>smokes</b> met 2 times" in words


def test_a_damaged_record_is_named_and_hides_nothing_else(world, visitor):
    (world.state / "deliveries.db").write_bytes(b"not a database" * 100)
    words = visitor.open().words
    assert "If it is damaged, delete it" in words
    assert "Where the files are" in words
