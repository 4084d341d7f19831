import pytest

from tests.support.people import bare_remote, person, share
from tests.support.stories import BUG, BUG_ANSWER


@pytest.fixture
def remote(bare_world):
    return bare_remote(bare_world, "crew.git")


@pytest.fixture
def founder(remote):
    machine = person(remote, "Founder")
    machine.learn(BUG, said=BUG_ANSWER)
    return machine


@pytest.fixture
def joiner(remote, founder):
    share(founder, remote)
    machine = person(remote, "Joiner")
    machine.cli("join", remote)
    return machine
