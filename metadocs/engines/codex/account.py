"""Where codex sends a call, and who pays.

The cage ignores config.toml, so these parts of it are passed again. They travel on the command
line, which other users can read, so any secret among them moves to the environment.
"""

import os
import re
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from metadocs.base.files import read_if_present
from metadocs.engines.addresses import may_get_login, shown_address
from metadocs.engines.base import EngineDown, Provider
from metadocs.scanner import Scanner

LOGIN = "cli_auth_credentials_store"
_CARRIED = ("model_provider", "openai_base_url", "chatgpt_base_url", LOGIN)
_SECRET_NAME = re.compile(r"(?i)key|token|secret|password|^sig|^code$")
_OPENAI = Provider("OpenAI", is_default=True)
_KEY_VARIABLE = "METADOCS_PROVIDER_KEY"


@dataclass
class Account:
    model: str
    settings: dict[str, object]
    environment: dict[str, str] = field(default_factory=dict)
    # The values to keep out of messages.
    secrets: list[str] = field(default_factory=list)
    # Empty if it is codex's own login.
    payer: str = ""
    provider: Provider = _OPENAI

    def pass_secret(self, variable: str, value: str) -> str:
        self.environment[variable] = value
        self.secrets += [value, value.rpartition(" ")[2]]
        return variable


def read_account(key: str, login_gateway: str) -> Account:
    """`key` is the API key that metadocs is set to bill, if any."""
    home = Path(os.environ.get("CODEX_HOME") or "~/.codex").expanduser().absolute()
    file = home / "config.toml"
    try:
        stored = tomllib.loads((read_if_present(file) or b"").decode("utf-8-sig"))
        stored |= stored.get("profiles", {}).get(stored.get("profile"), {})
        account = _account(stored, key, login_gateway)
    except (ValueError, TypeError, AttributeError) as error:
        # Going on without it could send the dialogue to a provider that the person did not choose.
        cause = error if isinstance(error, tomllib.TOMLDecodeError) else "a value has a wrong form"
        raise EngineDown(
            "engine_bad_config",
            f"Cannot read the model provider from {file}: {cause}.",
            "Mend that file, so that `codex` itself starts.",
        ) from None
    if _holds_secret(account.settings):
        raise EngineDown(
            "engine_bad_config",
            f"The model provider in {file} has a secret in a URL, a query parameter or an "
            "argument, which would show on a command line.",
            "Give it by `env_key` or `http_headers` there, or use the `openai` engine.",
        )
    if os.environ.get("CODEX_HOME"):
        # The call runs in another folder.
        account.environment["CODEX_HOME"] = str(home)
    return account


def _account(stored: dict[str, Any], key: str, login_gateway: str) -> Account:
    settings = {name: stored[name] for name in _CARRIED if name in stored}
    account = Account(str(stored.get("model", "")), settings)
    name = stored.get("model_provider", "openai")
    provider = stored.get("model_providers", {}).get(name)
    table = provider or {}
    address = _address(name, table, stored)
    takes_login = name == "openai" or table.get("requires_openai_auth")
    gateway = takes_login and not may_get_login(address, login_gateway)
    # Beside a gateway's address it is no stray key, and without it the login would go there.
    gateway_key = os.environ.get("CODEX_API_KEY", "") if gateway else ""
    if name != "openai" or not may_get_login(address, ""):
        label = f"{name} at {shown_address(address)}" if address else name
        if gateway:
            label += ", with a key" if key or gateway_key else ", with codex's login"
        variables = (table.get("env_key", ""), *table.get("env_http_headers", {}).values())
        account.provider = Provider(label, secret_variables=tuple(filter(None, variables)))
    if key or gateway_key:
        account.payer = "billing an API key"
        account.pass_secret("CODEX_API_KEY", key or gateway_key)
    if not takes_login:
        account.payer = f"provider {name}"
    if provider is not None:
        settings["model_providers"] = {name: _without_secrets(dict(provider), key, account)}
    return account


def _address(name: str, provider: dict[str, Any], stored: dict[str, Any]) -> str:
    """Empty if it is the provider's usual one."""
    if name == "openai":
        return str(stored.get("openai_base_url") or stored.get("chatgpt_base_url", ""))
    if name in ("ollama", "lmstudio"):
        return os.environ.get("CODEX_OSS_BASE_URL", "")
    return str(provider.get("base_url", ""))


def _without_secrets(provider: dict[str, Any], key: str, account: Account) -> dict[str, Any]:
    token = provider.pop("experimental_bearer_token", "")
    if key or (token and "env_key" not in provider):
        provider.pop("auth", None)
        provider["env_key"] = account.pass_secret(_KEY_VARIABLE, key or token)
    from_variables = dict(provider.get("env_http_headers", {}))
    # A variable that the provider names is no stray key.
    for variable in (provider.get("env_key", ""), *from_variables.values()):
        if variable in os.environ and variable not in account.environment:
            account.pass_secret(variable, os.environ[variable])
    for number, (header, value) in enumerate(provider.pop("http_headers", {}).items()):
        if not os.environ.get(from_variables.get(header, "")):
            variable = f"METADOCS_PROVIDER_HEADER_{number}"
            from_variables[header] = account.pass_secret(variable, value)
    return provider | ({"env_http_headers": from_variables} if from_variables else {})


def _holds_secret(value: object, name: str = "") -> bool:
    if isinstance(value, dict):
        named = name == "query_params" and any(map(_SECRET_NAME.search, value))
        return named or any(_holds_secret(one, key) for key, one in value.items())
    if isinstance(value, list):
        return _holds_secret(" ".join(map(str, value)))
    return isinstance(value, str) and bool(re.search(r"://[^/]*@", value) or Scanner().find(value))
