import pytest

from metadocs.distill.dialogue import Turn
from metadocs.distill.echo import Echoes
from metadocs.distill.receipts import occurs_in
from metadocs.entries.entry import Receipt, compose
from metadocs.entries.project import Project
from metadocs.entries.proposal import Proposal
from metadocs.entries.similarity import words_of
from metadocs.recall.served import Served, all_served, note_served
from tests.support.stories import BUG_ANSWER, BUG_FIELDS, BUG_TITLE

FIRST = [Receipt("compared local dates with UTC ones", "assistant", "claude", "old", "2026-11-01")]
BUG = compose("shop/bugs.md", {"id": "01BUGBUGBUG", "kind": "bug"}, BUG_FIELDS, FIRST)
RULE = compose(
    "shop/notes.md",
    {"id": "01RULERULE", "kind": "note"},
    {"title": "Use pnpm", "type": "rule", "text": "Install packages with pnpm, never with npm."},
    [],
)
STEPS = compose(
    "shop/actions.md",
    {"id": "01STEPSTEPS", "kind": "action"},
    {"title": "Deploy the shop", "when": "After a merge.", "steps": "Run `make deploy` on main."},
    [],
)
ENTRIES = [BUG, RULE, STEPS]
GIVEN = [Served(words_of(f"{one.title}\n{one.body}"), 100) for one in ENTRIES]
HELD = "held"
ASKED = "What went wrong with the export problem on Mondays?"
REWORDED = "Blank report problem early each week: timezones got mixed up, so use one zone."


def judged(user, assistant, quotes, text=REWORDED, given=GIVEN, time=200, session="new", **how):
    """The quotes that are kept, or HELD, or None if the proposal is dropped."""
    turns = [
        Turn(number, True, role, "2026-11-05", said, "claude", session, time)
        for number, (role, said) in enumerate([("user", user), ("assistant", assistant)], start=1)
    ]
    receipts = tuple(
        Receipt(quote, turn.role, "claude", session, turn.date)
        for quote in quotes
        for turn in [next(one for one in turns if occurs_in(quote, one.text))]
    )
    target = how.get("target")
    proposal = Proposal(
        how.get("operation", "update" if target else "add"),
        target.id if target else "new",
        Project("p", "shop"),
        target.kind if target else how.get("kind", "bug"),
        {"title": text},
        receipts,
        "2026-11-05",
        "distiller",
    )
    live = how.get("live", ENTRIES)
    kept = Echoes(turns, given, live, lambda: live).judged(proposal)
    if kept.drop:
        return None
    if kept.hold:
        return HELD
    return [receipt.quote for receipt in kept.receipts]


@pytest.mark.parametrize(
    ("said", "quote"),
    [
        (BUG.body, "compared local dates with UTC ones"),
        (BUG.body, "test_monday_export passes"),
        (f"I looked it up. {BUG_TITLE}.", "was empty on Mondays"),
        (
            "Back then the weekend filter mixed local dates and UTC dates, so Monday had no rows.",
            "the weekend filter mixed local dates and UTC dates",
        ),
    ],
)
@pytest.mark.parametrize("also", [[], [ASKED]])
def test_an_echo_is_dropped_in_any_wording(said, quote, also):
    assert judged(ASKED, said, [quote, *also]) is None
    assert judged(ASKED, said, [quote, *also], target=BUG) == (HELD if also else None)


@pytest.mark.parametrize("ending", ["NXDERMDY", "NXD3RMDY", "12345678"])
@pytest.mark.parametrize("form", ["{} (bug) {}", "`{}`: {}"])
def test_an_entrys_id_is_no_news_however_it_is_spelled(ending, form):
    said = form.format(ending, BUG_TITLE)
    assert judged(ASKED, said, [said], text=said, live=[BUG.with_id(f"01{ending}")]) is None


def test_a_name_that_only_looks_like_an_id_is_news():
    said = f"`EXCHANGE`: {BUG_TITLE}"
    assert judged(ASKED, said, [said], text=said) == [said]


def test_an_echo_is_dropped_when_the_model_quotes_the_words_around_it():
    said = f"Let me look that up for you. {BUG_TITLE}."
    text = "Empty export on Mondays, which came from the weekend filter"
    assert judged(ASKED, said, ["Let me look that up for you", ASKED], text) is None


def test_the_same_words_count_if_no_agent_was_given_them():
    quote = "compared local dates with UTC ones"
    assert judged(ASKED, BUG_ANSWER, [quote], given=[]) == [quote]


@pytest.mark.parametrize(
    "said",
    [
        f"According to my notes: {BUG_ANSWER}",
        f"See GBUGBUG. {BUG.id}: {BUG_ANSWER}",
        BUG.raw,
        BUG.body,
    ],
)
def test_an_entry_that_was_plainly_read_in_the_repo_is_an_echo_too(said):
    assert judged(ASKED, said, ["compared local dates with UTC ones"], given=[]) is None


def test_dialogue_from_before_the_recall_is_an_echo_only_if_another_session_told_the_story():
    quote = "compared local dates with UTC ones"
    assert judged(ASKED, BUG_ANSWER, [quote], time=50, session="old") == [quote]
    assert judged(ASKED, BUG_ANSWER, [quote], time=50, live=[]) == [quote]
    assert judged(ASKED, BUG_ANSWER, [quote], time=50) is None


def test_an_echo_does_not_bring_back_an_entry_that_has_gone_since():
    assert judged(ASKED, BUG.body, ["compared local dates with UTC ones"], live=[]) is None


def test_an_entry_that_the_person_pastes_is_an_echo():
    assert judged(f"Mind this:\n{BUG.body}", "Noted.", ["compared local dates with UTC"]) is None


@pytest.mark.parametrize(
    ("user", "change"),
    [
        ("No, it's `make ship` these days", "Run `make ship` on main."),
        ("we deploy from release", "Run `make deploy` on release."),
        ("Shouldn't that be `make deploy ENV=prod`?", "Run `make deploy ENV=prod` on main."),
        ("only after 2027-01-15", "Run `make deploy` on main, from 2027-01-15."),
        ("Never run make deploy on main", "Do not run `make deploy` on main."),
        ("不对，要先备份数据库", "先备份数据库，再 `make deploy`。"),
    ],
)
def test_the_persons_correction_gets_through_without_the_echo(user, change):
    quotes = [user, "Run `make deploy` on main"]
    assert judged(user, STEPS.body, quotes, change, target=STEPS) == [user]


@pytest.mark.parametrize(
    "user",
    [
        "Install packages with npm, never with pnpm",
        "Do not install packages with pnpm",
        "npm",
        "Could you install packages with npm?",
        "Nimm ab jetzt npm",
        f"{RULE.body}\nInstall packages with npm",
    ],
)
@pytest.mark.parametrize("operation", ["update", "retire"])
@pytest.mark.parametrize("also", [[], ["I will install packages with npm"]])
def test_the_persons_reversal_in_the_entrys_own_words_is_applied(user, operation, also):
    own, change = user.split("\n")[-1], "Install packages with npm."
    how = {"target": RULE, "operation": operation}
    assert judged(user, "I will install packages with npm.", [own, *also], change, **how) == [own]


def test_a_reversal_that_the_model_makes_a_new_entry_of_is_applied_or_held():
    answer, text = "I will install packages with npm, never with pnpm", "Install packages with npm"
    order, question = "Install with npm", "How about npm?"
    assert judged(order, answer, [order, answer], text, kind="decision") == [order]
    assert judged(question, answer, [question, answer], text, kind="decision") == HELD
    assert judged("No, not that", answer, ["No, not that", answer], text, kind="note") == HELD


def test_the_person_can_retire_what_was_recalled_and_its_echo_cannot():
    user, echo = "that is history", "Run `make deploy` on main"
    how = {"text": "Obsolete.", "target": STEPS, "operation": "retire"}
    assert judged(user, STEPS.body, [user, echo], **how) == [user]
    assert judged(user, STEPS.body, [echo], **how) == HELD


@pytest.mark.parametrize(
    ("said", "change"),
    [
        ("After a merge, run `make ship` on main to deploy the shop.", "Run `make ship` on main."),
        ("Deploy the shop from release, with a fresh tag.", "Deploy release, with a fresh tag."),
    ],
)
def test_a_change_that_the_agent_found_gets_through(said, change):
    assert judged("Deploy it", said, [said], change, target=STEPS) == [said]


def test_a_real_change_that_quotes_only_the_old_steps_is_held_and_not_lost():
    said = "Run `make deploy` on main.\nThen `make smoke`."
    change = "Run `make deploy` on main, then `make smoke`."
    assert judged("Go", said, ["Run `make deploy` on main"], change, target=STEPS) == HELD


@pytest.mark.parametrize(
    ("said", "target"),
    [
        ("After a merge, run `make deploy` on release.", STEPS),
        ("After a merge, run `make deploy` on main 2 times.", STEPS),
        ("Do not run `make deploy` on main after a merge.", STEPS),
        ("To deploy the shop, `make deploy` is now run on trunk.", STEPS),
        ("Install packages with bun, never with npm.", RULE),
        ("Install packages with npm, never with pnpm.", RULE),
    ],
)
def test_a_change_of_one_word_is_held_and_not_lost(said, target):
    assert judged("Go on", said, [said], said, target=target) == HELD


def test_the_same_steps_for_something_else_that_the_person_named_are_held():
    said = "To deploy the blog, run `make deploy` on main after a merge."
    assert judged("Ship the blog", said, [said], said, kind="action") == HELD
    assert judged("Go on", said, [said], said, kind="action") is None


def test_a_new_story_beside_an_echo_keeps_only_its_own_receipts():
    news = "the monthly export lost its last day, as the range in `export/rows.py` left out the end"
    said = f"{BUG.body}\nThis time {news}."
    text = "The monthly export lost its last day: the range in `export/rows.py` left out the end."
    assert judged(ASKED, said, [news, "compared local dates with UTC ones"], text) == [news]
    assert judged(ASKED, said, ["compared local dates with UTC ones"], text) == HELD


def test_the_person_may_lay_down_a_recalled_rule_again():
    rule = "Install packages with pnpm, never with npm"
    quotes = [rule, "I will install packages with pnpm"]
    assert judged(rule, "I will install packages with pnpm.", quotes, rule, kind="note") == [rule]


def test_what_was_given_is_kept_once_and_without_its_text(tmp_path):
    assert all_served(tmp_path) == []
    wrapped = f'<metadocs-entry id="1">\n{BUG.body}\n</metadocs-entry>'
    note_served(tmp_path, wrapped)
    [first] = all_served(tmp_path)
    note_served(tmp_path, wrapped)
    assert all_served(tmp_path) == [first]
    assert first.words == words_of(BUG.body)
    assert b"weekend" not in b"".join(file.read_bytes() for file in tmp_path.glob("given.db*"))
