"""Who gets in, what GET may do, and the command itself."""

import socket

import httpx
import pytest

from metadocs.web import guard
from metadocs.web.app import READS, WRITES
from tests.support.page import learn, only_entry
from tests.support.stories import BUG, BUG_TITLE, CHOICE
from tests.support.world import wait_until


def get(address, **options):
    return httpx.get(address, trust_env=False, verify=False, **options)


def test_without_the_token_every_route_is_refused(visitor):
    base, origin = visitor.keys.base, {"Origin": visitor.origin}
    assert visitor.open().status == 200
    # The cookie alone does not give away the path, nor is the path enough without the cookie.
    alone = visitor.http.get("/", headers={"Cookie": f"metadocs={visitor.keys.session}"})
    assert (alone.status_code, base in alone.text) == (403, False)
    visitor.http.cookies.clear()
    answers = [
        *(visitor.http.get(base + path) for path in READS),
        *(visitor.http.post(base + path, headers=origin) for path in WRITES),
        *(visitor.http.get(path) for path in ("/", "/?token=", "/?token=é", "/static")),
        visitor.http.get(f"{base}/", headers={"Cookie": "metadocs=wrong"}),
    ]
    assert {answer.status_code for answer in answers} == {403}


def test_the_token_is_traded_for_a_cookie_that_other_ports_are_not_sent(visitor):
    answer = get(visitor.keys.address)
    assert (answer.status_code, answer.headers["location"]) == (303, f"{visitor.keys.base}/")
    cookie = answer.headers["set-cookie"].lower().split("; ")
    assert {"httponly", "samesite=strict", f"path={visitor.keys.base}/"} == set(cookie[1:])


def test_the_browsers_ticket_works_once_and_not_for_long(visitor, monkeypatch):
    ticket = visitor.keys.new_ticket()
    assert [get(ticket).status_code for _ in range(2)] == [303, 403]
    monkeypatch.setattr(guard, "TICKET_SECONDS", 0)
    assert get(visitor.keys.new_ticket()).status_code == 403


def test_another_origin_or_host_is_refused_even_with_the_cookie(world, visitor):
    port, head = visitor.keys.port, world.git("rev-parse", "HEAD")
    host = f"rebound.example:{port}"
    others = ("null", "https://other.example", "http://127.0.0.1:1", f"https://127.0.0.1:{port}")
    cookie = {"Cookie": f"metadocs={visitor.keys.session}"}
    for headers in (
        {},
        {"Host": host, "Origin": f"http://{host}"},
        *({"Origin": o} for o in others),
    ):
        sent = visitor.http.post(
            f"{visitor.keys.base}/pause", data={"paused": "yes"}, headers=cookie | headers
        )
        assert sent.status_code == 403, headers
    embedded = {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "script"}
    for headers in ({"Host": host}, {"Origin": others[1]}, embedded):
        assert (
            visitor.http.get(f"{visitor.keys.base}/", headers=cookie | headers).status_code == 403
        )
    assert world.git("rev-parse", "HEAD") == head


def test_get_changes_nothing_and_every_answer_carries_the_policy(world, visitor):
    learn(world, BUG)
    world.configure(review="all")
    learn(world, CHOICE)
    key = only_entry(world).id
    (world.repo / "USER.md").write_text("## Typed, and not committed\n")

    def state():
        kept = [file for file in world.repo.rglob("*") if file.is_file()]
        return {file: file.read_bytes() for file in kept}, (world.state / "last-looked").exists()

    before = state()
    for path in {*READS, *WRITES}:
        query = {"file": "USER.md", "paused": "yes", "reason": "none"}
        answer = visitor.http.get(visitor.keys.base + path.format(id=key), params=query)
        assert answer.status_code == (200 if path in READS else 405), path
        assert answer.headers["content-security-policy"].startswith("default-src 'none';")
        assert answer.headers["cache-control"] == "no-store"
    assert (state(), "1 change is held" in visitor.open("/review").words) == (before, True)


@pytest.mark.parametrize(
    "then", ["//other.example", "https://other.example", "/../x", "/a\r\nB: c"]
)
def test_a_form_leads_nowhere_but_into_the_page(visitor, then):
    landed = visitor.post("/seen", then=then)
    assert str(landed.url).startswith(f"{visitor.origin}{visitor.keys.base}/?said=")


def test_the_command_serves_on_loopback_and_gives_the_browser_only_a_ticket(world):
    learn(world, BUG)
    opened = world.root / "opened"
    world.env["BROWSER"] = str(world.program("browser", f'echo "$1" > "{opened}"'))
    with world.start("ui") as process:
        try:
            address = process.stdout.readline().decode().strip()
            wait_until(lambda: opened.exists() and opened.read_text())
            ticket = opened.read_text().strip()
            assert address.startswith("http://127.0.0.1:")
            assert BUG_TITLE in get(ticket, follow_redirects=True, timeout=120).text
            assert [get(one).status_code for one in (ticket, address, address)] == [403, 303, 303]
        finally:
            process.terminate()
        assert (process.wait(), b"Traceback" in process.stderr.read()) == (0, False)
    assert address.partition("=")[2].encode() not in world.everything_written()


def test_the_command_says_why_it_cannot_start(bare_world):
    assert "metadocs init" in bare_world.cli("ui", "--no-open", code=1).stderr
    bare_world.set_up()
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        complaint = bare_world.cli("ui", "--no-open", "--port", port, code=1).stderr
    assert f"Cannot listen on port {port}" in complaint
