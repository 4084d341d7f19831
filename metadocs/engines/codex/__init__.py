"""Codex as a text-in, text-out call. docs/internals/engine-calls.md explains each flag."""

import json
import os
import re
import tempfile
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

from metadocs.base.processes import Finished
from metadocs.engines.base import Engine, Prompt, Provider, Reply, logged_out
from metadocs.engines.codex import catalog, outcome
from metadocs.engines.codex.account import LOGIN, Account, read_account
from metadocs.engines.keys import configured_key
from metadocs.engines.launch import QUICK_SECONDS, find_agent, launch

_FLAGS = (
    *("--json", "--skip-git-repo-check", "--ephemeral", "--ignore-user-config", "--ignore-rules"),
    *("-s", "read-only"),
)
_DISABLED = (
    *("shell_tool", "unified_exec", "view_image", "multi_agent", "apps", "plugins", "hooks"),
    *("goals", "image_generation", "browser_use", "computer_use", "sleep_tool", "tool_suggest"),
    *("memories", "shell_snapshot"),
    # With this on, a call that has no connection waits for ever.
    "unbounded_connection_retries",
)
_SETTINGS = {
    "approval_policy": "never",
    "web_search": "disabled",
    "project_doc_max_bytes": 0,
    "agents.enabled": False,
    "skills.include_instructions": False,
    "include_environment_context": False,
    "include_permissions_instructions": False,
    "tools.experimental_request_user_input.enabled": False,
    "tools.update_plan.enabled": False,
    # The person's own opt-out is in the file that is ignored.
    "analytics.enabled": False,
}
# A stray key would bill another account. The last would tie the call to a session that started us.
_WITHHELD = ("CODEX_API_KEY", "OPENAI_API_KEY", "CODEX_THREAD_ID")
# `$name` sends the body of the skill of that name, and no setting turns that off.
_SKILL_MENTION = re.compile(r"\$(?=\S)")


class CodexEngine(Engine):
    def locate(self) -> str:
        return find_agent("codex")

    def examine(self) -> str:
        program, account = self.locate(), self._account
        # With no prompt, codex checks its options and stops before any request.
        outcome.check_options(self._exec(Prompt("None.", ""), QUICK_SECONDS), account.secrets)
        if not account.payer:
            store = _overrides({key: one for key, one in account.settings.items() if key == LOGIN})
            argv = [program, "login", "status", *store]
            if launch(argv, "", QUICK_SECONDS, self._environment()).code:
                raise logged_out("codex", "`codex login status` finds no login")
        return f"{program}, model {self._model['slug']}, {account.payer or 'logged in'}"

    def provider(self) -> Provider:
        # Only whether there is a key counts, so its command is not run.
        key = self._config.api_key_command or self._config.api_key_env
        return read_account("unread" if key else "", self._config.login_gateway).provider

    def takes_several_calls(self) -> bool:
        return True

    def complete(self, prompt: Prompt) -> Reply:
        seconds = prompt.seconds_allowed(self._config.timeout)
        reply = outcome.read(self._exec(prompt, seconds), self._account.secrets)
        # Some providers count no tokens, and a daily budget must hold for them too.
        usage = reply.usage if reply.usage.input_tokens else prompt.estimated_usage(reply.text)
        return Reply(reply.text, usage)

    def _exec(self, prompt: Prompt, timeout: int) -> Finished:
        with tempfile.TemporaryDirectory(prefix="metadocs-") as folder:
            system, models = Path(folder, "SYSTEM.md"), Path(folder, "catalog.json")
            system.write_bytes(prompt.instructions.encode())
            models.write_bytes(json.dumps({"models": [self._model]}).encode())
            files = {"model_instructions_file": str(system), "model_catalog_json": str(models)}
            argv = [
                *(self.locate(), "exec", *_FLAGS, f"--model={self._model['slug']}"),
                *(word for feature in _DISABLED for word in ("--disable", feature)),
                *_overrides({**self._account.settings, **_SETTINGS, **files}),
                "-",
            ]
            text = _SKILL_MENTION.sub("$\u200b", prompt.text)
            return launch(argv, text, timeout, self._environment())

    @cached_property
    def _account(self) -> Account:
        return read_account(configured_key(self._config), self._config.login_gateway)

    @cached_property
    def _model(self) -> dict[str, object]:
        return catalog.without_tools(self.locate(), self._config.model or self._account.model)

    def _environment(self) -> dict[str, str]:
        env = {name: value for name, value in os.environ.items() if name not in _WITHHELD}
        return env | self._account.environment


def _overrides(settings: Mapping[str, object]) -> list[str]:
    return [word for key, value in settings.items() for word in ("-c", f"{key}={_toml(value)}")]


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{_toml(key)}={_toml(one)}" for key, one in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(_toml, value)) + "]"
    return json.dumps(value, ensure_ascii=False, default=str)
