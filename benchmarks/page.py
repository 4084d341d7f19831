"""How long the page takes to answer in a large memory. Run: python -m benchmarks.page

It times `metadocs ui` over HTTP. The history has one commit for every five entries.
"""

import argparse
import random
import re
import statistics
import subprocess
import time
from collections import defaultdict

import httpx

from benchmarks.measure import scratch_world
from metadocs.base import jsonfile
from metadocs.base.text import utc_day
from metadocs.entries import layout, records
from metadocs.entries.entry import Receipt, compose
from metadocs.entries.ids import new_id
from metadocs.entries.kinds import KINDS
from metadocs.entries.project import Project
from metadocs.writing.committer import commit_message
from tests.support.people import bare_remote
from tests.support.stories import made_up_words

PROJECTS = 20
PER_COMMIT = 5
ROUNDS = 7
WORDS = made_up_words("page", 5_000).split()


def made_up_entry(chance, label, kind, day):
    def words(count):
        return " ".join(chance.choices(WORDS, k=count))

    fields = {name: words(14) for name in KINDS[kind].required} | {"title": words(5)}
    meta = {"id": new_id(), "kind": kind, "origin": "distiller", "date": day}
    receipt = Receipt(words(8), "user", "claude", "6a13e35c", day)
    return compose(layout.path_for(kind, {}, label), meta, fields, [receipt])


def fill(world, count):
    """Returns the entries, oldest first. One commit is made for each hour until now."""
    chance, entries, texts = random.Random(1), [], defaultdict(str)
    projects = [Project(f"{number:016x}", f"project-{number}") for number in range(PROJECTS)]
    for project in projects:
        file = world.repo / records.project_path(project)
        file.parent.mkdir(exist_ok=True)
        file.write_bytes(jsonfile.encode(project))
    world.git("add", ".")
    world.git("commit", "-qm", "Name the projects")
    branch = world.git("symbolic-ref", "HEAD")
    importer = ["git", "-C", world.repo, "fast-import", "--quiet"]
    with subprocess.Popen(importer, env=world.env, stdin=subprocess.PIPE, text=True) as git:
        git.stdin.write(f"reset {branch}\nfrom {world.git('rev-parse', 'HEAD')}\n")
        for hours_ago in range(count // PER_COMMIT, 0, -1):
            moment = int(time.time()) - hours_ago * 3_600
            place = chance.choice(projects).label, chance.choice(["bug", "action", "decision"])
            added = [made_up_entry(chance, *place, utc_day(moment)) for _ in range(PER_COMMIT)]
            entries += added
            path = added[0].path
            texts[path] += "".join(f"{entry.raw}\n" for entry in added)
            message = commit_message("Add", "distiller", [], [f"add {one.id}" for one in added])
            git.stdin.write(
                f"commit {branch}\ncommitter Owner <owner@example.com> {moment} +0000\n"
                f"data {len(message)}\n{message}"
                f"M 100644 inline {path}\ndata {len(texts[path])}\n{texts[path]}\n"
            )
    world.git("reset", "-q", "--hard")
    return entries


def measure(http, entries):
    doomed, middle = iter(entries), entries[len(entries) // 2]
    typed = {"q": middle.title[:12], "part": "results"}
    pages = []

    def shown(answer):
        pages.append(answer.text)
        return answer

    def keep():
        path, commit = re.search(r'(entries/\w+/keep)">.*?value="(\w+)"', pages[-1], re.S).groups()
        return shown(http.post(path, data={"commit": commit}))

    requests = {
        "overview": lambda: shown(http.get("")),
        "health": lambda: http.get("health"),
        "entries": lambda: http.get("entries"),
        "entries, last page": lambda: http.get("entries?page=999999"),
        "search as one types": lambda: http.get("entries", params=typed),
        "one entry": lambda: http.get(f"entries/{middle.id}"),
        "history": lambda: http.get("history"),
        "history, last page": lambda: http.get("history?page=999999"),
        "stale entries": lambda: http.get("review/stale"),
        "keep, and the next page": keep,
        "delete, and the next page": lambda: http.post(
            f"entries/{next(doomed).id}/forget", data={"reason": "timing", "then": "/"}
        ),
    }
    print(f"{'':26} {'first s':>8} {'median s':>9} {'KB':>5}")
    for name, request in requests.items():
        seconds = []
        for _ in range(1 + ROUNDS):
            started = time.perf_counter()
            size = len(request().raise_for_status().content)
            seconds.append(time.perf_counter() - started)
        median = statistics.median(seconds[1:])
        print(f"{name:26} {seconds[0]:8.3f} {median:9.3f} {size / 1e3:5.0f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entries", type=int, default=10_000)
    parser.add_argument("--shared", type=int, default=0, help="projects to move to a team repo")
    options = parser.parse_args()
    with scratch_world() as world:
        world.set_up()
        entries = fill(world, options.entries)
        if names := [f"project-{number}" for number in range(options.shared)]:
            world.cli("share", bare_remote(world), "--projects", ",".join(names), "--yes")
        with world.start("ui", "--no-open") as server:
            try:
                address = httpx.URL(server.stdout.readline().decode().strip())
                origin = {"Origin": f"http://{address.host}:{address.port}"}
                with httpx.Client(headers=origin, timeout=600, trust_env=False) as http:
                    http.base_url = address.join(http.get(address).headers["location"])
                    http.follow_redirects = True
                    measure(http, entries)
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
