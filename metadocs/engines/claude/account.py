"""Where claude sends a call, and with which credential."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from metadocs.base.files import read_if_present
from metadocs.base.loose_json import loaded, object_at
from metadocs.engines.addresses import may_get_login, no_credential, shown_address
from metadocs.engines.base import EngineDown, Provider

ADDRESS = "ANTHROPIC_BASE_URL"
_BEARER, _KEY, _LOGIN = "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN"
# Each cloud's switch, and the variable in which it takes a key.
_CLOUDS = {
    "CLAUDE_CODE_USE_BEDROCK": "AWS_BEARER_TOKEN_BEDROCK",
    "CLAUDE_CODE_USE_MANTLE": "AWS_BEARER_TOKEN_BEDROCK",
    "CLAUDE_CODE_USE_FOUNDRY": "ANTHROPIC_FOUNDRY_API_KEY",
    "CLAUDE_CODE_USE_VERTEX": _KEY,
    "CLAUDE_CODE_USE_ANTHROPIC_AWS": _KEY,
}
CREDENTIALS = (_BEARER, _KEY, _LOGIN, "AWS_BEARER_TOKEN_BEDROCK", "ANTHROPIC_FOUNDRY_API_KEY")
SWITCHES = (*_CLOUDS, "CLAUDE_CODE_USE_GATEWAY")
_PLACE = re.compile(r"ANTHROPIC_(?:\w*BASE_URL|FOUNDRY_RESOURCE|VERTEX_PROJECT_ID)")
# How the tokens of `claude setup-token` start.
_LOGIN_PREFIX = "sk-ant-oat"


@dataclass(frozen=True)
class ClaudeAccount:
    shell: Mapping[str, str]
    # The `env` of Claude Code's user settings, which wins over the shell.
    stored: Mapping[str, str]
    has_key_helper: bool = False

    @classmethod
    def read(cls) -> "ClaudeAccount":
        file = settings_folder() / "settings.json"
        text = (read_if_present(file) or b"").decode("utf-8-sig", errors="replace")
        settings = loaded(text.strip() or "{}")
        if not isinstance(settings, dict):
            # claude would skip the file, and with it the provider that it names.
            raise EngineDown(
                "engine_bad_config",
                f"Cannot tell the model provider, since {file} is not a JSON object.",
                "Mend that file.",
            )
        stored = {name: str(value) for name, value in object_at(settings, "env").items()}
        return cls(dict(os.environ), stored, bool(settings.get("apiKeyHelper")))

    def provider(self) -> Provider:
        places = [
            f"{name}={shown_address(value)}"
            for name, value in sorted(self._variables.items())
            if _PLACE.fullmatch(name) and not may_get_login(value, "")
        ]
        named = [*filter(self._is_on, SWITCHES), *places]
        return Provider(", ".join(named) or "Anthropic", is_default=not named)

    def environment(self, key: str, login_gateway: str) -> dict[str, str]:
        """The shell's, with only the credential that belongs to the address. `key` may be empty."""
        # A stray key silently wins over the login, and bills another account.
        env = {name: value for name, value in self.shell.items() if name not in (_BEARER, _KEY)}
        address = self._variables.get(ADDRESS, "")
        if cloud := next(filter(self._is_on, _CLOUDS), None):
            return env | self._for_cloud(cloud, key)
        if may_get_login(address, login_gateway):
            return env | ({_LOGIN if is_login(key) else _KEY: key} if key else {})
        env.pop(_LOGIN, None)
        return env | self._for_gateway(address, key)

    def _for_cloud(self, cloud: str, key: str) -> dict[str, str]:
        given = {}
        # A gateway in front of the cloud signs the requests, and takes a token of its own.
        skips_signing = self._is_on(cloud.replace("_USE_", "_SKIP_") + "_AUTH")
        if skips_signing and self.shell.get(_BEARER):
            given[_BEARER] = self.shell[_BEARER]
        if key and not is_login(key):
            variable = _BEARER if skips_signing else _CLOUDS[cloud]
            if variable == _KEY or not self.shell.get(variable):
                given[variable] = key
        return given

    def _for_gateway(self, address: str, key: str) -> dict[str, str]:
        own = {
            name: self.shell[name] for name in (_BEARER, _KEY) if self.shell.get(name, "").strip()
        }
        if shown_address(self.shell.get(ADDRESS) or address) != shown_address(address):
            # They are for the shell's address, which the settings overrule.
            own = {}
        if _BEARER in own:
            given = {_BEARER: own[_BEARER]}
        elif key and not is_login(key):
            # Gateways differ in the header that they read.
            given = {_BEARER: key, _KEY: key}
        else:
            given = own
        in_force = {**given, **self.stored}
        if not (in_force.get(_BEARER) or in_force.get(_KEY) or self.has_key_helper):
            raise no_credential("claude", address, _BEARER)
        return given

    @property
    def _variables(self) -> dict[str, str]:
        return {**self.shell, **self.stored}

    def _is_on(self, switch: str) -> bool:
        return self._variables.get(switch, "").strip().lower() in ("1", "true", "yes", "on")


def is_login(key: str) -> bool:
    return key.startswith(_LOGIN_PREFIX)


def settings_folder() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude").expanduser().absolute()
