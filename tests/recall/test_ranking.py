"""How words and meaning are joined."""

from metadocs.recall.search.keywords import Match, Matches
from metadocs.recall.search.ranking import Candidate, fused, in_order


def test_meaning_may_lead_but_leaves_the_two_best_by_words_in_the_first_three():
    by_key = {key: Match(score, 2, 3) for key, score in {1: 1.5, 2: 1.2, 3: 1.1}.items()}
    scores = fused(Matches(by_key, [], 10), {1: 0.1, 2: 0.1, 3: 0.1, 4: 0.7, 5: 0.6, 6: 0.5})
    found = [Candidate(score, key, "", False, False, "") for key, score in scores.items()]
    order = [one.key for one in in_order(found, (), ())]
    assert (order[0], {*order[1:3]}, order[3:5]) == (4, {1, 2}, [5, 6])


def test_a_word_shared_by_chance_keeps_no_place():
    by_words = Matches({1: Match(0.5, 1, 1), 2: Match(0.4, 1, 1)}, [], 2.5)
    scores = fused(by_words, {1: 0.1, 2: 0.1, 4: 0.7, 5: 0.6, 6: 0.5})
    assert sorted(scores, key=scores.get, reverse=True) == [4, 5, 6, 1, 2]
