"""The jinja2 templates that ship with the package."""

from functools import cache
from typing import TYPE_CHECKING

from metadocs.base.files import bundled

if TYPE_CHECKING:
    from jinja2 import Environment


def render(folder: str, name: str, **values: object) -> str:
    return _environment(folder).get_template(name).render(values)


@cache
def _environment(folder: str) -> "Environment":
    # Slow to load, and a run with nothing new renders nothing.
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    return Environment(
        loader=FileSystemLoader(bundled(folder)),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
