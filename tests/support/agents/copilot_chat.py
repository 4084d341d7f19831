from urllib.parse import quote

from metadocs.sources.places import editor_folders
from tests.support.agents import NOISE, SESSION, Edit, write_lines


def user_folder(home):
    return home / editor_folders()[0].relative_to(home.home())


def tool(name="copilot_readFile", **more):
    return {"kind": "toolInvocationSerialized", "toolId": name, "isConfirmed": {"type": 1}} | more


def parts_of(act, folder):
    if isinstance(act, Edit):
        path = act.path if act.path.startswith("/") else f"{folder}/{act.path}"
        edit = {"kind": "textEditGroup", "uri": {"scheme": "file", "path": path}, "done": True}
        fenced = [{"value": "\n```\n"}, {"kind": "codeblockUri"}, edit, {"value": "\n```\n"}]
        return [tool("copilot_replaceString"), *fenced * act.made]
    terminal = {
        "kind": "terminal",
        "commandLine": {"original": act.command},
        "terminalCommandOutput": {"text": f"\x1b[31m{act.output}\x1b[0m".replace("\n", "\r\n")},
        "terminalCommandState": {"exitCode": act.exit_code},
    }
    return [tool("run_in_terminal", toolSpecificData=terminal)]


def request_of(turn, folder=""):
    parts = [{"value": NOISE}, tool(), *(one for act in turn.did for one in parts_of(act, folder))]
    parts += [{"kind": "thinking", "value": NOISE}, {"value": turn.answer}] * bool(turn.answer)
    done = {"value": 1, "completedAt": turn.seconds * 1000 + 500}
    return {
        "requestId": f"request_{turn.id('request')}",
        "timestamp": turn.seconds * 1000,
        "message": {"text": turn.prompt, "parts": []},
        "response": parts,
        "modelState": done if turn.answer else {"value": 0},
    }


def requests_of(folder, turns, drifted):
    change = {"message": {"words": NOISE}} if drifted else {}
    return [request_of(turn, folder) | change for turn in turns]


def chat_file(home, folder, suffix, session=None):
    storage = user_folder(home) / "workspaceStorage/w1"
    write_lines(storage / "workspace.json", [{"folder": f"file://{quote(folder)}"}])
    return storage / f"chatSessions/{session or SESSION}{suffix}"


def changes_of(requests, first=0):
    for number, request in enumerate(requests, first):
        begun = request | {"response": request["response"][:1], "modelState": {"value": 0}}
        yield {"kind": 1, "k": ["inputState", "inputText"], "v": NOISE}
        yield {"kind": 2, "k": ["requests"], "v": [begun]}
        yield {"kind": 2, "k": ["requests", number, "response"], "v": request["response"], "i": 0}
        yield {"kind": 1, "k": ["requests", number, "modelState"], "v": request["modelState"]}


def write_requests(home, folder, requests, session=None):
    session = session or SESSION
    first = {"kind": 0, "v": {"version": 3, "sessionId": session, "requests": [], "inputState": {}}}
    return write_lines(chat_file(home, folder, ".jsonl", session), [first, *changes_of(requests)])


def write_log(home, folder, turns, drifted=False):
    return write_requests(home, folder, requests_of(folder, turns, drifted))


def write_json(home, folder, turns, drifted=False):
    requests = requests_of(folder, turns, drifted)
    # Older versions had no state, and gave a result to a request that was over.
    for request in requests:
        request |= {"result": {}} if request.pop("modelState")["value"] else {}
    whole = {"version": 3, "sessionId": SESSION, "requests": requests}
    return write_lines(chat_file(home, folder, ".json"), [whole])


WRITERS = {"log": write_log, "json": write_json}
