"""The `quota` object in the JSON of `run` and `status`."""

from metadocs.cli.output import iso_time
from metadocs.distill.quota import Standing


def quota_json(standing: Standing) -> dict[str, object]:
    return {
        "allowances": [
            {"name": one.name, "percent_used": one.percent_used, "resets": iso_time(one.resets_at)}
            for one in standing.allowances
        ],
        "tokens_today": standing.tokens_today,
        "resumes": standing.resumes_at and iso_time(standing.resumes_at),
    }
