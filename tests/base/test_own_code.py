import shutil

import pytest

from metadocs.base import own_code


@pytest.mark.parametrize(
    "module", ["base/language", "base/substrings", "entries/injection", "scanner/tokens"]
)
def test_verdicts_do_not_outlast_a_change_to_code_that_they_rest_on(module, tmp_path, monkeypatch):
    package = shutil.copytree(own_code._PACKAGE, tmp_path / "metadocs")
    monkeypatch.setattr(own_code, "_PACKAGE", str(package))
    before = own_code._hash_of_checks()
    with open(package / f"{module}.py", "a") as source:
        source.write("CHANGED = True\n")
    assert own_code._hash_of_checks() != before
