import json
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pytest

from metadocs import hooks
from metadocs.base.files import try_lock
from metadocs.base.paths import Paths
from metadocs.hooks import hosts
from metadocs.hooks.activity import activity_of
from metadocs.hooks.given import Given, Reservation
from metadocs.recall import Recall
from metadocs.recall.wrapper import wrapped_ids
from tests.hooks import moments
from tests.hooks.moments import ERROR, FILE, FIX, PATCH, PIPED, RULE, TRAP, Session
from tests.support.mcp_client import in_process
from tests.support.recalling import put, wait_for_catch_up
from tests.support.world import wait_until

MAKE = {"command": "make"}


@pytest.fixture
def shop(world):
    folder = moments.shop(world)
    yield folder
    # A hook hides its failures from the agent.
    log = world.state / "logs/metadocs.log"
    assert not log.exists() or "hook failed" not in log.read_text()


@pytest.fixture
def session(shop):
    return Session(shop)


@pytest.fixture
def finds(monkeypatch):
    """Makes every question find these entries, so that restraint alone decides."""

    def only(*ids):
        def found(recall, *_):
            return [recall.get(one, for_owner=True) for one in ids]

        for name in ("for_task", "for_output", "for_file"):
            monkeypatch.setattr(Recall, name, found)

    return only


@pytest.mark.parametrize(
    ("agent", "sent", "shape"),
    [
        (
            "claude",
            {"tool_name": "Bash", "tool_input": MAKE, "tool_response": {"stdout": ERROR}},
            '"hookEventName": "PostToolUse", "additionalContext"',
        ),
        (
            "claude",
            {"tool_name": "Bash", "tool_input": MAKE, "error": f"Exit code 2\n{ERROR}"},
            '"hookEventName": "PostToolUseFailure", "additionalContext"',
        ),
        (
            "codex",
            {"tool_name": "Bash", "tool_input": MAKE, "tool_response": f'{{"a": "{ERROR}"}}'},
            '"hookEventName": "PostToolUse", "additionalContext"',
        ),
        (
            "copilot",
            {"toolName": "bash", "toolArgs": "{}", "toolResult": {"textResultForLlm": ERROR}},
            '{"additionalContext"',
        ),
        (
            "cursor",
            {"tool_name": "Shell", "tool_output": json.dumps({"exitCode": 0, "stdout": ERROR})},
            '{"additional_context"',
        ),
        ("cursor", {"tool_name": "Shell", "error_message": ERROR}, '{"additional_context"'),
        (
            "gemini",
            {"tool_name": "run_shell_command", "tool_response": {"error": {"message": ERROR}}},
            '"hookEventName": "AfterTool", "additionalContext"',
        ),
        ("opencode", {"tool_name": "bash", "tool_response": ERROR}, "<metadocs-brief about="),
    ],
)
def test_an_error_in_any_agents_output_brings_its_bug(shop, agent, sent, shape):
    printed = Session(shop, agent).printed("after-tool", **sent)
    assert FIX in printed
    assert shape in printed


@pytest.mark.parametrize(
    ("command", "files", "is_met"),
    [
        (PIPED, [], True),
        (f"echo '{ERROR}' | tail -1", [], True),
        ("tail -20 build.log", [], True),
        ("git push", [], True),
        (f"sed -n '1,80p' {FILE}", [FILE], False),
        (f'cd export && nl -ba "rows.py" | head; echo ---; cat ../{FILE}', [FILE], False),
        (f"cat > {FILE} <<'EOF'\ncat check.sh\nEOF\nmake", [FILE], True),
        (f"apply_patch <<'EOF'\n{PATCH}EOF", [FILE], True),
        (f"rg -n obtain {FILE}", [], False),
        ("git diff main", [], False),
        (f"python {FILE}", [], True),
        ("cat missing.py export 'unclosed \0", [], False),
        ("metadocs search lock | head", [], False),
        ("X=1 timeout 5 /opt/venv/bin/python3 -m metadocs show abc", [], False),
        ("pytest metadocs", [], True),
        ("make -C ~/memory/shop", [], False),
        ("cat ~/memory/README.md", [], False),
    ],
)
def test_what_a_command_opened_and_whether_it_met_its_output(world, command, files, is_met):
    folder = world.checkout()
    (folder / "export").mkdir()
    for name in (FILE, "check.sh"):
        (folder / name).touch()
    call = hosts.HookCall("after-tool", "codex", "s", str(folder), "", "Bash", "", False, command)
    found = activity_of(call._replace(output=ERROR), [str(world.repo)])
    assert ([one.path for one in found.files], ERROR in found.output) == (files, is_met)


def test_a_file_brings_its_entries_however_it_is_first_opened(world, shop):
    assert TRAP in Session(shop, session="read").reads(shop / FILE)
    assert TRAP in Session(shop / "export", session="shell").runs("cat rows.py")
    assert TRAP in Session(world.home, session="from outside").reads(shop / FILE)
    patch = {"tool_name": "apply_patch", "tool_input": {"command": PATCH}}
    assert TRAP in Session(shop, "codex").hook("after-tool", **patch)
    world.git("worktree", "add", "-q", shop / "linked", at=shop)
    assert TRAP in Session(shop, session="linked").reads(shop / "linked" / FILE)
    other = world.checkout("blog")
    assert Session(shop, session="other").reads(other / FILE) == ""


def test_only_the_first_opening_of_a_file_is_answered(world, shop, session):
    assert session.reads(shop / FILE)
    moments.add_trap(world, "Rows are cached", FILE, "keeps its rows for an hour")
    assert session.reads(shop / FILE) == ""


LONG = "export/ledger.py"
OTHER_WORK = "Translate the welcome banner into Danish and Finnish"
ROUNDING = "Fix how foreign currency refunds are rounded"


@pytest.fixture
def part(world, shop):
    """The id of an entry about one function of a long file."""
    (shop / LONG).write_text("def round_refund(): ...\n" + "rows = 1\n" * 3_000)
    text = f"`round_refund` in `{LONG}` truncates."
    return put(world.repo, "shop", "Refunds in a foreign currency are rounded down", text)


def at_work(shop, prompt=OTHER_WORK, name="s1"):
    session = Session(shop, session=name)
    session.hook("prompt", prompt=prompt)
    return session


def test_an_entry_about_a_part_of_a_long_file_waits_until_that_is_touched(shop, part):
    edit = {"file_path": LONG, "old_string": "def round_refund():", "new_string": "def f():"}
    patch = f"*** Begin Patch\n*** Update File: {LONG}\n@@ def round_refund():\n*** End Patch"
    touches = [
        {"tool_name": "Edit", "tool_input": edit},
        {"tool_name": "Edit", **edit},
        {"tool_name": "apply_patch", "tool_input": {"command": patch}},
        {"tool_name": "Bash", "command": f"head -1 {LONG}", "stdout": "def round_refund(): ..."},
    ]
    for number, touch in enumerate(touches):
        session = at_work(shop, name=f"s{number}")
        assert session.reads(shop / LONG) == ""
        assert session.runs(f"cat {LONG}", (shop / LONG).read_text()) == ""
        assert wrapped_ids(session.hook("after-tool", **touch)) == [part], touch


def test_it_also_comes_once_the_session_is_about_it(world, shop, part):
    world.configure(hooks__prompt=False)
    session = at_work(shop)
    assert session.reads(shop / LONG, agent_id="a1") == ""
    assert session.hook("prompt", prompt=ROUNDING) == ""
    session.hook("compact")
    assert wrapped_ids(session.reads(shop / LONG)) == [part]
    assert wrapped_ids(session.reads(shop / LONG, agent_id="a1")) == [part]
    assert not any(b"refund" in one.read_bytes() for one in world.state.glob("hooks/*"))


def test_it_comes_at_once_if_the_file_is_short_or_no_prompt_has_told_the_subject(shop, part):
    assert wrapped_ids(at_work(shop, "go on").reads(shop / LONG)) == [part]
    (shop / LONG).write_text("def round_refund(): ...\n")
    assert wrapped_ids(at_work(shop, name="s2").reads(shop / LONG)) == [part]


def test_an_entry_about_all_of_a_long_file_comes_at_once(world, shop, part):
    titled = put(world.repo, "shop", "ledger.py is frozen", "Even `round_refund`.")
    whole = put(world.repo, "shop", "Generated", f"`make_ledger` writes `{LONG}`.")
    put(world.repo, "shop", "Dates are in UTC", "Everywhere.", files=LONG)
    assert wrapped_ids(at_work(shop).reads(shop / LONG)) == [titled, whole]


def test_what_the_work_points_to_is_not_crowded_out(world, shop, part):
    for number in range(4):
        put(world.repo, "shop", f"ledger.py has quirk {number}", "Mind it.")
    said = at_work(shop).runs(f"head -1 {LONG}", "def round_refund(): ...")
    assert wrapped_ids(said)[0] == part


def test_nothing_is_said_of_the_memorys_own_text(world, shop, session):
    given = Session(shop, session="earlier").runs(PIPED, ERROR)
    assert session.runs("make notes", given) == ""
    assert session.hook("prompt", prompt=given) == ""
    assert session.reads(world.repo / "shop/bugs.md", tool_response=ERROR) == ""
    assert session.hook("after-tool", tool_name="mcp__metadocs__read", tool_response=ERROR) == ""
    assert FIX in session.runs(PIPED, ERROR)


def test_an_entry_comes_once_in_each_context_and_again_after_a_compaction(shop, session):
    assert FIX in session.hook("prompt", prompt=ERROR)
    assert session.runs(PIPED, ERROR) == ""
    assert FIX in session.runs(PIPED, ERROR, agent_id="a1")
    assert session.runs(PIPED, ERROR, agent_id="a1") == ""
    session.hook("session-end")
    session.hook("session-start", source="resume")
    session.hook("compact", agent_id="a1")
    assert session.runs(PIPED, ERROR) == ""
    assert FIX in session.runs(PIPED, ERROR, agent_id="a1")
    session.hook("compact")
    assert FIX in session.runs(PIPED, ERROR)


def test_what_the_brief_gave_whole_is_not_given_again(shop, session, finds):
    finds(*wrapped_ids(session.hook("session-start")))
    assert RULE in Session(shop, session="no brief").runs(PIPED, ERROR)
    assert session.runs(PIPED, ERROR) == ""


@pytest.mark.slow
def test_the_command_answers_after_a_tool_once_though_the_cache_is_busy(world, shop):
    sent = {"session_id": "s1", "cwd": str(shop), "tool_name": "Bash", "tool_response": ERROR}
    put(world.repo, "shop", "A change", "The cache has to follow it.")
    with try_lock(world.state / "search.lock", 0):
        assert FIX in world.patient_hook("after-tool", sent).stdout
    assert world.patient_hook("after-tool", sent).stdout == ""
    wait_for_catch_up(world)


def test_a_subagent_gets_the_rules_once(session):
    printed = session.printed("subagent-start", agent_id="a1")
    assert RULE in printed
    assert '"hookEventName": "SubagentStart"' in printed
    assert session.hook("subagent-start", agent_id="a1") == ""
    assert RULE in session.hook("subagent-start", agent_id="a2")


def test_three_at_most_no_draft_nothing_expired_and_all_in_an_agents_limit(world, session, finds):
    draft = put(world.repo, "shop", "Unchecked", "Something.", draft="true")
    expired = put(world.repo, "shop", "Old", "Something.", expires="2020-01-01")
    long = [put(world.repo, "shop", f"长{n}", "提交之前先运行测试。" * 600) for n in range(5)]
    finds(draft, expired, *long)
    said = session.runs(PIPED, ERROR)
    assert wrapped_ids(said) == long[:3]
    assert len(said.encode()) < 9_500
    assert session.runs(PIPED, ERROR) == ""


def test_a_stale_entry_comes_with_its_mark(world, shop, session, finds):
    finds(moments.add_trap(world, "Rows are cached", FILE, "keeps rows", date=str(date.today())))
    assert "stale" not in Session(shop, session="before").runs(PIPED, ERROR)
    world.git("rm", "-q", FILE, at=shop)
    world.git("commit", "-qm", "Drop the export", at=shop)
    world.cli("verify", cwd=shop, code=None)
    assert 'freshness="stale' in session.runs(PIPED, ERROR)


def test_files_stop_before_the_budget_does_so_an_error_is_still_answered(
    world, shop, session, finds
):
    world.configure(hooks__session_tokens=1_000)
    ids = [put(world.repo, "shop", f"Note {number}", "Words. " * 30) for number in range(12)]
    of_files, of_errors = [], []
    for number, one in enumerate(ids[:6]):
        finds(one)
        of_files.append(session.reads(shop / f"{number}.py"))
    for one in ids[6:]:
        finds(one)
        of_errors.append(session.runs(PIPED, ERROR))
    assert all([of_files[0], of_errors[0]])
    assert (of_files[-1], of_errors[-1]) == ("", "")
    assert len("".join(of_files + of_errors).encode()) <= 3_000


@pytest.mark.parametrize("off", ["brief", "prompt", "error", "file", "subagent"])
def test_each_moment_has_its_switch(world, shop, off):
    world.configure(**{f"hooks__{off}": False})
    said = {
        "brief": Session(shop, session="1").hook("session-start"),
        "prompt": Session(shop, session="2").hook("prompt", prompt=ERROR),
        "error": Session(shop, session="3").runs(PIPED, ERROR),
        "file": Session(shop, session="4").reads(shop / FILE),
        "subagent": Session(shop, session="5").hook("subagent-start", agent_id="a1"),
    }
    assert [moment for moment, text in said.items() if not text] == [off]


def test_what_a_pause_or_a_late_answer_kept_back_comes_later(world, shop, session):
    assert session.runs(PIPED, ERROR, deadline=0) + session.reads(shop / FILE, deadline=0) == ""
    world.cli("pause")
    assert session.runs(PIPED, ERROR) + session.reads(shop / FILE) == ""
    assert session.hook("subagent-start", agent_id="a1") == ""
    world.cli("resume")
    assert FIX in session.runs(PIPED, ERROR)
    assert TRAP in session.reads(shop / FILE)


def test_of_hooks_in_parallel_one_wins_each_entry_and_the_budget_holds(world):
    call = hosts.call_from("after-tool", "claude", {"session_id": "s1"})
    # All have read the record before any writes to it.
    records = [Given(Paths.locate(), call) for _ in range(8)]
    together = threading.Barrier(len(records))

    def claim(number):
        together.wait()
        return records[number].claim(
            [Reservation("same", 10, 45), Reservation(f"own {number}", 10, 45)]
        )

    with ThreadPoolExecutor(len(records)) as pool:
        won = [key for keys in pool.map(claim, range(len(records))) for key in keys]
    assert (won.count("same"), len(won)) == (1, 4)


def test_a_damaged_record_is_survived_and_holds_no_text(world, shop, session):
    session.reads(shop / FILE)
    [record] = world.state.glob("hooks/*.given")
    assert b"rows" not in record.read_bytes()
    record.write_bytes(b"\xff\0 cut sho")
    assert FIX in session.runs(PIPED, ERROR)
    assert session.runs(PIPED, ERROR) == ""


def test_the_server_answers_the_hook_with_a_tool_that_it_does_not_list(shop, monkeypatch):
    monkeypatch.setattr(hooks, "TOOL_SECONDS", 60)
    sent = {"session_id": "s1", "cwd": str(shop), "tool_name": "Bash"}
    by_claude = sent | {"agent": "claude", "agent_id": "", "command": PIPED, "stdout": ERROR}
    by_codex = sent | {"agent": "codex", "tool_input": MAKE, "tool_response": ERROR}
    with in_process() as agent:
        assert "hook" not in agent.tools()
        assert FIX in json.loads(agent.call("hook", **by_claude))["hookSpecificOutput"].popitem()[1]
        assert Session(shop).runs(PIPED, ERROR) == ""
        told = [agent.call("hook", {"threadId": one}, **by_codex) for one in ("s1", "s1", "a1")]
        assert [FIX in one for one in told] == [True, False, True]
        assert agent.call("hook", agent=[], cwd=1, tool_input=[2], tool_response=3) == ""


@pytest.mark.slow
def test_the_server_answers_once_though_the_cache_is_busy(world, shop):
    sent = {"session_id": "s1", "cwd": str(shop), "tool_name": "Bash", "stdout": ERROR}
    put(world.repo, "shop", "A change", "The cache has to follow it.")
    with in_process() as agent:
        with try_lock(world.state / "search.lock", 0):
            wait_until(lambda: FIX in agent.call("hook", **sent))
        assert agent.call("hook", **sent) == ""
