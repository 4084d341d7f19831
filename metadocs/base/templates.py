"""The jinja2 templates that ship with the package."""

from functools import cache

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from metadocs.base.files import bundled


def render(folder: str, name: str, **values: object) -> str:
    return _environment(folder).get_template(name).render(values)


@cache
def _environment(folder: str) -> Environment:
    return Environment(
        loader=FileSystemLoader(bundled(folder)),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
