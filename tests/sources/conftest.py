import pytest


@pytest.fixture
def home(bare_world):
    return bare_world.home


@pytest.fixture
def shop(bare_world):
    return str(bare_world.checkout())
