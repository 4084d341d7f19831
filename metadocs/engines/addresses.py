"""Where an agent sends a call. An address goes with its own credential, or no call is made."""

from urllib.parse import urlsplit

from metadocs.engines.base import EngineDown
from metadocs.scanner import Scanner

_VENDORS = (
    "https://api.anthropic.com",
    "https://api.openai.com/v1",
    "https://chatgpt.com/backend-api",
)


def may_get_login(address: str, login_gateway: str) -> bool:
    """An empty address means the vendor's own."""
    return shown_address(address) in ("", *_VENDORS, shown_address(login_gateway))


def shown_address(address: str) -> str:
    try:
        parts = urlsplit(address.strip())
    except ValueError:
        return "an unreadable address"
    bare = parts._replace(netloc=parts.netloc.rpartition("@")[2].lower(), query="", fragment="")
    return Scanner().redact_message(bare.geturl().rstrip("/"))


def no_credential(program: str, address: str, variable: str) -> EngineDown:
    shown = shown_address(address)
    return EngineDown(
        "engine_no_key",
        f"`{program}` is pointed at {shown}, and this run has no key for that address. Nothing "
        "was sent, since your own login would have gone there.",
        f"Set {variable}, or `api_key_command`, which scheduled runs need. If that address is "
        f"meant to get your login, run `metadocs config login_gateway {shown}`.",
    )
