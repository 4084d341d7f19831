"""How the quota stands, for `run`, `tidy`, `status` and the page."""

from metadocs.base.text import local_minute
from metadocs.distill.quota import Standing


def used_in_words(standing: Standing) -> str:
    """Empty if the engine reports no allowance, and there is no budget."""
    parts = [f"{one.percent_used:.0f}% of the {one.name} allowance" for one in standing.allowances]
    if standing.daily_tokens:
        parts.append(f"{standing.tokens_today:,} of today's {standing.daily_tokens:,} tokens")
    return ", ".join(parts)


def wait_in_words(standing: Standing) -> str:
    """Empty unless a limit is reached."""
    if not standing.resumes_at:
        return ""
    limits = [f"`quota.share` is {standing.share}%"] if standing.over_share else []
    limits += ["`quota.daily_tokens` is spent"] if standing.is_over_budget else []
    when = local_minute(standing.resumes_at)
    return f"after the reset at {when} ({' and '.join(limits)})"


def quota_lines(standing: Standing) -> list[str]:
    used, wait = used_in_words(standing), wait_in_words(standing)
    return [f"Quota used: {used}."] * bool(used) + [f"Unattended runs resume {wait}."] * bool(wait)
