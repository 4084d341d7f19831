"""What is given unasked: for a prompt, for a command's output and for a file."""

import pytest

from tests.support.recalling import put, recall_in

ERRORS = {
    "avatar": "`TypeError: Cannot read properties of undefined (reading 'avatarUrl')` on load",
    "sockets": 'Logs: "http: Accept error: accept tcp [::]:8080: accept4: too many open files"',
    "config": "```\nFileNotFoundError: [Errno 2] No such file or directory: '/srv/a/app.yml'\n```",
    "codec": "UnicodeEncodeError: 'latin-1' codec can't encode character '\\u2019' in position 27: "
    "ordinal not in range(256) when a name has an apostrophe",
    "tenant": "Workers raise `KeyError: 'tenant_id'`",
    "openssl": "The build stops with ERR_OSSL_EVP_UNSUPPORTED on Node 18",
    "lock": "Jobs died with sqlite: database is locked when two ran. The build is broken.",
    "expired": "「セッションの有効期限が切れました」と表示される",
    "base": "Le journal affiche « Échec de la connexion à la base »",
    "vague": "The tests fail with an error after `npm run build`, and show `Error`",
}
PROMPTS = {
    "why?\nUncaught TypeError: Cannot read properties of undefined (reading 'avatarUrl')": "avatar",
    "TypeError: Cannot read properties of undefined (reading 'length')": None,
    "12:00:01 accept4: too many open files; retrying in 1s": "sockets",
    "please open the files, there are too many": None,
    "FileNotFoundError: [Errno 2] No such file or directory: '/opt/b/app.yml'": "config",
    "FileNotFoundError: [Errno 2] No such file or directory: 'notes.txt'": None,
    "UnicodeEncodeError: 'latin-1' codec can't encode character '\\u20ac' in position 31": "codec",
    "KeyError: 'tenant_id'": "tenant",
    "KeyError: 'user_id'": None,
    "code: 'ERR_OSSL_EVP_UNSUPPORTED'": "openssl",
    "I get sqlite: database is locked": "lock",
    "またセッションの有効期限が切れました": "expired",
    "Échec de la connexion à la base": "base",
    "the build is broken": None,
    "the tests fail with an error after npm run build": None,
}


def bug(world, title, symptom, proof="p", **meta):
    fields = {"symptom": symptom, "cause": "c", "fix": "f", "proof": proof}
    fields |= {"tags": meta.pop("tags")} if "tags" in meta else {}
    return put(world.repo, "shop", title, kind="bug", fields=fields, **meta)


def given(world, moment, text, here="shop-id"):
    with recall_in(world) as recall:
        return [hit.title for hit in getattr(recall, f"for_{moment}")(text, here)]


@pytest.mark.parametrize("moment", ["task", "output"])
def test_an_error_is_known_only_when_the_text_repeats_it(world, moment):
    for title, symptom in ERRORS.items():
        bug(world, title, symptom)
    known = {text: given(world, moment, text) for text in PROMPTS}
    assert known == {text: [title] if title else [] for text, title in PROMPTS.items()}
    assert given(world, moment, "KeyError: 'tenant_id'", "another") == []
    assert given(world, moment, next(iter(PROMPTS)), "another") == ["avatar"]


def test_an_error_is_found_anywhere_in_noise_coloured_or_wrapped(world):
    bug(world, "pool", "`pool exhausted: could not lease a connection in time`")
    put(world.repo, "shop", "fence", 'It says "ledger fence is already held".', type="gotcha")
    noise = "".join(f"ok  shop/part{n} connection test passed\n" for n in range(450))
    for line in (
        "pool exhausted: could not lease a connection in time",
        "\x1b[31mpool exhausted:\x1b[0m could not lease\r\n  a connection in time",
        '{"level":"warn","msg":"pool exhausted: could not lease a connection in time"}',
        'level=warn msg="pool exhausted: could not lease a connection in time"',
        "db_test.go:12: pool exhausted: could not lease a connection in time",
        "app.log:7:ERROR pool exhausted: could not lease a connection in time",
        "E   PoolError: Timeout('pool exhausted: could not lease a connection in time')",
        "#8 1.2 pool exhausted: could not lease a connection in time",
    ):
        assert given(world, "output", f"{noise}{line}\n{noise}") == ["pool"], line
    both = "ledger fence is already held\npool exhausted: could not lease a connection in time"
    assert given(world, "output", both) == ["pool", "fence"]
    assert given(world, "output", noise) == []


def test_source_that_holds_the_error_is_no_error(world):
    message = "could not lease a connection in time"
    bug(world, "pool", f"`{message}`")
    for source in (
        '    raise PoolError("%s")',
        '\treturn fmt.Errorf("%s")',
        '\tlog.Warn(ctx, "%s",',
        '    anyhow::bail!("%s");',
        'MESSAGE = "%s"',
        '        "%s",',
        '  message: "%s",',
        "// Prints %s",
        "# Prints %s",
        "**Symptom:** `%s`",
    ):
        for prefix in ("", "src/pool.py:12:", "src/pool.py-12-", "src/pool.py:", "   12\t", "+"):
            assert given(world, "output", prefix + source % message) == [], prefix + source


def test_a_failing_test_or_an_error_line_in_other_words_finds_its_entry(world):
    bug(world, "Refunds", "Paid twice.", proof="`test_refund_is_sent_once` passes.")
    text = "The nil pointer dereference comes from an empty basket."
    put(world.repo, "shop", "Basket", text, type="gotcha", tags="nil pointer,panic")
    expected = {
        "FAILED tests/test_pay.py::test_refund_is_sent_once - assert 2 == 1": ["Refunds"],
        "tests/test_pay.py::test_refund_is_sent_once PASSED": [],
        "panic: nil pointer dereference": ["Basket"],
        "3f2a1bc Guard against a nil pointer dereference": [],
        "warning: linter rule 'nil pointer' was renamed upstream, update your settings": [],
    }
    assert {line: given(world, "output", line) for line in expected} == expected


def test_a_short_log_is_read_as_one_text_in_any_usual_form(world):
    text = "The mailer skips a digest while the outbox lease is held."
    put(world.repo, "shop", "Digests wait for the outbox lease", text, tags="mailer")
    noise = "".join(f"ok  shop/part{n}\n" for n in range(50))
    for form in (
        "[worker] %s",
        "2026-01-10T09:00:01Z %s",
        "|INFO| %s",
        'level=debug msg="%s"',
        '{"level":"info","msg":"%s"}',
    ):
        lines = [form % said for said in ("outbox lease held", "mailer skips digest")]
        log = "\n".join(lines)
        assert given(world, "output", f"{noise}{log}\n{noise}"), form
        chatter = "".join(f"{form % f'served page {n}'}\n" for n in range(30))
        assert given(world, "output", chatter + log) == [], form
    for other in (
        "outbox lease held\nmailer skips digest",
        "[main 3f2a1bc] Mailer skips digest while outbox lease held",
        "[lint] \tif mailer.skipsDigest(outbox.leaseHeld) {",
    ):
        assert given(world, "output", other) == [], other


def test_a_complaint_with_no_label_is_known_by_the_advice_after_it(world):
    put(world.repo, "shop", "The vendor folder is a sparse checkout", "Its paths stay outside.")
    complaint = "These paths are outside of your sparse checkout:\nvendor"
    assert given(world, "output", complaint) == []
    assert given(world, "output", f"{complaint}\nhint: Use --sparse")


def test_a_command_that_an_entry_quotes_is_no_error(world):
    put(world.repo, "shop", "Hooks", "Use `git commit --no-verify`.", kind="decision")
    assert given(world, "output", "hint: git commit --no-verify") == []


TASK = "Move the invoice queue to Redis streams"


def queue_decision(world, project="shop", **meta):
    title, text = "The invoice queue stays in Postgres", "Redis streams lost invoices on restart."
    put(world.repo, project, title, text, **{"kind": "decision", "tags": "redis", **meta})
    return title


@pytest.mark.parametrize("others", [0, 120])
def test_a_task_gets_what_it_is_about_and_a_chore_gets_nothing(world, others):
    title = queue_decision(world)
    put(world.repo, "shop", "Office move", "The invoice for the move is late.")
    for number in range(others):
        put(world.repo, "shop", f"Report {number}", "It is mailed on Mondays.")
    assert given(world, "task", TASK) == [title]
    for chore in ("commit this", "is redis up?", "fix the typo on the invoice page", "thanks"):
        assert given(world, "task", chore) == [], chore
    assert given(world, "task", TASK, "blog-id") == given(world, "task", TASK, None) == []


def test_a_task_does_not_get_the_rules_that_the_brief_gave(world):
    queue_decision(world, kind="note", type="rule")
    assert given(world, "task", TASK) == []


def test_a_file_gets_its_closest_entries_first(world):
    put(world.repo, "shop", "Edited last", files="app/a.py,app/b.py,app/pay/tax.py")
    put(world.repo, "shop", "Cited", "See `pay/tax.py`.", date="2026-02-01")
    bug(world, "Edited first", "s", files="app/pay/tax.py")
    put(world.repo, "shop", "tax.py rounds down", "On purpose.")
    put(world.repo, "shop", "Another file", "See `app/pay/syntax.py`.")
    put(world.repo, "blog", "Another project", files="app/pay/tax.py")
    expected = ["tax.py rounds down", "Edited first", "Cited", "Edited last"]
    assert given(world, "file", "./app/pay/tax.py") == expected
    assert given(world, "file", "app/pay/tax.py", None) == []


def test_a_bare_file_name_counts_only_where_it_is_unambiguous(world):
    put(world.repo, "shop", "Bare", "See `tax.py`, `index.ts` and `rates.py`.")
    put(world.repo, "shop", "Root", files="rates.py")
    assert given(world, "file", "eu/tax.py") == given(world, "file", "index.ts") == ["Bare"]
    assert given(world, "file", "web/index.ts") == given(world, "file", "eu/rates.py") == []
    put(world.repo, "shop", "Namesake", files="us/tax.py")
    assert given(world, "file", "eu/tax.py") == []


@pytest.mark.parametrize("meta", [{}, {"draft": "true"}, {"expires": "2020-01-01"}])
def test_no_draft_or_expired_entry_is_given_and_no_model_is_loaded(world, meta):
    world.configure(search__semantic=True, search__model=str(world.root / "absent"))
    queue_decision(world, files="queue.py", **meta)
    bug(world, "tenant", ERRORS["tenant"], **meta)
    with recall_in(world) as recall:
        found = [
            *recall.for_task(TASK, "shop-id"),
            *recall.for_output("KeyError: 'tenant_id'", "shop-id"),
            *recall.for_file("queue.py", "shop-id"),
        ]
        assert (len(found), recall.notices) == (0 if meta else 3, [])


def test_git_is_not_started_when_head_has_moved(world):
    shop = world.checkout()
    (shop / "tax.py").touch()
    world.git("add", ".", at=shop)
    world.git("commit", "-qm", "Add", at=shop)
    world.cli("remember", "Rounding is in tax.py", cwd=shop)
    world.cli("verify", cwd=shop)
    world.git("commit", "-qm", "Move on", "--allow-empty", at=shop)
    world.program("git", f': > "{world.root}/started"')
    with world.in_use(shop), recall_in(world) as recall:
        (hit,) = recall.for_file("tax.py", recall.project_at(shop))
    assert hit.freshness.state == "fresh"
    assert not (world.root / "started").exists()
