"""Words and sentences, with offsets into the text as given."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

import numpy as np

# \w lacks the combining marks of decomposed Latin, Hebrew, Arabic and Indic letters, and the
# soft hyphen.
_LETTER = r"[\w\u00ad\u0300-\u036f\u05b0-\u05bd\u064b-\u065f\u0900-\u0963\u0970-\u0dff]"
_HYPHEN = r"[-\u2010\u2011]"
_CONJUNCTION = r"(?:ja|tai|sekä|että|och|eller|und|oder|bzw|and|or)\b"
_LINE_END = r"[ \t]{0,4}\r?\n[ \t]{0,16}"
_WORD = re.compile(
    rf"""(
        \w{_LETTER}*+
        (?:(?=[-\u2010\u2011:'’@.\r\n])     # spares most words the alternatives
            (?: (?:://|@(?=\w)|(?<=www)\.)[^\s<>"]*[\w/]
              | (?: {_HYPHEN} | ['’] | :(?=[a-zåäö]{{1,6}}\b)
                  | (?:{_HYPHEN}|(?<=\u00ad)){_LINE_END}(?!{_CONJUNCTION})
                )\w{_LETTER}*+
            )
        )*+
        {_HYPHEN}?
    )""",
    re.VERBOSE,
)
_BROKEN = re.compile(rf"(?<=(.))-{_LINE_END}(?=(.))")
_ADDRESS = re.compile(r"://|@|^www\.")
_PLAIN = str.maketrans({"\u00ad": None, "\u2010": "-", "\u2011": "-", "_": "-", "’": "'"})

LONGEST_WORD = 100

# What lies between two words, weakest first.
SPACE, PAUSE, STOP, LINE, PARAGRAPH = range(5)


class Words(NamedTuple):
    """A text's words in order. `gaps` tells what lies before each; `sentences` counts from 0."""

    forms: list[str]
    starts: np.ndarray
    ends: np.ndarray
    sentences: np.ndarray
    gaps: np.ndarray


def split(text: str) -> Words:
    pieces = _WORD.split(text)
    forms = pieces[1::2]
    offsets = np.fromiter(map(len, pieces), np.int64, len(pieces)).cumsum()
    gaps: np.ndarray = np.frombuffer(bytes(map(_gap, pieces[:-1:2])), np.uint8)
    lower_case = np.frombuffer(bytes(map(str.islower, forms)), np.bool_)
    # A full stop before a lower-case word ends an abbreviation; a line break there is wrapping.
    opens = gaps >= np.where(lower_case, PARAGRAPH, STOP)
    opens[:1] = False
    gaps = np.where((gaps == LINE) & ~opens, SPACE, gaps)
    return Words(forms, offsets[:-1:2], offsets[1::2], opens.cumsum(), gaps)


def forms_of(text: str) -> list[str]:
    return _WORD.findall(text)


def spelling(form: str) -> str:
    """The word without the accidents of typesetting; empty for what is no word, like a URL."""
    if len(form) > LONGEST_WORD:
        return ""
    if form.isalnum():
        return unicodedata.normalize("NFKC", form)
    if _ADDRESS.search(form):
        return ""
    plain = _BROKEN.sub(_mend, unicodedata.normalize("NFKC", form).translate(_PLAIN))
    return "".join(plain.split()).lstrip("-")


def _mend(broken: re.Match[str]) -> str:
    """Keep a line-end hyphen that the word would have anyway: kuorma-auto, EU-maat, 1990-luku."""
    before, after = broken.groups()
    own = not (before + after).islower() or before.isdigit() or before == after in "aeiouyäö"
    return "-" if own else ""


@lru_cache(maxsize=4096)
def _gap(between: str) -> int:
    if between.count("\n") > 1 or "\u2029" in between:
        return PARAGRAPH
    if "\n" in between:
        return LINE
    if any(mark in between for mark in ".!?…") and len(between) > 1:
        return STOP
    return PAUSE if between.strip() else SPACE
