import pytest


@pytest.fixture
def crontab(world):
    """The person's own crontab must never be touched, so this one is a file."""
    file = world.root / "crontab"
    listing = f'cat "{file}" 2>/dev/null || {{ echo "no crontab for you" >&2; exit 1; }}'
    world.program("crontab", f'if [ "$1" = -l ]; then {listing}; else cat > "{file}"; fi')
    return file
