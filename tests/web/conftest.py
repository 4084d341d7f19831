import pytest

from tests.support.page import visiting


@pytest.fixture
def visitor(world):
    with visiting(world) as one:
        yield one
