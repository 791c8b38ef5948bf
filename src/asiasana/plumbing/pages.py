"""HTML pages from the templates that lie beside a package's code."""

from typing import Any


def render(package: str, template: str, **fields: Any) -> str:
    """Every field is escaped, so users' text stays text."""
    from jinja2 import Environment, PackageLoader

    templates = Environment(loader=PackageLoader(package, "."), autoescape=True, trim_blocks=True)
    return templates.get_template(template).render(**fields)
