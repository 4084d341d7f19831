import pytest


@pytest.fixture
def crontab(world):
    return world.fake_crontab(None)
