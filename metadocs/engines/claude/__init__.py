"""Claude Code as a text-in, text-out call. docs/internals/engine-calls.md explains each flag."""

import json
import os
import re
import tempfile
import time
from functools import cached_property
from pathlib import Path

from metadocs.base.paths import user_name
from metadocs.engines.base import Engine, Prompt, Provider, Reply, logged_out
from metadocs.engines.claude import outcome
from metadocs.engines.claude.account import CREDENTIALS, ClaudeAccount, is_login, settings_folder
from metadocs.engines.keys import configured_key
from metadocs.engines.launch import QUICK_SECONDS, find_agent, launch

_CAGE = (
    *("--safe-mode", "--setting-sources", "user", "--tools", ""),
    *("--strict-mcp-config", "--disable-slash-commands", "--no-session-persistence"),
    *("--max-turns", "1"),
)
_SETTINGS = {
    "language": "",
    # Even a caged call runs the retention sweep, which would delete the person's transcripts.
    "cleanupPeriodDays": 36500,
    "env": {
        "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",
        "CLAUDE_CODE_DISABLE_FILE_MENTIONS": "1",
        "CLAUDE_CODE_MAX_RETRIES": "2",
    },
}
# These would tie the call to an agent's session that started us.
_WITHHELD = ("CLAUDECODE", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_SSE_PORT")
# The two DISABLE variables are undocumented, so a file mention is also broken up in the text.
_FILE_MENTION = re.compile(r"(?<=[\s。、？！])@(?=\S)")


class ClaudeEngine(Engine):
    def locate(self) -> str:
        return find_agent("claude")

    def examine(self) -> str:
        program, env = self.locate(), self._environment()
        usage = launch([program, "--help"], "", QUICK_SECONDS, env).text
        if "Usage:" in usage and "--safe-mode" not in usage:
            raise outcome.too_old("--safe-mode")
        login = launch([program, "auth", "status"], "", QUICK_SECONDS, env)
        if login.code:
            raise logged_out("claude", "`claude auth status` finds no login")
        payer = "billing an API key" if self._key and not is_login(self._key) else "logged in"
        provider = self.provider()
        return f"{program}, {payer}" + ("" if provider.is_default else f", with {provider.name}")

    def provider(self) -> Provider:
        return self._account.provider()

    def takes_several_calls(self) -> bool:
        return True

    def complete(self, prompt: Prompt) -> Reply:
        with tempfile.TemporaryDirectory(prefix="metadocs-") as folder:
            system = Path(folder, "SYSTEM.md")
            system.write_bytes(prompt.instructions.encode())
            argv = [
                *(self.locate(), "-p", *_CAGE, "--model", self._config.model or "sonnet"),
                *("--system-prompt-file", str(system), "--output-format", "json"),
                # Only then is the subscription's allowance reported.
                "--verbose",
                *("--settings", json.dumps(_SETTINGS)),
            ]
            text = _FILE_MENTION.sub("\u200b@", prompt.text)
            seconds = prompt.seconds_allowed(self._config.timeout)
            env = self._environment()
            secrets = [env.get(name, "") for name in CREDENTIALS]
            asked_at = time.time()
            return outcome.read(launch(argv, text, seconds, env), secrets, asked_at)

    def _environment(self) -> dict[str, str]:
        paying = self._account.environment(self._key, self._config.login_gateway)
        env = {name: value for name, value in paying.items() if name not in _WITHHELD}
        # Without USER, claude finds no login, and schedulers often leave it out.
        env.setdefault("USER", user_name())
        if env.get("CLAUDE_CONFIG_DIR") and not os.path.isabs(env["CLAUDE_CONFIG_DIR"]):
            # The call runs in another folder.
            env["CLAUDE_CONFIG_DIR"] = str(settings_folder())
        return env

    @cached_property
    def _account(self) -> ClaudeAccount:
        return ClaudeAccount.read()

    @cached_property
    def _key(self) -> str:
        return configured_key(self._config)
