"""The openai engine against a real llama-server, on made-up dialogues with known answers.

Run: python -m benchmarks.local_model MODEL.gguf [--server PATH] [--context N]
"""

import argparse
import json
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import httpx

from benchmarks import measure
from tests.support.stories import BUG_ANSWER, BUG_PROMPT, CHOICE_PROMPT
from tests.support.world import World

# By name: the kinds that a right reply adds, what the person said, and the answer.
CASES = {
    "fixed-bug": (["bug"], BUG_PROMPT, BUG_ANSWER),
    "decision": (["decision"], CHOICE_PROMPT, "Done: sessions are in signed cookies, not Redis."),
    "typo": ([], "The footer says Copyrigth", "Corrected the spelling in `footer.html`."),
    "small-talk": ([], "Thanks, that is all for today", "You are welcome."),
}


@contextmanager
def llama_server(program, model, context, folder):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    argv = [program, "-m", model, "-c", context, "--host", "127.0.0.1", "--port", port]
    argv += ["--parallel", 1, "--temp", 0, "--repeat-penalty", 1.1]
    log = folder / "server.log"
    with log.open("wb") as out, subprocess.Popen(map(str, argv), stdout=out, stderr=out) as server:
        try:
            while not is_ready(f"http://127.0.0.1:{port}/health"):
                if server.poll() is not None:
                    raise SystemExit(f"llama-server did not start:\n{log.read_text()[-2000:]}")
                time.sleep(0.5)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def is_ready(url):
    try:
        return httpx.get(url, trust_env=False).status_code == 200
    except httpx.TransportError:
        return False


def run_case(folder, url, name):
    """One call, by the real command in a scratch home."""
    wanted, *dialogue = CASES[name]
    (folder / name).mkdir()
    world = World(folder / name)
    world.set_up(engine="openai", base_url=url, timeout=280)
    world.session().exchange(*dialogue)
    argv = (*measure.METADOCS, "run", "--max-calls", 1, "--json")
    cost = measure.time_process(world, *argv, codes=(0, 1))
    result, seconds = json.loads(cost.printed), cost.wall
    spent, added, held = world.json("status")["spent"], world.json("list"), world.json("review")
    parsed = not (result["pending_sessions"] or result["parked"])
    print(
        f"{name}: {'parsed' if parsed else 'NOT PARSED'}, {seconds:.0f} s, "
        f"{spent['input_tokens']} tokens in, {spent['output_tokens']} out; wanted {wanted}"
    )
    for entry in added:
        print(f"    added {entry['kind']}: {entry['title']}\n        {entry['body']!r}")
    for entry in held:
        print(f"    held {entry['kind']}: {entry['title']} ({entry['reason']})")
    for problem in result["problems"]:
        print(f"    {problem['message']}")
    return parsed, parsed and not held and [entry["kind"] for entry in added] == wanted


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("--server", default="llama-server")
    parser.add_argument("--context", type=int, default=4096)
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        llama_server(options.server, options.model, options.context, Path(folder)) as url,
    ):
        parsed, right = zip(*(run_case(Path(folder), url, name) for name in CASES), strict=True)
    print(f"\nOf {len(CASES)}, {sum(parsed)} parsed and {sum(right)} added the right kinds.")


if __name__ == "__main__":
    main()
