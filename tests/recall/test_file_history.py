"""`search --file`, with the path as a person types it."""

import json

from tests.support.recalling import put, register


def test_a_path_is_understood_from_any_folder(world):
    shop = world.checkout(remote="https://example.com/acme/shop")
    register(world.repo, "shop", "remote:example.com/acme/shop")
    key = put(world.repo, "shop", "Rows stream", "`export/rows.py` yields its rows.")
    gone = put(world.repo, "shop", "Old writer", "`export/gone.py` wrote them.")
    for folder in ("export", "docs"):
        (shop / folder).mkdir()
    (shop / "export/rows.py").touch()
    (world.home / "link").symlink_to(shop)

    def ids(path, cwd, *options):
        done = world.cli("search", "--file", path, "--json", *options, cwd=cwd)
        return [one["id"] for one in json.loads(done.stdout)]

    for path, cwd in [
        ("./export/rows.py", shop),
        ("rows.py", shop / "export"),
        ("../export/rows.py", shop / "docs"),
        ("export/rows.py", shop / "docs"),
        (shop / "export/rows.py", world.home),
        ("~/link/export/rows.py", world.home),
    ]:
        assert ids(path, cwd) == [key], path
    assert ids("gone.py", shop / "export") == [gone]
    assert ids("export/rows.py", shop, "--kind", "bug") == ids("other.py", shop) == []
    assert "in no git checkout" in world.cli("search", "--file", "rows.py", code=1).stderr
    assert "is a folder" in world.cli("search", "--file", "export", cwd=shop, code=1).stderr
    world.cli("pause")
    assert ids("export/rows.py", shop) == []
