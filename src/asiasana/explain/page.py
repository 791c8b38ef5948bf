"""Explanations as one self-contained HTML page: the reasons, and then the text as a heat map."""

from collections.abc import Mapping, Sequence
from datetime import date
from itertools import accumulate
from pathlib import Path

from asiasana.explain.explanation import Explanation
from asiasana.explain.wording import LANGUAGES, Wording
from asiasana.plumbing.files import AnyPath, replacing
from asiasana.plumbing.pages import render

Pieces = list[tuple[str, float]]

_LONGEST_TEXT = 3000  # characters; a longer text is folded away behind its weightiest passages
_AROUND = 120  # characters on each side of a word
_PASSAGES = 10
# In the order of LANGUAGES.
_WORDS = {
    "document": ("Dokumentti", "Dokument", "Document"),
    "model": ("Malli", "Modell", "Model"),
    "vocabulary": ("Sanasto", "Vokabulär", "Vocabulary"),
    "date": ("Päiväys", "Datum", "Date"),
    "full": ("Täysi väri on paino", "Full färg är vikten", "Full colour is a weight of"),
    "passages": ("Painavimmat kohdat:", "De tyngsta avsnitten:", "The weightiest passages:"),
    "whole": ("Koko teksti", "Hela texten", "The whole text"),
}


def write_page(
    explanations: Sequence[Explanation],
    path: AnyPath,
    about: Mapping[str, str | None] | None = None,
) -> None:
    """`about` names the "document", the "model" and the "vocabulary"."""
    language = explanations[0].language
    page = render(
        __package__,
        "page.html",
        explanations=explanations,
        wording=Wording(language),
        words={key: words[LANGUAGES.index(language)] for key, words in _WORDS.items()},
        about={**(about or {}), "date": date.today().isoformat()},
        passages=_passages,
    )
    with replacing(Path(path)) as file:
        file.write(page.encode(errors="replace"))


def _passages(pieces: Pieces) -> list[Pieces] | None:
    """The surroundings of the weightiest words in the text's order, or None for a short text."""
    edges = list(accumulate((len(text) for text, _ in pieces), initial=0))
    if len(whole := "".join(text for text, _ in pieces)) <= _LONGEST_TEXT:
        return None
    windows: list[tuple[int, int]] = []
    for at in sorted(range(len(pieces)), key=lambda at: -abs(pieces[at][1])):
        if not pieces[at][1] or len(windows) == _PASSAGES:
            break
        if not any(start <= edges[at] < end for start, end in windows):
            start, end = max(edges[at] - _AROUND, 0), edges[at + 1] + _AROUND
            # To the nearest space, if there is one, so that no word is cut in two.
            start = max(start, whole.find(" ", start, edges[at])) if start else 0
            space = whole.rfind(" ", edges[at + 1], end)
            windows.append((start, space if space > 0 and end < len(whole) else end))
    return [
        [
            (text[max(start - edge, 0) : end - edge], heat)
            for (text, heat), edge in zip(pieces, edges, strict=False)
            if start < edge + len(text) and edge < end
        ]
        for start, end in sorted(windows)
    ]
