"""What counts as a failure, a pass and a commit, whichever agent ran the command."""

import random

import pytest

from metadocs.sources.work import WorkRecorder

# The lines that are to be kept open with a plus.
FAILURES = {
    "python app.py": """
Traceback (most recent call last):
  File "app.py", line 3, in <module>
    raise KeyError(SOURCE)
+KeyError: 'price'""",
    "pytest": """
    def test_total():
        expected: int = SOURCE
>       assert total(SOURCE) == 8
+E       assert 7 == 8
tests/test_cart.py:4: in test_total
+FAILED tests/test_cart.py::test_total - assert 7 == 8
=== 1 failed, 3 passed in 0.1s ===""",
    "mypy .": """
+cart.py:3: error: Name "total" is not defined  [name-defined]
cart.py:3: note: See the docs
Found 1 error in 1 file""",
    "ruff check": """
+F401 [*] `os` imported but unused
1 | import os, SOURCE
Found 1 error.""",
    "npx jest": """
+  ● cart \u203a adds up
+    Expected: 8
+    Received: 7
    > 4 |   expect(SOURCE).toBe(8);
Tests:       1 failed, 2 passed, 3 total""",
    "turbo build": "\nweb:build: > tsc\n+a.ts(1,2): error TS2304: Cannot find name 'x'.",
    "npx eslint .": "\n+  3:7  error  'x' is never used  no-unused-vars\n✖ 1 problem (1 error)",
    "node a.js": "\n  SOURCE.map(f);\n  ^\n+TypeError: Cannot read properties of undefined",
    "cargo build": "\n+error[E0425]: cannot find value `x`\n2 |     SOURCE\nwarning: unused",
    "make": """
a.c:2:1: warning: unused variable
+a.c:3:5: error: expected ';'
    3 | SOURCE
make: *** [all] Error 1""",
    "go test -v ./...": """
=== RUN   TestGood
    cart_test.go:5: logged by a test that passed
--- PASS: TestGood (0.00s)
=== RUN   TestTotal
+    cart_test.go:9: got 7, want 8
+--- FAIL: TestTotal (0.00s)
FAIL""",
    "java App": '\n+Exception in thread "main" java.lang.IllegalStateException: shut\n\tat App',
    "ruby a.rb": "\n+a.rb:1:in `<main>': undefined method `x' (NoMethodError)",
    "pnpm i": "\n+bash: line 1: pnpm: command not found",
    "git merge next": "\n+CONFLICT (content): Merge conflict in a.py",
}
LOG = "Traceback (most recent call last):\nKeyError: 'price'\n1 failed in 0.1s"


def after(*runs):
    recorder = WorkRecorder()
    for run in runs:
        recorder.ran(*run)
    return recorder.work()


@pytest.mark.parametrize("command", FAILURES)
@pytest.mark.parametrize(("pipe", "code"), [("", 1), (" 2>&1 | tail -40", 0), (" || true", 0)])
def test_a_failure_is_known_by_its_output_and_keeps_no_source(command, pipe, code):
    marked = FAILURES[command]
    [failure] = after((command + pipe, marked.replace("\n+", "\n"), code)).failures
    wanted = [" ".join(line[1:].split()) for line in marked.split("\n") if line[:1] == "+"]
    assert (failure.command, list(failure.errors)) == (command, wanted)


@pytest.mark.parametrize("code", [0, 1])
@pytest.mark.parametrize(
    "command",
    [
        "cat ci.log",
        "cd logs && grep -r Error . | head",
        "git -C ../shop --no-pager diff",
        "git log -3",
        "make; git log --oneline -p",
        "curl -s https://example.invalid | python -m json.tool",
        "gh run view 7 --log-failed",
        "docker compose logs web | tail",
        "ssh web 'tail /var/log/app'",
        "bash -c 'cat ci.log'",
        "make; sed -n 1,9p ci.log",
        "for f in *.log; do cat $f; done",
        "cat > a.txt <<'EOF'\nmake\nEOF",
    ],
)
def test_what_is_only_displayed_is_no_failure(command, code):
    assert after((command, LOG, code)).failures == ()


@pytest.mark.parametrize(
    "run",
    [
        ("./show-last-crash", "KeyError: 'price'", 0),
        ("pytest -s | tail", "KeyError: 'logged'\n=== 3 passed in 0.1s ===", 0),
        ("uv run python -c 'print(open(\"log\").read())' | tail", LOG, 0),
        ("make; echo 'error: none'", "error: none", 0),
        ("./serve", "listening, no clients", 143),
        ("./check", '    raise Invalid("no: SOURCE")', 1),
        ("make | tail", "<private>\nerror: mine\n</private>", 0),
    ],
)
def test_nor_is_an_error_that_is_only_mentioned(run):
    assert after(run).failures == ()


@pytest.mark.parametrize(
    ("line", "command"),
    [
        ("cd api && CI=1 timeout 60 make test > out.txt 2>&1; tail out.txt", "make test"),
        ("(make lint && \\\n make test) # both", "make lint && make test"),
        ("python - <<'EOF'\nBODY; rm x\nEOF", "python - …"),
        ("python - <<EOF\nBODY, never closed", "python - …"),
        ("uv run python -c 'BODY'", "uv run python -c …"),
        ('gh pr create --body "$(cat <<\'EOF\'\nBODY "a\nEOF\n)"', "gh pr create --body …"),
        ("echo BODY | ./load", "./load"),
    ],
)
def test_a_command_is_named_by_its_steps_and_holds_no_body(line, command):
    assert [one.command for one in after((line, "error: no", 1)).failures] == [command]


def test_an_unknown_program_that_stops_is_known_by_its_last_word():
    [failure] = after(("./deploy", "step 1\nthe bucket was not found", 3)).failures
    assert failure.errors == ("the bucket was not found",)


@pytest.mark.parametrize(
    ("later", "passed"),
    [
        ([("make test 2>&1 | tail", "", 0)], True),
        ([("make lint && make test", "done", 0)], True),
        ([("make test | head", "3 passed", 0)], True),
        ([("make test | head -1", "collecting", 0)], False),
        ([("make test", "", 137)], False),
        ([("make lint", "", 0)], False),
        ([("make test", "", 0), ("make test", "error: again", 1)], False),
    ],
)
def test_only_the_same_step_seen_to_its_end_passes(later, passed):
    assert after(("make test", "error: no", 1), *later).failures[0].passed is passed


@pytest.mark.parametrize(
    ("run", "commits"),
    [
        (("git commit -m Sum", "[main (root-commit) 1a2b3c4] Sum", 0), [("1a2b3c4", "Sum")]),
        (("git commit -qam 'Sum it' -m Why", "", 0), [("", "Sum it")]),
        (("git commit -q -F - <<EOF\nSum\n\nWhy\nEOF", "", 0), [("", "Sum")]),
        (('git commit -q -m "$(cat <<\'EOF\'\nIt\'s "x"\nEOF\n)"', "", 0), [("", 'It\'s "x"')]),
        (("git commit -qm Sum && git log --oneline", "1a2b3c4 Sum", 0), [("1a2b3c4", "Sum")]),
        (("git commit -qm Sum && git push", "error: failed to push some refs", 1), [("", "Sum")]),
        (("git cherry-pick abc", "[main 1a2b3c4] Sum", 0), [("1a2b3c4", "Sum")]),
        (("git commit -qm Sum | tail", "nothing to commit, working tree clean", 0), []),
        (("git commit -qm Sum", "ruff.......Failed", 1), []),
        (("git commit --dry-run -m Sum", "", 0), []),
        (("cd $TMP && git commit -m Sum", "[main 1a2b3c4] Sum", 0), []),
        (("echo 'git commit -m Sum'; cat log", "[main 1a2b3c4] Sum", 0), []),
    ],
)
def test_commits(run, commits):
    assert list(after(run).commits) == commits


def test_an_amended_commit_gives_way():
    first = ("git commit -m Sum", "[main 1a2b3c4] Sum", 0)
    work = after(first, ("git commit --amend --no-edit", "[main 5d6e7f8] Sum", 0))
    assert work.commits == (("5d6e7f8", "Sum"),)


def test_the_branch_is_that_of_the_last_change():
    recorder = WorkRecorder("main")
    recorder.ran("git switch -c sums", "Switched to a new branch 'sums'", 0)
    recorder.edited("a.py")
    recorder.ran("git switch main", "Switched to branch 'main'", 0)
    assert (recorder.work().branch, recorder.branch) == ("sums", "main")


def test_no_command_line_trips_it():
    pieces = [
        "git",
        "commit",
        "-m",
        "-C",
        "cd",
        "python",
        "-c",
        "cat",
        "<<A",
        "A",
        "'",
        '"',
        "\\",
        "$(",
        ")",
        "|",
        "&&",
        ";",
        ">",
        "2>&1",
        "#",
        "\x00",
        "0",
    ]
    chance = random.Random(1)
    lines = [
        "".join(one + chance.choice(("", " ", " ", "\n")) for one in chance.choices(pieces, k=9))
        for _ in range(3000)
    ]
    failures = [one for line in lines for one in after((line, "error: no", 1)).failures]
    assert failures
    assert not any("\n" in one.command or "\0" in one.command for one in failures)
