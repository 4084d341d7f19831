import sys

import pytest

from metadocs.base.paths import Paths


@pytest.mark.skipif(sys.platform != "linux", reason="These are Linux's")
def test_the_usual_folders_are_the_platforms_own(monkeypatch, bare_world):
    monkeypatch.delenv("METADOCS_HOME")
    folders = (".config/metadocs", ".local/share/metadocs", ".local/state/metadocs/log")
    assert Paths.locate() == Paths(*(bare_world.home / one for one in folders))


@pytest.mark.skipif(sys.platform != "linux", reason="XDG is Linux's")
def test_a_variable_moves_them(monkeypatch, tmp_path):
    monkeypatch.delenv("METADOCS_HOME")
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    assert Paths.locate().data_dir == tmp_path / "metadocs"
