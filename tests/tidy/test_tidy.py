"""From commits and entries to suspects, calls and commits, with only the model faked."""

import json
import subprocess
import sys

import pytest

from tests.support.stories import (
    BUG,
    BUG_FIELDS,
    BUG_PROMPT,
    BUG_TITLE,
    learn,
    made_up_token,
    made_up_words,
    operation,
)

SAID = "Check every weekday"
PROOF = "`test_weekday_export` passes."
MEND = operation("UPDATE e1", SAID, proof=PROOF)


def note(kind, title, text):
    return operation("ADD note", BUG_PROMPT, title=title, type=kind, scope="project", text=text)


def signs(world):
    # Every sign has its words.
    world.cli("tidy", "--dry-run")
    return {one["title"]: one["signs"] for one in world.json("tidy", "--dry-run")["suspects"]}


def test_a_run_mends_a_renamed_name_once_and_keeps_the_receipts(world, renamed):
    world.model.replies(MEND)
    done = world.run()
    assert (done["calls"], done["updated"]) == (1, 1)
    prompt = world.model.prompts[-1]
    assert "`test_monday_export` is gone" in prompt
    assert "added `test_weekday_export`" in prompt
    assert "(as of 2026-11-03)" in prompt
    assert "kept in a file" not in prompt
    [entry] = world.json("list")
    assert PROOF in entry["body"]
    assert entry["receipts"] == renamed["receipts"]
    step = world.json("log", entry["id"])[0]
    assert step["actor"] == "tidy"
    assert SAID in step["reason"]
    assert world.run()["calls"] == world.json("tidy")["calls"] == 0


def test_what_was_left_alone_is_asked_again_only_on_new_evidence(world, renamed, commit):
    assert world.json("tidy")["calls"] == 1
    commit("Add a licence", "2026-11-11", {"LICENCE": "Free\n"})
    assert world.run()["calls"] == 0
    commit("Drop the export", "2026-11-12", {"export/rows.py": None})
    assert world.run()["calls"] == 1


def test_an_idle_run_loads_none_of_it(world, export):
    world.run()
    argv = [sys.executable, "-X", "importtime", "-m", "metadocs", "run"]
    loaded = subprocess.run(argv, env=world.env, capture_output=True, text=True, check=True).stderr
    assert "metadocs.tidy.watching" in loaded
    assert "metadocs.tidy.tidier" not in loaded
    assert len(world.model.calls) == 1


def test_a_dry_run_the_cap_a_setting_a_pause_and_no_model_make_no_call(world, renamed):
    assert signs(world)[BUG_TITLE][-1] == "removed"
    assert "1 suspect: 1 call" in world.cli("tidy", "--dry-run").stdout
    world.run("--max-calls", 0)
    world.configure(tidy__in_run=False)
    world.run()
    world.cli("pause")
    assert world.json("tidy")["paused"]
    world.cli("resume")
    world.configure(engine="extractive")
    assert "needs a model" in world.cli("tidy", code=1).stderr
    assert len(world.model.calls) == 1


@pytest.mark.parametrize(
    ("reply", "why"),
    [
        (operation("UPDATE e1", "words that git never showed", proof=PROOF), "does not quote"),
        (operation("RETIRE e1", "About e1, from git", reason="Gone."), "does not quote"),
        (operation("RETIRE e1", reason="Gone."), "does not quote"),
        (operation("UPDATE e1", SAID, proof="`test_invented` passes."), "test_invented"),
    ],
)
def test_what_the_evidence_does_not_bear_out_is_held(world, renamed, reply, why):
    world.model.replies(reply)
    assert world.json("tidy")["held"] == 1
    assert why in world.json("review")[0]["reason"]


def test_a_change_to_a_pinned_entry_is_held_and_can_be_approved(world, renamed):
    world.cli("pin", renamed["id"])
    world.model.replies(MEND)
    assert world.json("tidy")["held"] == 1
    assert SAID in world.cli("review").stdout
    world.cli("approve", renamed["id"])
    assert PROOF in world.json("list")[0]["body"]


def test_a_commit_cannot_retire_a_rule(world, commit):
    commit("Start", "2026-11-02", {"db.ts": "export function openPool() {}\n"})
    learn(world, note("rule", "Use the pool", "Always connect through openPool."))
    commit("Rules are over", "2026-11-10", {"db.ts": "export function openLink() {}\n"})
    world.model.replies(operation("RETIRE e1", "Rules are over", reason="So it says."))
    assert world.json("tidy")["held"] == 1


def test_a_broken_reply_gets_one_repair_is_loud_and_then_costs_runs_nothing(world, renamed):
    world.model.replies(note("fact", "New", "Tidying adds nothing."))
    done = world.run(code=1)
    assert (done["calls"], done["problems"][0]["code"]) == (2, "tidy_failed")
    assert "is an ADD" in world.model.prompts[-1]
    assert world.run()["calls"] == 0
    world.model.follow({"raw": "Sorry.", "times": 1}, {"reply": MEND})
    assert world.json("tidy")["updated"] == 1


def test_a_reply_outlives_a_failed_commit(world, renamed):
    hook = world.hook("pre-commit", "exit 1")
    world.model.replies(MEND)
    assert world.json("tidy", code=1)["calls"] == 1
    hook.unlink()
    done = world.json("tidy")
    assert (done["calls"], done["updated"]) == (0, 1)


def test_evidence_is_redacted_and_has_code_only_by_the_setting(world, export, commit):
    token = made_up_token()
    files = {"checks.py": f"def test_weekday_export(): return 'kept in a file', '{token}'\n"}
    commit(f"Use {token} <private>for Ann</private>", "2026-11-10", files)
    world.configure(tidy__file_contents=True)
    world.cli("tidy")
    assert "kept in a file" in world.model.prompts[-1]
    assert token.encode() not in world.everything_written()
    assert "for Ann" not in world.model.prompts[-1]


def test_commits_in_an_excluded_folder_are_no_evidence(world, export, commit):
    commit("Merger plans", "2026-11-10", {"checks.py": None, "board/plans.md": "Sell.\n"})
    assert "Merger plans" in json.dumps(world.json("tidy", "--dry-run"))
    world.configure(exclude__folders=[str(world.checkout() / "board")])
    assert "Merger plans" not in json.dumps(world.json("tidy", "--dry-run"))


def test_work_on_an_unmerged_branch_is_no_evidence_until_it_lands(world, export, commit):
    shop = world.checkout()
    trunk = world.git("branch", "--show-current", at=shop)
    world.git("checkout", "-qb", "spike", at=shop)
    commit("Drop the export", "2026-11-10", {"export/rows.py": None, "checks.py": None})
    assert world.run()["calls"] == 0
    world.git("branch", "-f", trunk, at=shop)
    assert world.run()["calls"] == 1


def test_an_open_note_is_suspect_beside_its_fix_or_after_a_commit_to_what_it_names(world, commit):
    commit("Start", "2026-10-01", {"src/cart.ts": "function sumLines() {\n  return 1\n}\n"})
    empty = "Monday's export had no rows. Perhaps the weekend filter compares local dates."
    notes = [
        note("open", "No rows in the export", empty),
        note("open", "Totals are a cent off", "It seems that sumLines is quick to round early."),
        note("open", "Mail is slow", "Nobody knows why."),
    ]
    assert learn(world, *notes, day="2026-11-01")["calls"] == 1
    commit("Use integers", "2026-11-02", {"src/cart.ts": "function sumLines() {\n  return 2\n}\n"})
    world.configure(tidy__in_run=False)
    learn(world, BUG)
    assert signs(world) == {"No rows in the export": ["open"], "Totals are a cent off": ["open"]}
    close = operation("RETIRE HANDLE(No rows)", "Convert both dates to UTC", reason="Solved.")
    world.model.replies(close)
    assert world.json("tidy")["retired"] == 1


def test_decisions_that_contradict_each_other_are_suspects(world):
    world.configure(tidy__in_run=False)
    for day, chosen, other in (("01", "cookies", "Redis"), ("05", "Redis", "cookies")):
        fields = {
            "title": f"Login sessions are kept in {chosen}, not {other}",
            "decided": f"The web app keeps login session state in {chosen}.",
            "why": f"It suits the servers of day {day}.",
            "rejected": other,
        }
        learn(world, operation("ADD decision", BUG_PROMPT, **fields), day=f"2026-11-{day}")
    assert signs(world) == {"Login sessions are kept in cookies, not Redis": ["conflict"]}


def test_an_entry_that_relies_on_what_a_later_decision_rejects_is_a_suspect(world):
    world.configure(tidy__in_run=False)
    world.session().exchange(f"{BUG_PROMPT} HALF_SHIPPED print_label")
    world.model.replies(
        note("fact", "Parcels", "Couriers wait in `HALF_SHIPPED`."),
        note("fact", "Printing", "Stickers come from `print_label`."),
    )
    assert world.run()["added"] == 2
    fields = {
        "title": "Orders have two states",
        "decided": "Open and closed, set by `print_label`.",
        "why": "Fewer cases.",
        "rejected": "A third, `HALF_SHIPPED`, set by `print_label`.",
    }
    world.session(day="2026-11-05").exchange(f"{BUG_PROMPT}: no HALF_SHIPPED in print_label")
    world.model.replies(operation("ADD decision", BUG_PROMPT, **fields))
    assert world.run()["added"] == 1
    assert signs(world) == {"Parcels": ["conflict"]}


def learn_from_work(world, entry, day, said="", files=("src/cart.ts",), commit=None):
    world.configure(tidy__in_run=False)
    world.session(day=day).work(f"{BUG_PROMPT} {said}", "Done.", "main", files, (), commit)
    world.model.replies(entry)
    assert world.run()["added"] == 1


def test_a_name_that_is_left_only_in_tests_is_gone(world, commit):
    check = "expect(states).not.toContain('HALF_PAID'); makeTestCart()"
    commit("Start", "2026-10-01", {"src/cart.ts": "HALF_PAID\n", "src/cart.test.ts": check})
    carts = note("fact", "Carts", "A cart waits in `HALF_PAID`.")
    learn_from_work(world, carts, "2026-11-01", "HALF_PAID")
    helper = note("fact", "Fixtures", "Checks start from `makeTestCart`.")
    learn_from_work(world, helper, "2026-11-01", "makeTestCart")
    commit("Simplify", "2026-11-02", {"src/cart.ts": "PAID\n", "src/cart.test.ts": f"{check};"})
    assert signs(world) == {"Carts": ["removed"]}


def test_edits_whose_name_never_arrived_are_suspect_once_the_branch_moves_on(world, commit):
    commit("Start", "2026-10-01", {"src/cart.ts": "1\n"})
    fields = BUG_FIELDS | {"cause": "`lookUpRate` ran first.", "fix": "Reordered.", "proof": "Ran."}
    learn_from_work(world, operation("ADD bug", BUG_PROMPT, **fields), "2026-11-01", "lookUpRate")
    assert signs(world) == {}
    commit("Add a licence", "2026-11-02", {"LICENCE": "Free\n"})
    assert signs(world) == {BUG_TITLE: ["missing"]}


@pytest.mark.parametrize(("ticket", "found"), [("SHOP-12", ["changed"]), ("SHOP-13", None)])
def test_a_commit_with_its_ticket_speaks_of_an_entry(world, commit, ticket, found):
    commit("Start", "2026-10-01", {"src/cart.ts": "1\n"})
    plan = note("gotcha", "Two totals", "They are kept in step by hand, until SHOP-12.")
    learn_from_work(world, plan, "2026-11-01")
    commit(f"Consolidate ({ticket})", "2026-11-02", {"src/cart.ts": "2\n"})
    assert signs(world).get("Two totals") == found


def test_a_commit_after_its_own_on_the_same_day_is_later(world, commit):
    commit("Round totals in roundTotal", "2026-11-01", {"src/cart.ts": "roundTotal(1)\n"})
    own = (world.git("rev-parse", "--short", "HEAD", at=world.checkout()), "Round")
    rounding = note("fact", "Rounding", "`roundTotal` rounds up.")
    learn_from_work(world, rounding, "2026-11-01", "roundTotal", commit=own)
    assert signs(world) == {}
    commit("Let roundTotal go down", "2026-11-01", {"src/cart.ts": "roundTotal(2)\n"}, hour=15)
    assert signs(world) == {"Rounding": ["changed"]}


@pytest.mark.parametrize(("path", "found"), [("src/cart.ts", ["reworked"]), ("src/tax.ts", None)])
def test_an_entry_is_suspect_when_a_like_one_edits_its_file_again(world, path, found):
    shared = "cart totals show rounding errors at checkout"
    first = note("fact", "Early", f"{shared} {made_up_words(1, 7)}")
    learn_from_work(world, first, "2026-11-01")
    second = note("fact", "Late", f"{shared} {made_up_words(2, 7)}")
    learn_from_work(world, second, "2026-11-02", files=[path])
    assert signs(world).get("Early") == found


def test_odd_paths_and_renames_are_read_from_git(world, export, commit):
    files = {"export/rows.py": None, 'new "é" dir/rows\t2.py': "WEEKEND = (5, 6)\n"}
    commit("Move the export", "2026-11-10", files)
    [suspect] = world.json("tidy", "--dry-run")["suspects"]
    assert 'became `new "é" dir/rows\t2.py`' in "\n".join(suspect["evidence"])
