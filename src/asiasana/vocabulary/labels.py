"""Labels, and the rules for reading one."""

import re
import unicodedata
from typing import NamedTuple

import numpy as np

PREFERRED, ALTERNATIVE, HIDDEN = 0, 1, 2
UNTAGGED = ""
_BRACKETS = dict(zip(")>]⟩›）〉", "(<[⟨‹（〈", strict=True))


class Labels(NamedTuple):
    """A row for each label, in order of concept and then of kind."""

    concepts: np.ndarray
    kinds: np.ndarray
    texts: list[str]


def split_qualifier(label: str) -> tuple[str, str]:
    """Part "joukkueet (urheilu)" into "joukkueet" and "urheilu"; no qualifier gives ""."""
    if opening := _BRACKETS.get(label[-1:]):
        depth = 0
        for place in range(len(label) - 1, 0, -1):
            depth += (label[place] == label[-1]) - (label[place] == opening)
            if depth == 0:
                # Without a space the brackets belong to the word, as in "poly(eteeni)".
                apart = label[place - 1].isspace() or opening in "<（〈"
                if apart and (name := label[:place].rstrip()):
                    return name, label[place + 1 : -1].strip()
                break
    return label, ""


def tidy(label: str) -> str:
    """Composed letters and single spaces, with no control characters."""
    if not label.isprintable():
        label = re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", label)
    return unicodedata.normalize("NFC", " ".join(label.split()))


def primary_language(tag: str | None) -> str:
    """The language of a tag: "fi" for "fi-FI"."""
    language = re.split("[-_]", tag or "")[0].strip().lower()
    return UNTAGGED if language == "und" else language
