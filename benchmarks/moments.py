"""What the hooks would have given in a real project's sessions, and how long an agent waits.

Run: python -m benchmarks.moments SET CLONE [--memory DIR] [--deliveries FILE]

The memory was made from these very sessions, so a session is also given what it went on to find.
"""

import argparse
import json
import math
import os
import re
import statistics
import sys
import time
from collections import Counter
from pathlib import Path

from benchmarks.measure import scratch_world, verdict
from benchmarks.real_set import lay_memory, lay_out
from metadocs import hooks
from metadocs.base.loose_json import at, loaded, objects_at, text_at
from metadocs.hooks import hosts
from metadocs.hooks.moments import BYTES_PER_TOKEN
from metadocs.install.hook_lists import CLAUDE, CODEX
from metadocs.install.part import HOOK_TOOL
from metadocs.recall.wrapper import wrapped_ids

MEDIAN_MS, MOST_MS = 15, 1_000
MOMENTS = ("prompt", "error", "file")
_SHOWN_CHARS = 1_500
_EARLIER_PROMPTS = 3
_AFTER_TOOL = {
    wired.agent: next(one for one in wired.hooks if one.when == "PostToolUse")
    for wired in (CLAUDE, CODEX)
}


def text_of(content):
    if isinstance(content, str):
        return content
    return "\n".join(text_at(block, "text") for block in content or [])


def tool_event(name, arguments, response):
    return "after-tool", {"tool_name": name, "tool_input": arguments, "tool_response": response}


def claude_events(records):
    calls = {}
    for record in records:
        place = {"cwd": record.get("cwd")}
        blocks = objects_at(record, "message", "content")
        calls |= {one["id"]: one for one in blocks if one["type"] == "tool_use"}
        results = [one for one in blocks if one["type"] == "tool_result"]
        if record.get("isSidechain"):
            continue
        if record.get("subtype") == "compact_boundary":
            yield "compact", place
        for result in results:
            call = calls.get(result["tool_use_id"], {"name": ""})
            is_bash = call["name"] == "Bash"
            is_hooked = re.fullmatch(_AFTER_TOOL["claude"].matcher, call["name"])
            if is_hooked and (is_bash or not result.get("is_error")):
                output = {"stdout": text_of(result.get("content"))} if is_bash else {}
                event, sent = tool_event(call["name"], call["input"], output)
                yield event, sent | place
        is_ours = record.get("isMeta") or record.get("isCompactSummary")
        if record.get("type") == "user" and not results and not is_ours:
            prompt = text_of(at(record, "message", "content"))
            if not prompt.startswith(("<", "[Request interrupted")):
                yield "prompt", {"prompt": prompt} | place


def codex_events(records):
    calls, running = {}, {}
    for record in records:
        item, kind = record.get("payload"), text_at(record, "payload", "type")
        if record["type"] == "compacted":
            yield "compact", {}
        elif kind == "user_message":
            yield "prompt", {"prompt": item["message"]}
        elif text_at(item, "item", "type") == "UserMessage":
            yield "prompt", {"prompt": text_of(item["item"]["content"])}
        elif kind == "function_call":
            calls[item["call_id"]] = loaded(item["arguments"])
        elif kind == "custom_tool_call" and item["name"] == "apply_patch":
            yield tool_event("apply_patch", {"command": item["input"]}, "")
        elif kind == "function_call_output":
            arguments = calls.get(item["call_id"])
            # A command that is polled fires once, when it ends.
            command = text_at(arguments, "cmd") or running.get(str(at(arguments, "session_id")))
            head, _, output = text_of(item["output"]).partition("Output:\n")
            if found := re.search(r"Process running with session ID (\d+)", head):
                running[found[1]] = command
            elif command:
                yield tool_event("Bash", {"command": command}, output)


def sessions(world, checkout):
    for agent, pattern, events_of in (
        ("claude", ".claude/projects/*/*.jsonl", claude_events),
        ("codex", ".codex/sessions/**/*.jsonl", codex_events),
    ):
        for path in sorted(world.home.glob(pattern)):
            records = [json.loads(line) for line in path.read_text().split("\n") if line]
            common = {"session_id": path.stem[-12:], "cwd": str(checkout)}
            events = [("session-start", {}), *events_of(records)]
            yield agent, [(event, common | sent) for event, sent in events]


def replay(agent, events):
    """Each delivery, with what led to it."""
    prompts = []
    for event, sent in events:
        call = hosts.call_from(event, agent, sent)
        prompts += filter(None, [call.prompt])
        answer = loaded(hooks.respond(call, math.inf))
        said = text_at(answer, "hookSpecificOutput", "additionalContext")
        if event == "session-start" or not wrapped_ids(said):
            continue
        moment = "error" if said.startswith('<metadocs-brief about="a command') else "file"
        yield {
            "session": call.session,
            "moment": "prompt" if event == "prompt" else moment,
            "entries": wrapped_ids(said),
            "tokens": math.ceil(len(said.encode()) / BYTES_PER_TOKEN),
            # The last one alone is often "yes".
            "first_prompt": ends_of("".join(prompts[:1])),
            "earlier_prompts": [ends_of(one) for one in prompts[1:-1][-_EARLIER_PROMPTS:]],
            "last_prompt": ends_of("".join(prompts[-1:])),
            "tool": f"{call.tool} {call.file or ends_of(call.command)}".strip(),
            "edit": ends_of(call.edit),
            "output": ends_of(call.output),
            "given": said,
        }


def ends_of(text):
    if len(text) <= 2 * _SHOWN_CHARS:
        return text
    return f"{text[:_SHOWN_CHARS]}\n[…]\n{text[-_SHOWN_CHARS:]}"


def report(replayed):
    """Returns all the deliveries."""
    columns = ("prompts", "tools", "deliveries", *MOMENTS, "tokens")
    rows, everything = {}, []
    for agent, events in replayed:
        deliveries = list(replay(agent, events))
        everything += deliveries
        kinds = Counter(event for event, _ in events)
        entries = Counter(one["moment"] for one in deliveries for _ in one["entries"])
        rows[f"{agent} {events[0][1]['session_id']}"] = [
            *(kinds["prompt"], kinds["after-tool"], len(deliveries)),
            *(entries[moment] for moment in MOMENTS),
            sum(one["tokens"] for one in deliveries),
        ]
    by_column = list(zip(*rows.values(), strict=True))
    for name, summary in (("median", statistics.median), ("most", max), ("all", sum)):
        rows[name] = list(map(summary, by_column))
    print(f"Entries by moment, and tokens at {BYTES_PER_TOKEN} bytes each, without the brief")
    print(f"{'':20}" + "".join(f"{name:>11}" for name in columns))
    for name, row in rows.items():
        print(f"{name:20}" + "".join(f"{number:11,.0f}" for number in row))
    return everything


def waits(world, checkout, replayed):
    """In milliseconds: each tool call as `install` has it sent, to a real server over its pipes.

    Not through the SDK's client, which lists the tools again after each call of an unlisted one.
    """
    times = []
    with world.start("serve", cwd=checkout, stderr=None) as server:

        def send(**message):
            server.stdin.write(f"{json.dumps({'jsonrpc': '2.0', **message})}\n".encode())
            server.stdin.flush()
            return json.loads(server.stdout.readline())["result"] if "id" in message else None

        client = {"capabilities": {}, "clientInfo": {"name": "benchmark", "version": "1"}}
        send(id=0, method="initialize", params={"protocolVersion": "2025-06-18", **client})
        send(method="notifications/initialized")
        for agent, events in replayed:
            for sent in (sent for event, sent in events if event == "after-tool"):
                paths = _AFTER_TOOL[agent].fields.items()
                fields = {key: at(sent, *path.split(".")) or "" for key, path in paths}
                fields |= {"agent": agent, "session_id": f"again {sent['session_id']}"}
                call = {"name": HOOK_TOOL, "arguments": fields}
                started = time.perf_counter()
                result = send(id=len(times) + 1, method="tools/call", params=call)
                times.append((time.perf_counter() - started) * 1000)
                assert not result.get("isError"), result
        server.stdin.close()
    return times


def children_cpu():
    spent = os.times()
    return spent.children_user + spent.children_system


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", type=Path)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--memory", type=Path, help="In place of the set's own.")
    parser.add_argument("--deliveries", type=Path, help="Write each as a line of JSON, to judge.")
    options = parser.parse_args()
    with scratch_world() as world:
        checkout = lay_out(options.set, options.clone, world, with_memory=not options.memory)
        if options.memory:
            lay_memory(options.memory, world)
        world.cli("init", world.repo, "--mine", "--engine", "extractive")
        world.cli("verify", cwd=checkout, code=None)
        replayed = list(sessions(world, checkout))
        with world.in_use(checkout):
            deliveries = report(replayed)
        before = children_cpu()
        times = waits(world, checkout, replayed)
        cpu = (children_cpu() - before) / len(times) * 1000
        log = world.state / "logs/metadocs.log"
        assert not log.exists() or "hook failed" not in log.read_text(), log.read_text()
    if options.deliveries:
        options.deliveries.write_text("".join(f"{json.dumps(one)}\n" for one in deliveries))
    median, slow = statistics.median(times), statistics.quantiles(times, n=100)[-1]
    figure = (
        f"wait after {len(times):,} tools: median {median:.1f} ms, 99th percentile {slow:.0f} ms"
    )
    print(f"the server's CPU time, its start included: {cpu:.1f} ms a call")
    held = [
        verdict(figure, f"median at most {MEDIAN_MS} ms", median <= MEDIAN_MS),
        verdict(f"longest: {max(times):.0f} ms", f"at most {MOST_MS} ms", max(times) <= MOST_MS),
    ]
    sys.exit(not all(held))


if __name__ == "__main__":
    main()
