"""Explanations as one self-contained HTML page, with the text as a heat map."""

from collections.abc import Sequence
from pathlib import Path

from asiasana.explain.explanation import Explanation
from asiasana.explain.wording import Wording
from asiasana.plumbing.files import AnyPath, replacing
from asiasana.plumbing.pages import render


def write_page(explanations: Sequence[Explanation], path: AnyPath) -> None:
    wording = Wording(explanations[0].language)
    page = render(__package__, "page.html", explanations=explanations, wording=wording)
    with replacing(Path(path)) as file:
        file.write(page.encode(errors="replace"))
