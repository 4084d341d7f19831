from hypothesis import given
from hypothesis import strategies as st

from metadocs.distill.batches import MAX_SESSIONS, halves, plan
from metadocs.index.backlog import Batch, Piece

TEXT = "A sentence of some words. " * 1000


def pieces_of(sessions):
    return [
        Piece(
            100 * key + place, 0, size, ("user", "assistant")[place % 2], key, key, place, "p", None
        )
        for key, sizes in enumerate(sessions)
        for place, size in enumerate(sizes)
    ]


def characters(pieces):
    return [(piece.turn, place) for piece in pieces for place in range(piece.start, piece.stop)]


SESSIONS = st.lists(st.lists(st.integers(1, 9000), min_size=1, max_size=4), min_size=1, max_size=4)


@given(SESSIONS)
def test_every_character_is_sent_once_in_order_and_within_the_limit(sessions):
    pending = pieces_of(sessions)
    [batches] = plan(reversed(pending), 2000, lambda _: TEXT)
    assert characters(piece for batch in batches for piece in batch.pieces) == characters(pending)
    assert all(sum(piece.chars for piece in batch.pieces) <= 2000 for batch in batches)


@given(SESSIONS)
def test_halving_keeps_everything_and_comes_to_an_end(sessions):
    pending = pieces_of(sessions)
    todo, leaves = [Batch(tuple(pending))], []
    while todo:
        parts = halves(todo[0], lambda _: TEXT)
        leaves += [] if parts else todo[0].pieces
        todo[:1] = parts
    assert characters(leaves) == characters(pending)


def test_short_sessions_share_calls_and_are_halved_by_session():
    [batches] = plan(pieces_of([[50, 50]] * 30), 40_000, lambda _: TEXT)
    assert [len(batch.sessions) for batch in batches] == [MAX_SESSIONS, MAX_SESSIONS, 6]
    assert [half.sessions for half in halves(batches[2], str)] == [[24, 25, 26], [27, 28, 29]]


def test_a_long_turn_is_cut_between_sentences():
    [batches] = plan(pieces_of([[9000]]), 2000, lambda _: TEXT)
    assert all(TEXT[: batch.pieces[0].stop].endswith(". ") for batch in batches[:-1])
