"""The patterns of detect-secrets, run on our terms.

Its scan functions give no offsets, obey inline pragmas and keep global state, so only the
`denylist` patterns are used. Some take quadratic time or worse, so they only ever see a window.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from importlib import import_module

from metadocs.scanner.finding import Finding

# Its detectors for key blocks, URLs, JWTs and npm are left out: they mark only a part of the
# secret, or flag references to one, and rules of our own cover them.
# Each has its kind, and hints: every match holds one of them, in some case.
_DETECTORS = {
    "artifactory.ArtifactoryDetector": ("artifactory-token", "akc ap"),
    "aws.AWSKeyDetector": ("aws-key", "a3t abia acca akia asia aws"),
    "azure_storage_key.AzureStorageKeyDetector": ("azure-key", "accountkey="),
    "cloudant.CloudantDetector": ("cloudant-key", "cl"),
    "discord.DiscordBotTokenDetector": ("discord-token", "."),
    "github_token.GitHubTokenDetector": ("github-token", "gh"),
    "gitlab_token.GitLabTokenDetector": ("gitlab-token", "gl gr1348941"),
    "ibm_cloud_iam.IbmCloudIamDetector": ("api-key", "key pwd pass token"),
    "ibm_cos_hmac.IbmCosHmacDetector": ("ibm-key", "secret"),
    "mailchimp.MailchimpDetector": ("mailchimp-key", "-us"),
    "openai.OpenAIDetector": ("openai-key", "t3blbkfj"),
    "pypi_token.PypiTokenDetector": ("pypi-token", "pypi-"),
    "sendgrid.SendGridDetector": ("sendgrid-key", "sg."),
    "slack.SlackDetector": ("slack-token", "xox slack"),
    "softlayer.SoftlayerDetector": ("softlayer-key", "sl softlayer"),
    "square_oauth.SquareOAuthDetector": ("square-token", "sq0"),
    "stripe.StripeDetector": ("stripe-key", "k_live"),
    "telegram_token.TelegramBotTokenDetector": ("telegram-token", ":"),
    "twilio.TwilioKeyDetector": ("twilio-key", "ac sk"),
}
_HINTS = [(hint, name) for name, (_, hints) in _DETECTORS.items() for hint in hints.split()]
_CONTEXT = 32
_WINDOW = 400
_DENSE = re.compile(r"[A-Za-z0-9]{16}")
_DIGIT = re.compile(r"[0-9]")
_TAIL = re.compile(r"[A-Za-z0-9_-]*")


def find(text: str, start: int, end: int) -> Iterator[Finding]:
    """Secrets that start within one long run of text.

    A longer run is encoded data, in which these short shapes would turn up by chance.
    """
    run = text[start:end]
    if len(run) > _WINDOW or not _DENSE.search(run) or not _DIGIT.search(run):
        return
    reach = max(start - _CONTEXT, 0)
    window = text[reach : end + 1].lower()
    for kind, pattern in _patterns(tuple([name for hint, name in _HINTS if hint in window])):
        for match in pattern.finditer(text, reach, end + 1):
            # A group is the value in some patterns, and merely a prefix in others.
            group = next((n for n in range(1, pattern.groups + 1) if len(match[n] or "") > 15), 0)
            first = match.end(group) - len(match[group].lstrip(' \t\r\n=:"'))
            last = min(match.end(group), end)
            if last > first >= start and not (first and text[first - 1].isalnum()):
                tail = _TAIL.match(text, last, end)
                yield Finding(first, tail.end() if tail else last, kind)


@lru_cache(maxsize=1024)
def _patterns(names: tuple[str, ...]) -> list[tuple[str, re.Pattern[str]]]:
    # Loaded on first use: the package pulls in an HTTP client that we never call.
    found = []
    for name in dict.fromkeys(names):
        module, _, detector = name.partition(".")
        plugin = getattr(import_module(f"detect_secrets.plugins.{module}"), detector)
        found += [(_DETECTORS[name][0], pattern) for pattern in plugin().denylist]
    return found
