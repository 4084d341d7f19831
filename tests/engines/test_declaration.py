"""An engine is one module and one row."""

import sys
from types import SimpleNamespace

import pytest

from metadocs.config import SETTINGS, Config
from metadocs.config.engines import ENGINES, OPTION_FOR, EngineKind
from metadocs.engines import Engine, engine_for
from metadocs.engines.command import CommandEngine
from metadocs.index.backlog import track_of


@pytest.mark.parametrize("name", ENGINES)
def test_each_row_names_a_class_and_settings_that_exist(name):
    kind = ENGINES[name]
    assert Engine in type(engine_for(Config(engine=name))).__mro__
    assert set(kind.settings) <= set(SETTINGS)
    assert not kind.needs or kind.needs in set(kind.settings) & set(OPTION_FOR)


def test_the_stored_tracks_stay():
    assert {name: track_of(name) for name in ("claude", "command", "extractive")} == {
        "claude": "model",
        "command": "model",
        "extractive": "extractive",
    }


def test_a_new_row_and_module_make_an_engine(monkeypatch):
    monkeypatch.setitem(ENGINES, "other", EngineKind("Other", "another one"))
    monkeypatch.setitem(sys.modules, "metadocs.engines.other", SimpleNamespace(Other=CommandEngine))
    assert isinstance(engine_for(Config(engine="other")), CommandEngine)
    assert track_of("other") == "model"
