"""Templates, which escape every value unless `markup` has built it."""

from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.responses import HTMLResponse, Response

from metadocs.base.text import counted, valid_unicode
from metadocs.status.gather import is_warning
from metadocs.web import markup, wording


def render(template: str, status: int, **values: object) -> Response:
    return HTMLResponse(valid_unicode(_environment().get_template(template).render(values)), status)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("metadocs.web"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {
        "markdown": markup.markdown,
        "line": markup.line,
        "highlight": markup.highlight,
        "excerpt": markup.excerpt,
        "counted": counted,
        "number": "{:,}".format,
        "clock": wording.clock_of,
        "moment": wording.moment_of,
        "place": wording.place_of,
        "in_words": wording.health_in_words,
    }
    environment.tests["warning"] = is_warning
    return environment
