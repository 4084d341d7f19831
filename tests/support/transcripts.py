"""Writing Claude Code transcripts, a record at a time."""

import json
import shlex
import uuid
from datetime import datetime, timedelta
from pathlib import Path


class Transcript:
    def __init__(self, folder, cwd, day="2026-11-03", **common):
        self.id = str(uuid.uuid4())
        self.path = folder / f"{self.id}.jsonl"
        self.common = {"cwd": str(cwd), "entrypoint": "cli", "isSidechain": False, **common}
        self.clock = datetime.fromisoformat(f"{day}T09:00:00")
        self.tick = timedelta(seconds=1)
        self.last = None
        folder.mkdir(parents=True, exist_ok=True)
        self.path.touch()

    def raw(self, data):
        with self.path.open("ab") as file:
            file.write(data)
        return self

    def record(self, kind, **fields):
        self.clock += self.tick
        record = {
            "parentUuid": self.last,
            "type": kind,
            "uuid": str(uuid.uuid4()),
            "timestamp": f"{self.clock.isoformat(timespec='milliseconds')}Z",
            "sessionId": self.id,
            **self.common,
            **fields,
        }
        self.last = record["uuid"] or self.last
        return self.raw(json.dumps(record, separators=(",", ":")).encode() + b"\n")

    def user(self, content, **fields):
        return self.record("user", message={"role": "user", "content": content}, **fields)

    def assistant(self, content, stop="end_turn", reply=None, model="claude", **fields):
        blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
        body = {"id": reply or str(uuid.uuid4()), "model": model, "stop_reason": stop}
        return self.record("assistant", message={**body, "content": blocks}, **fields)

    def call(self, name="Bash", **arguments):
        self.call_id = str(uuid.uuid4())
        block = {"type": "tool_use", "id": self.call_id, "name": name, "input": arguments}
        return self.assistant([block], stop="tool_use")

    def result(self, content="ok", details=None, error=False):
        block = {"type": "tool_result", "tool_use_id": self.call_id, "content": content}
        return self.user([{**block, "is_error": error}], toolUseResult=details)

    def exchange(self, prompt, answer="Done."):
        return self.user(prompt).assistant(answer)

    def edit(self, path, error=False):
        """The path may be relative to the session's folder."""
        file = str(Path(self.common["cwd"], path))
        self.call("Edit", file_path=file, old_string="OLD CONTENT", new_string="NEW CONTENT")
        return self.result("No match." if error else "Updated.", {"filePath": file}, error)

    def run(self, command, output="", exit_code=0):
        printed = f"Exit code {exit_code}\n{output}" if exit_code else output
        return self.call("Bash", command=command).result(printed, error=bool(exit_code))

    def commit(self, subject, commit_id="1a2b3c4"):
        """With no id it is a quiet commit."""
        branch = self.common.get("gitBranch", "main")
        output = f"[{branch} {commit_id}] {subject}\n 1 file changed" if commit_id else ""
        return self.run(f"git add -A && git commit -m {shlex.quote(subject)}", output)

    def work(self, prompt, answer="Done.", branch=None, edits=(), commands=(), commit=None):
        """One exchange. Each command is the arguments of `run`; `commit` is (id, subject)."""
        if branch is not None:
            self.common["gitBranch"] = branch
        self.user(prompt)
        for path in edits:
            self.edit(path)
        for command in commands:
            self.run(*command)
        if commit:
            self.commit(commit[1], commit[0])
        return self.assistant(answer)

    def fork(self):
        copy = Transcript(self.path.parent, self.common["cwd"])
        copy.clock, copy.last = self.clock, self.last
        return copy.raw(self.path.read_bytes().replace(self.id.encode(), copy.id.encode()))
