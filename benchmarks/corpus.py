"""Made-up Claude Code and Codex files of any size. The same arguments give the same bytes.

About 3% of the bytes are dialogue. The rest is envelopes, thinking, tool calls and their results,
which are stored twice, as the client does. Lines run from about 300 B to 1 MB.
"""

import base64
import json
import random
import uuid
from datetime import UTC, datetime
from itertools import count

from tests.support.agents import Run, Turn, codex

_WORDS = (  # noqa: SIM905
    "the a to of in we it is not and because when after before cache index retry timeout "
    "migration worker queue schema deploy staging rollback test fixture request handler lock "
    "thread commit branch config parser latency fails passes returns raises should fix check "
    "move drop keep verify postgres redis docker endpoint module column batch"
).split()
_RARE = ["—", "→", "naïve", "ошибка", "缓存", "✓"]
_CODE_LINES = [
    '    {0}_{1} = self.{2}("{3}", retries={4})',
    "def {0}_{1}({2}, {3}=None):",
    '\tif ({0}.{1} !== "{2}") {{ return {3}[{4}]; }}',
    "src/{0}/{1}.py:{4}: {2} {3}",
    "tests/test_{0}.py::test_{1}_{2} PASSED [{4}%]",
    "        # {0} {1} {2} {3}",
]
_LONGEST_RESULT = int(1_000_000 / 2.2)
_DIALOGUE_SHARE = 0.03


def write_corpus(root, sessions, megabytes, folders):
    """Sessions held in these folders, as under `~/.claude/projects`. Returns how many turns."""
    pools = _Pools(chance := random.Random(1))
    weights = [chance.lognormvariate(0, 1.1) for _ in range(sessions)]
    weight_left, written, turns = sum(weights), 0, 0
    for number, weight in enumerate(weights):
        cwd = str(folders[chance.randrange(len(folders))])
        folder = root / "".join(one if one.isalnum() else "-" for one in cwd)
        folder.mkdir(parents=True, exist_ok=True)
        budget = max(1000, int((megabytes * 1e6 - written) * weight / weight_left))
        weight_left -= weight
        session = _Session(pools, cwd, budget, clock=1_780_000_000 + number * 1800)
        with open(folder / f"{session.id}.jsonl", "wb") as out:
            session.write(out)
        written += session.written
        turns += session.turns
    return turns


def made_up_turns():
    """Each has 1,300 characters of dialogue and 12 commands."""
    pools = _Pools(chance := random.Random(1))

    def cut(pool, size):
        return pool[(start := chance.randrange(len(pool) - size)) : start + size]

    for minute in count():
        did = tuple(Run("cat src/cart.py", cut(pools.code, 3000)) for _ in range(12))
        yield Turn(cut(pools.prose, 200), cut(pools.prose, 1100), minute, did)


def write_rollout(path, megabytes, folder):
    """One Codex thread."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with open(path, "w") as out:
        out.write(json.dumps(codex.meta(str(folder))) + "\n")
        for turn in made_up_turns():
            if out.tell() > megabytes * 1e6:
                break
            out.writelines(json.dumps(one) + "\n" for one in codex.records_of([turn], "paginated"))
    return path


class _Pools:
    """Long texts, from which each message is cut."""

    def __init__(self, chance):
        self.chance = chance
        self.prose = " ".join(self._word() for _ in range(200_000))
        self.code = "\n".join(self._code_line() for _ in range(40_000))

    def _word(self):
        if self.chance.random() < 0.004:
            return self.chance.choice(_RARE)
        return self.chance.choice(_WORDS) + (".\n" if self.chance.random() < 0.05 else "")

    def _code_line(self):
        chance = self.chance
        line = chance.choice(_CODE_LINES).format(
            *chance.choices(_WORDS, k=4), chance.randrange(100)
        )
        return line + (" ✓" if chance.random() < 0.003 else "")


class _Session:
    def __init__(self, pools, cwd, budget, clock):
        self._pools, self._chance = pools, pools.chance
        self._cwd, self._budget, self._clock = cwd, budget, clock
        self._parent = self._out = None
        self.id = self._uuid()
        self.written = self._spoken = self.turns = 0

    def write(self, out):
        self._out = out
        while self.written < self._budget:
            self._prompt()
            while (
                self.written < self._budget and self._spoken + 1500 > _DIALOGUE_SHARE * self.written
            ):
                self._tool_call()
            self._emit("assistant", [self._text_block(1100, 0.8)], stop="end_turn")
            self.turns += 2
            if self._chance.random() < 0.5:
                self._snapshot()

    def _prompt(self):
        roll = self._chance.random()
        if roll < 0.03:
            self._emit("user", self._cut(self._pools.prose, 300), isMeta=True)
        if roll > 0.92:
            self._emit("user", [self._text_block(200, 1.2)])
        elif roll > 0.91:
            self._emit("user", self._say('why is {"type":"tool_result"} empty in this log?'))
        else:
            self._emit("user", self._text_block(200, 1.2)["text"])

    def _tool_call(self):
        chance, code = self._chance, self._pools.code
        if chance.random() < 0.4:
            thought = self._cut(self._pools.prose, self._size(600, 1, 20_000))
            signature = base64.b64encode(chance.randbytes(400)).decode()
            block = {"type": "thinking", "thinking": thought, "signature": signature}
            self._emit("assistant", [block])
        if chance.random() < 0.3:
            self._emit("assistant", [self._text_block(80, 0.5)])
        call, name = f"toolu_{chance.getrandbits(96):024x}", chance.choice(("Bash", "Read", "Edit"))
        command = self._cut(code, self._size(200, 1.3, 40_000))
        block = {"type": "tool_use", "id": call, "name": name, "input": {"command": command}}
        self._emit("assistant", [block], stop="tool_use")
        most = max(200, min(_LONGEST_RESULT, (self._budget - self.written) // 2))
        printed = self._cut(code, most if chance.random() < 0.001 else self._size(900, 1.6, most))
        self._emit(
            "user",
            [{"tool_use_id": call, "type": "tool_result", "content": printed}],
            toolUseResult={"stdout": printed, "stderr": "", "interrupted": False},
        )

    def _snapshot(self):
        record = {"type": "file-history-snapshot", "messageId": self._uuid()}
        snapshot = {"messageId": self._uuid(), "trackedFileBackups": {}}
        for word in self._chance.sample(_WORDS, 2):
            backup = {"version": 1, "backupFileName": f"{self._chance.getrandbits(64):016x}"}
            snapshot["trackedFileBackups"][f"src/{word}.py"] = backup
        self._line({**record, "isSnapshotUpdate": False, "snapshot": snapshot})

    def _emit(self, role, content, stop=None, **extra):
        chance = self._chance
        self._clock += chance.choice((0.05, 0.4, 2, 6, 30)) * (0.5 + chance.random())
        message = {"role": role, "content": content}
        if role == "assistant":
            reply = f"msg_{chance.getrandbits(96):024x}"
            usage = {
                "input_tokens": chance.randrange(50),
                "cache_read_input_tokens": chance.randrange(10**5),
                "output_tokens": chance.randrange(2000),
                "service_tier": "standard",
            }
            message = {"model": "synthetic", "id": reply, "type": "message", **message}
            message |= {"stop_reason": stop, "stop_sequence": None, "usage": usage}
        stamp = datetime.fromtimestamp(self._clock, UTC).isoformat(timespec="milliseconds")
        record = {"parentUuid": self._parent, "isSidechain": False, "userType": "external"}
        record |= {"cwd": self._cwd, "sessionId": self.id, "version": "2.0.0", "gitBranch": "main"}
        self._parent = self._uuid()
        record |= {"type": role, "message": message, "uuid": self._parent}
        self._line({**record, "timestamp": stamp.replace("+00:00", "Z"), **extra})

    def _line(self, record):
        line = json.dumps(record, ensure_ascii=False, separators=(",", ":")) + "\n"
        self.written += self._out.write(line.encode())

    def _text_block(self, median, spread):
        size = self._size(median, spread, max(200, min(30_000, self._budget // 10)))
        return {"type": "text", "text": self._say(self._cut(self._pools.prose, size))}

    def _say(self, text):
        self._spoken += len(text.encode())
        return text

    def _cut(self, pool, size):
        start = self._chance.randrange(len(pool) - size)
        return pool[start : start + size].strip() or "ok"

    def _size(self, median, spread, most):
        return max(12, min(most, int(median * self._chance.lognormvariate(0, spread))))

    def _uuid(self):
        return str(uuid.UUID(int=self._chance.getrandbits(128), version=4))
