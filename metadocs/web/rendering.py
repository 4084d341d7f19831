"""Templates, which redact and escape every value. `| e` only escapes, for what forms send back."""

from collections.abc import Callable
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined, pass_context
from jinja2.runtime import Context
from markupsafe import Markup
from starlette.responses import HTMLResponse, Response

from metadocs.base.paths import place_of
from metadocs.base.text import counted, valid_unicode
from metadocs.entries.entry import Entry
from metadocs.entries.redaction import redacted, redacted_entry
from metadocs.scanner import Scanner
from metadocs.status.gather import is_warning
from metadocs.web import markup, wording


def render(template: str, status: int, scanner: Scanner, **values: object) -> Response:
    page = _environment().get_template(template).render(values, scanner=scanner)
    return HTMLResponse(valid_unicode(page), status)


@pass_context
def _redact(context: Context, value: object) -> object:
    if isinstance(value, Entry):
        return redacted_entry(value, context["scanner"])
    if isinstance(value, str) and not isinstance(value, Markup):
        return redacted(value, context["scanner"])
    return value


def _after_redacting(to_html: Callable[..., Markup]) -> Callable[..., Markup]:
    """Tags and cuts would hide a secret from the scanner."""
    return pass_context(
        lambda context, *values: to_html(*(_redact(context, one) for one in values))
    )


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("metadocs.web"),
        autoescape=True,
        finalize=_redact,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {
        # For a value that is cut or encoded before it is shown.
        "redacted": pass_context(lambda context, value: _redact(context, value)),
        "markdown": _after_redacting(markup.markdown),
        "line": _after_redacting(markup.line),
        "highlight": _after_redacting(markup.highlight),
        "with_words_marked": _after_redacting(markup.with_words_marked),
        "excerpt": _after_redacting(markup.excerpt),
        "counted": counted,
        "number": "{:,}".format,
        "clock": wording.clock_of,
        "moment": wording.moment_of,
        "place": place_of,
        "in_words": wording.health_in_words,
    }
    environment.tests["warning"] = is_warning
    return environment
