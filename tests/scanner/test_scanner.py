import hashlib
import random
import socket
import string

import pytest
from hypothesis import given
from hypothesis import strategies as st

from metadocs.scanner import Scanner
from tests.support import secret_cases
from tests.support.stories import made_up_token

SEEDS = range(1, 11)
redact = Scanner().redact


def generated(length, alphabet=string.ascii_letters + string.digits):
    return "".join(random.Random(length).choices(alphabet, k=length))


CHOSEN = "Tangerine" + str(47) + "!"
WORD = "sword" + "fish"
HEX = generated(32, "0123456789abcdef")


def test_generated_secrets_are_fully_redacted():
    cases = [case for seed in SEEDS for case in secret_cases.positives(seed)]
    assert [case.kind for case in cases if not secret_cases.is_gone(case, redact(case.text))] == []


def test_look_alikes_and_pointers_are_left_alone():
    cases = [case for seed in SEEDS for case in secret_cases.negatives(seed)]
    assert [case.text for case in cases if redact(case.text) != case.text] == []


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        ("my password is {}", WORD),
        ("the password for the staging box is {}, thanks", CHOSEN),
        ("I changed the wifi password to {} yesterday", CHOSEN),
        ("log in as admin with password {}", CHOSEN),
        ("{} is the root password", CHOSEN),
        ("**Password:** `{}`", CHOSEN),
        ("| password | {} |", CHOSEN),
        ("la contraseña es {}", CHOSEN),
        ("pw: {}", CHOSEN),
        ("DB_PASSWORD_ADMIN={}", WORD),
        ("the password I picked will be {}", CHOSEN),
        ("Here is the key:\n\n```\n{}\n```", generated(40)),
        ('const apiKey: string = "{}";', HEX),
        ("- name: DB_PASSWORD\n  value: {}", CHOSEN),
        ('client.login("me", "{}")', CHOSEN),
        ("echo {} | docker login --password-stdin", WORD),
        ("app:{}@tcp(db:3306)/shop", WORD),
        ('password = "{}"', "Gt7(xo@bKB*5{a^"),
        ('password = "{}"', "Yourself" + ".Rain7"),
        ("SECRET={}", generated(700)),
        ("passphrase: {}", "correct horse battery staple"),
        ("  password: {}\n", WORD),
        ("PGPASSWORD={} psql", WORD),
        ('{{\\"dbPassword\\": \\"{}\\"}}', CHOSEN),
        ("<password>{}</password>", CHOSEN),
        ("Server=db;User Id=sa;Password={};Encrypt=true", CHOSEN),
        ("mysql --password={} shop", WORD),
        ("sshpass -p '{}' ssh box", WORD),
        ("CREATE USER app WITH PASSWORD '{}';", CHOSEN),
        ("amqp://guest:{}@broker/", "p@ss/" + WORD),
        ("https://{}@git.example.com/a.git", generated(28)),
        ("https://example.com/v1?api_key={}&page=2", HEX),
        ("X-Api-Key: {}", HEX),
        ("client_secret: {}", generated(40)),
        ("here is the token {}", generated(40)),
        ("SECRET_KEY_BASE={}", HEX),
        ("Cookie: sessionid={}", generated(32)),
        ("line one\\n{}", made_up_token()),
        ("use {} for it", "acme_live_" + generated(32)),
        ("use {} for it", "SK" + HEX),
        ("use {} for it", HEX + "-us12"),
        ("-----BEGIN EC PRIVATE" + " KEY-----\\n{}\\n", generated(64)),
        ("> -----BEGIN PRIVATE" + " KEY-----\n> {}\nand it was cut off", generated(64)),
    ],
)
def test_other_ways_to_write_a_secret(template, secret):
    assert secret_cases.is_gone(
        secret_cases.Case("", "", "", "", secret), redact(template.format(secret))
    )


@pytest.mark.parametrize(
    "text",
    [
        "The password is stored in the keychain.",
        "The password is wrong.",
        "The password is in 1Password under Shop.",
        "The API key is in the team vault.",
        "password: str = Field(min_length=8)",
        "connect(user=user, password=password)",
        "const password = req.body.password;",
        'errors = {"password": "Password is required"}',
        "token = await getToken(user)",
        "The password is SHA-256 hashed.",
        "--- PASS: TestRetry2 (0.01s)",
        "tests pass: 14/14",
        f"The cache key is {HEX}.",
        "docker run -u 1000:1000 -p 8080:80 app",
        "http://localhost:3000/users/@me",
        "postgres://user:password@localhost/db",
        "The file starts with -----BEGIN PRIVATE" + " KEY----- and is PEM.",
        "Authorization: required for every route",
        "secretName: shop-tls-2026",
        "DB_PASSWORD_FILE=Secrets2026",
        "docker run --name mysql -p3306:3306 mysql:8",
        "sshpass -e ssh -p 2222 box",
        'fields = ["username", "password", "email"]',
        "You need the password to connect.",
        "password VARCHAR(255) NOT NULL",
        "user = User(password=password1)",
        "The password is `stored in Keychain`",
        "private_key: Ed25519PrivateKey",
        "npm_config_registry_and_other_long_names=1",
    ],
)
def test_talk_about_secrets_is_no_secret(text):
    assert redact(text) == text


@pytest.mark.parametrize("bypass", ["# pragma: allowlist secret", "gitleaks:allow", "\0", "İ" * 40])
def test_nothing_in_the_text_turns_the_scanner_off(bypass):
    text = f"{bypass} {made_up_token()} password={CHOSEN} {bypass}"
    assert redact(text) == f"{bypass} [REDACTED:github-token] password=[REDACTED:password] {bypass}"


def test_the_network_is_never_used(monkeypatch):
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("a connection was made"))
    assert all(redact(case.text) != case.text for case in secret_cases.positives())


def test_a_pattern_can_be_added_and_a_value_allowed():
    allowed, other = made_up_token(1), made_up_token(2)
    scanner = Scanner([r"[A-Z]{8}"], [hashlib.sha256(allowed.encode()).hexdigest()])
    once = scanner.redact(f"CUSTOMER {allowed} {other}")
    assert once == f"[REDACTED:custom] {allowed} [REDACTED:github-token]"
    assert scanner.redact(once) == once


PIECES = [
    "password",
    "token",
    "=",
    ": ",
    " is ",
    " ",
    '"',
    "\n",
    "://u:",
    "@h",
    CHOSEN,
    HEX,
    "-u a:",
    "|",
    ",",
    " value: ",
    "PASSWORD=",
]


@given(st.lists(st.sampled_from([*PIECES, made_up_token()])).map("".join))
def test_redacted_text_holds_no_finding(text):
    assert Scanner().find(redact(text)) == []
