from tests.teams.conftest import founder, joiner, remote  # noqa: F401
