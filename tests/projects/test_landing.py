from dataclasses import replace

import pytest

from metadocs.base import processes
from metadocs.base.errors import Failure
from metadocs.entries.basis import Basis
from tests.support.branching import DAY, PYTHON, TYPESCRIPT, Code


@pytest.fixture
def code(bare_world, request):
    return Code(bare_world, bare_world.root / "shop", getattr(request, "param", PYTHON)).start()


def verdicts(code, basis):
    """With the commits' ids, without any, and with one that this clone never had."""
    return {code.verdict(replace(basis, commits=ids)) for ids in (basis.commits, (), ("abc1234",))}


@pytest.mark.parametrize("code", [PYTHON, TYPESCRIPT], ids=["py", "ts"], indirect=True)
@pytest.mark.parametrize("how", ["merge", "fast-forward", "rebase", "cherry-pick", "squash"])
def test_work_lands_and_stays_landed(code, how):
    basis = code.work()
    assert verdicts(code, basis) == {"unmerged"}
    code.land(how)
    assert verdicts(code, basis) == {"landed"}
    code.git("branch", "-D", "spike")
    code.commit({code.file: "all = 'different'\n"})
    assert verdicts(code, basis) == {"landed"}


def test_another_change_to_the_same_lines_is_not_the_work(code):
    basis = code.work()
    code.commit({code.file: code.before.replace("post", "fax")})
    assert verdicts(code, basis) == {"unmerged"}
    code.git("branch", "-D", "spike")
    assert verdicts(code, basis) == {"unmerged"}


def test_a_squash_lands_what_the_branch_reworked_but_not_what_it_did_later(code):
    first = code.work()
    code.git("switch", "-q", "spike")
    code.commit({code.file: "def send(receipt):\n    return raven(receipt)\n"})
    code.git("switch", "-q", "main")
    code.land()
    code.git("switch", "-q", "spike")
    later = replace(first, commits=(code.commit({code.file: "def send(receipt):\n    pass\n"}),))
    assert (code.verdict(first), code.verdict(later)) == ("landed", "unmerged")


def test_an_amended_commit_lands_with_its_branch(code):
    basis = code.work()
    code.git("switch", "-q", "spike")
    code.write({code.file: "send = raven\n"})
    code.git("commit", "-qa", "--amend", "-m", "Use a raven")
    code.git("switch", "-q", "main")
    assert code.verdict(basis) == "unmerged"
    code.land("merge")
    assert code.verdict(basis) == "landed"


def test_uncommitted_work_is_unmerged_on_a_side_branch_and_landed_on_the_default(code):
    code.git("switch", "-qc", "spike")
    code.write({code.file: code.after})
    basis = Basis((code.file,), "spike")
    assert (code.verdict(basis), code.verdict(replace(basis, branch="main"))) == (
        "unmerged",
        "landed",
    )
    code.git("checkout", "-q", ".")
    assert code.verdict(basis) == "unmerged"
    code.day = "2026-11-09"
    code.commit({code.file: code.after})
    code.git("switch", "-q", "main")
    assert code.verdict(basis) == "unmerged"
    code.land()
    assert code.verdict(basis) == "landed"


@pytest.mark.parametrize("lands", [True, False])
def test_a_trace_outlives_the_commits(code, lands):
    basis = code.work()
    trace = code.landing().examine(basis, DAY).trace
    if lands:
        code.land()
    code.git("branch", "-D", "spike")
    code.collect_garbage()
    assert code.landing().examine(basis, DAY, trace).landed == ("landed" if lands else "unmerged")


def test_the_remotes_default_branch_counts_whatever_it_is_called(code):
    code.git("switch", "-qc", "develop")
    clone = code.clone("clone")
    basis = clone.work()
    code.commit({code.file: code.after}, "Squashed on the server")
    assert clone.verdict(basis) == "unmerged"
    clone.git("fetch", "-q")
    assert clone.verdict(basis) == "landed"
    assert clone.landing().default_tips()[0] == code.git("rev-parse", "HEAD")


def test_a_branch_that_was_only_fetched_has_landed_by_fast_forward(code):
    basis = code.work()
    assert verdicts(code.clone("before"), basis) == {"unmerged"}
    code.land("fast-forward")
    assert verdicts(code.clone("after"), basis) == {"landed"}


def test_without_the_branch_the_edited_files_are_the_evidence(code):
    code.commit({".gitignore": ".env\n"})

    def verdict(*files):
        return code.verdict(Basis(files, "elsewhere", ("abc1234",)))

    assert verdict("pigeon.py", code.file) == "unmerged"
    assert verdict("PLAN.md", code.file) == "unknown"
    assert verdict(code.file) == verdict(".env") == verdict() == "unknown"
    code.day = "2026-11-09"
    code.commit({"pigeon.py": "fly = True\n"})
    assert verdict("pigeon.py", code.file) == "landed"
    assert code.verdict(Basis((code.file,), "elsewhere"), "2026-11-06") == "unmerged"


def test_what_git_cannot_judge_is_unknown(code):
    basis = code.work({"pigeon.py": "fly = True\n"})
    code.commit({"NEWS": "More\n"})
    assert code.clone("shallow", "--depth=1").verdict(basis) == "unknown"
    assert code.verdict(replace(basis, branch="")) == "unknown"
    code.git("branch", "-m", "main", "mine")
    assert code.verdict(basis) == "unknown"


def test_a_failure_of_git_is_told_and_not_remembered(code):
    basis, landing = code.work(), code.landing()
    away = (code.folder / ".git/objects").rename(code.folder / "away")
    with pytest.raises(Failure):
        landing.of(basis, DAY)
    away.rename(code.folder / ".git/objects")
    assert landing.of(basis, DAY) == "unmerged"


def test_many_entries_of_one_branch_start_no_more_processes_than_two(code, monkeypatch):
    basis, landing = code.work(), code.landing()
    landing.of(basis, DAY)
    landing.of(replace(basis, commits=()), DAY)
    monkeypatch.setattr(processes, "run", None)
    for number in range(500):
        one = Basis((code.file, f"{number}.py"), "spike", basis.commits[: number % 2])
        assert landing.of(one, DAY) == "unmerged"
