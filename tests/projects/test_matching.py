import pytest

from metadocs.entries.project import Project, best_match, counterpart, id_by_name

SHOP, ROOT, PLACE = "remote:example.com/acme/shop", "root:1", "path:/code/shop"
FORK = "remote:example.com/me/shop"


@pytest.mark.parametrize(
    ("seen", "known", "is_same"),
    [
        pytest.param([SHOP], [SHOP, ROOT], True, id="one remote"),
        pytest.param([FORK, SHOP], [SHOP], True, id="a former remote"),
        pytest.param([FORK, ROOT], [SHOP, ROOT], False, id="one template"),
        pytest.param([FORK, ROOT, PLACE], [SHOP, ROOT, PLACE], True, id="renamed remote"),
        pytest.param([FORK, "upstream:example.com/acme/shop", ROOT], [SHOP, ROOT], True, id="fork"),
        pytest.param(["remote:work/acme/shop", ROOT], [SHOP, ROOT], True, id="host alias"),
        pytest.param(["remote:work/acme/_git/shop", ROOT], [SHOP, ROOT], True, id="azure"),
        pytest.param([ROOT], [SHOP, ROOT], True, id="no remote"),
        pytest.param([ROOT, PLACE], [PLACE], True, id="folder became a checkout"),
        pytest.param(["root:2", PLACE], [ROOT, PLACE], False, id="folder reused"),
        pytest.param([], [], False, id="nothing known"),
    ],
)
def test_checkouts_and_records_are_matched_alike(seen, known, is_same):
    assert (best_match(seen, {"b": known}) == "b") == is_same
    one, other = Project("a", "shop", tuple(seen)), Project("b", "shop", tuple(known))
    assert (counterpart(one, [other]) == other) == (counterpart(other, [one]) == one) == is_same


def test_an_id_beats_a_remote_which_beats_a_first_commit_and_then_a_name():
    mine = Project("a", "shop", (SHOP, ROOT))
    others = [
        Project("a", "renamed"),
        Project("b", "remote", (SHOP,)),
        Project("c", "root", (ROOT,)),
        Project(id_by_name("shop"), "shop"),
    ]
    assert [counterpart(mine, others[start:]) for start in range(5)] == [*others, None]
