"""The page, served on loopback by a thread of the test, and a memory for it to show."""

import os
import re
import sqlite3
import threading
import time
from contextlib import closing, contextmanager
from html.parser import HTMLParser

import httpx

from metadocs import config
from metadocs.base.paths import Paths
from metadocs.job.run import Options, run
from metadocs.store.repo import Repo
from metadocs.web.guard import Keys
from metadocs.web.server import build_server, listen
from tests.support.stories import BUG_ANSWER, BUG_PROMPT, CHOICE_PROMPT


@contextmanager
def serving(world, port=0):
    with listen(port) as listener:
        keys = Keys(listener.getsockname()[1])
        server = build_server(Paths.at(world.state), keys)
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        try:
            yield keys
        finally:
            server.should_exit = True
            thread.join()
            # What it began in the background must end while the scratch home is still in place.
            for helper in (one for one in threading.enumerate() if one.name == "page"):
                helper.join()


def learn(world, *operations, said=f"{BUG_PROMPT}. {CHOICE_PROMPT}", answer=BUG_ANSWER, **session):
    """A real run, without the cost of a process."""
    world.session(**session).exchange(said, answer)
    world.model.replies(*operations)
    paths = Paths.at(world.state)
    report = run(paths, config.load(paths.config_file), Options(), lambda *_: None)
    assert report.failures == [], report.failures


class Page(HTMLParser):
    """What a person would see of a response: its words, its links and its forms."""

    def __init__(self, response):
        super().__init__()
        self.status, self.html, self.url = response.status_code, response.text, response.url
        self.words, self.links, self.forms, self.tags = "", [], [], []
        self._within = None
        self.feed(self.html)
        self.words = " ".join(self.words.split())

    def handle_starttag(self, tag, attrs):
        given = dict(attrs)
        self.tags.append((tag, given))
        if tag == "form":
            self.forms.append({"action": given["action"], "label": "", "fields": {}})
        elif tag == "input":
            self.forms[-1]["fields"][given["name"]] = given.get("value", "")
        elif tag == "a":
            self.links.append({"href": given["href"], "label": ""})
        if tag in ("a", "button", "textarea"):
            self._within = tag

    def handle_endtag(self, tag):
        self._within = None if tag == self._within else self._within

    def handle_data(self, data):
        self.words += data
        if self._within == "textarea" and self.forms:
            self.forms[-1]["fields"]["text"] = data.removeprefix("\n")
        elif self._within in ("a", "button"):
            (self.links if self._within == "a" else self.forms)[-1]["label"] += data

    @property
    def entries(self):
        """The titles that link to an entry."""
        return [link["label"] for link in self.links if re.search(r"/entries/\w+$", link["href"])]

    def form(self, label):
        return next(form for form in self.forms if form["label"].startswith(label))


class Visitor:
    """A browser without JavaScript."""

    def __init__(self, keys):
        self.keys = keys
        self.origin = f"http://127.0.0.1:{keys.port}"
        self.http = httpx.Client(
            base_url=self.origin, follow_redirects=True, timeout=120, trust_env=False, verify=False
        )
        self.http.get(keys.address, follow_redirects=False)

    def open(self, path="/", **query):
        return Page(self.http.get(self.keys.base + path, params=query or None))

    def follow(self, page, label):
        link = next(link for link in page.links if link["label"].startswith(label))
        return Page(self.http.get(page.url.join(link["href"])))

    def post(self, path, **fields):
        return self._send(self.keys.base + path, fields)

    def press(self, page, label, **typed):
        form = page.form(label)
        assert typed.keys() <= form["fields"].keys()
        return self._send(form["action"], form["fields"] | typed)

    def _send(self, address, fields):
        sent = {
            key: text.replace("\r\n", "\n").replace("\n", "\r\n") for key, text in fields.items()
        }
        return Page(self.http.post(address, data=sent, headers={"Origin": self.origin}))


@contextmanager
def visiting(world, port=0):
    with serving(world, port) as keys:
        visitor = Visitor(keys)
        with closing(visitor.http):
            yield visitor


def trailers(world, at=None):
    """The newest commit's actor and operations. Nothing may be left uncommitted."""
    assert world.git("status", "--porcelain", at=at) == ""
    return world.git("log", "-1", "--format=%(trailers:valueonly)", at=at).split("\n")


def only_entry(world):
    [entry] = Repo(world.repo).all_entries()
    return entry


def days_ago(world, days):
    for env in (os.environ, world.env):
        env["GIT_COMMITTER_DATE"] = f"{int(time.time() - days * 86_400)} +0000"


def listed_as_new(visitor):
    """The ids, from every page of the overview."""
    page, found = visitor.open(), []
    while True:
        found += (
            one["action"].split("/")[-2] for one in page.forms if one["action"][-5:] == "/keep"
        )
        if all(link["label"] != "Next" for link in page.links):
            return found
        page = visitor.follow(page, "Next")


def whole_state(world, visitor):
    """All that an undo must put back: each repo's files, the review queue, and what is new."""
    repos = [world.repo, *world.state.glob("teams/[!.]*")]
    assert [world.git("status", "--porcelain", at=one) for one in repos] == [""] * len(repos)
    new = listed_as_new(visitor)
    with closing(sqlite3.connect(world.state / "review.db")) as db:
        queue = db.execute("SELECT * FROM held ORDER BY id").fetchall()
    return [world.git("ls-tree", "-r", "HEAD", at=one).split("\n") for one in repos], queue, new
