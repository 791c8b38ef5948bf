"""Explanations as one self-contained HTML page, with the text as a heat map."""

from collections.abc import Sequence
from pathlib import Path

from jinja2 import Environment, PackageLoader

from asiasana.explain.explanation import Explanation
from asiasana.explain.wording import Wording
from asiasana.files import AnyPath, replacing


def write_page(explanations: Sequence[Explanation], path: AnyPath) -> None:
    templates = Environment(
        loader=PackageLoader(__package__, "."), autoescape=True, trim_blocks=True
    )
    page = templates.get_template("page.html").render(
        explanations=explanations, wording=Wording(explanations[0].language)
    )
    with replacing(Path(path)) as file:
        file.write(page.encode(errors="replace"))
