import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from metadocs.base import substrings

WANTED = ["a", "aba", "ba", "é密", "b密b"]


@given(st.text(st.sampled_from("abé密🙂\ud800"), max_size=30))
def test_it_finds_what_a_plain_search_does_across_the_edges_of_its_pieces(text):
    starts = [found.start() for found in re.finditer(f"(?={'|'.join(WANTED)})", text)]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(substrings, "_PIECE_CHARS", 4)
        assert list(substrings.Substrings(WANTED).starts_in(text)) == starts
        assert substrings.Substrings(WANTED).found_in(text) == {w for w in WANTED if w in text}
