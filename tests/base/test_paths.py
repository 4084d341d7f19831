import sys

import pytest
from platformdirs.macos import MacOS
from platformdirs.unix import Unix

from metadocs.base.paths import Paths


@pytest.mark.parametrize(("platform", "library"), [("linux", Unix), ("darwin", MacOS)])
def test_the_usual_folders_are_the_platforms_own(monkeypatch, platform, library):
    monkeypatch.delenv("METADOCS_HOME")
    monkeypatch.setattr(sys, "platform", platform)
    theirs = library("metadocs", appauthor=False)
    assert Paths.locate() == Paths(
        theirs.user_config_path, theirs.user_data_path, theirs.user_log_path
    )


@pytest.mark.skipif(sys.platform != "linux", reason="XDG is Linux's")
def test_a_variable_moves_them(monkeypatch, tmp_path):
    monkeypatch.delenv("METADOCS_HOME")
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    assert Paths.locate().data_dir == tmp_path / "metadocs"
