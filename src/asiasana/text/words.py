"""Words and sentences, with offsets into the text as given."""

import re
import unicodedata
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

# \w lacks the soft hyphen and the combining marks of decomposed Latin, Hebrew, Arabic and Indic
# letters.
_LETTER = (
    r"[\w\u00ad\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u064b-\u065f\u0670"
    r"\u0900-\u0963\u0970-\u0dff]"
)
# Thai, Lao, Burmese, Khmer, kana and Han put no spaces between words, nor Korean before particles.
# Each of their characters, with its marks, is taken as a word, and a label is a run of them.
_UNSPACED = (
    r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3040-\u30ff\u3400-\u9fff\uac00-\ud7a3"
    r"\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003ffff]"
)
_UNSPACED_MARK = (
    r"[\u0e31\u0e34-\u0e3a\u0e47-\u0e4e\u0eb1\u0eb4-\u0ebc\u0ec8-\u0ecd\u102b-\u103e"
    r"\u17b4-\u17d3\u3099\u309a\uff9e\uff9f]"
)
HYPHENS = "-", "\u2010", "\u2011"
CONJUNCTIONS = frozenset({
    "ja", "tai", "sekä", "että", "vai", "och", "eller", "samt", "og", "und", "oder", "sowie", "bzw",
    "and", "or", "või", "és", "vagy", "en", "of",
})  # fmt: skip
_HYPHEN = r"[-\u2010\u2011]"
# After a line-end hyphen, the Dutch "en" and the like are more often the rest of the word.
_CONJUNCTION = r"(?:ja|tai|sekä|että|och|eller|und|oder|bzw|and|or)\b"
_LINE_END = r"[ \t]{0,4}\r?\n[ \t]{0,16}"
_WORD = rf"""
    FIRST LETTER*+
    (?:(?=[-\u2010\u2011:'’@.\r\n+\#♯·])     # spares most words the alternatives
        (?: (?:://|@(?=\w)|(?<=www)\.)[^\s<>"]*[\w/]
          | (?<=[^\W\d])(?: \+\+ | [+\#♯](?!FIRST) )     # C++, C#
          | (?: {_HYPHEN} | ['’] | :(?=[a-zåäö]{{1,6}}\b) | (?<=[lL])·(?=[lL])
              | (?:{_HYPHEN}|(?<=\u00ad)){_LINE_END}(?!{_CONJUNCTION})
            ) FIRST LETTER*+
        )
    )*+
    {_HYPHEN}?
"""
# Russian stress marks, and the vowel points and lengthening of Hebrew and Arabic.
_READING_AID = re.compile(
    r"(?<=[\u0400-\u04ff])[\u0300\u0301]|[\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u0640\u064b-\u0652\u0670]"
)
_BROKEN = re.compile(rf"(?<=(.))-{_LINE_END}(?=(.))")
_NOTE_MARK = re.compile(r"(?<=[^\W\d]{3})(?<![⁰¹²³⁴-⁹])[⁰¹²³⁴-⁹]+$")  # but "km²" stays
_ADDRESS = re.compile(r"://|@|^www\.")
_PLAIN = str.maketrans("\u2010\u2011_’ʼ♯ѐѝ", "---''#еи", "\u00ad")

LONGEST_WORD = 100

# What lies between two words, weakest first.
SPACE, PAUSE, STOP, LINE, PARAGRAPH = range(5)
_BARE_LINE = 5  # a LINE with no punctuation


class Words(NamedTuple):
    """A text's words in order. `gaps` tells what lies before each; `sentences` counts from 0."""

    forms: list[str]
    starts: np.ndarray
    ends: np.ndarray
    sentences: np.ndarray
    gaps: np.ndarray
    bare_breaks: np.ndarray  # whether the gap is a line break and nothing else


def split(text: str) -> Words:
    pieces = _word_pattern(is_unspaced(text)).split(text)
    forms = pieces[1::2]
    offsets = np.fromiter(map(len, pieces), np.int64, len(pieces)).cumsum()
    gaps: np.ndarray = np.frombuffer(bytes(map(_gap, pieces[:-1:2])), np.uint8)
    bare_breaks = gaps == _BARE_LINE
    gaps = np.where(bare_breaks, LINE, gaps)
    lower_case = np.frombuffer(bytes(map(str.islower, forms)), np.bool_)
    # A full stop before a lower-case word ends an abbreviation; a line break there is wrapping.
    opens = gaps >= np.where(lower_case, PARAGRAPH, STOP)
    opens[:1] = False
    gaps = np.where((gaps == LINE) & ~opens, SPACE, gaps)
    return Words(forms, offsets[:-1:2], offsets[1::2], opens.cumsum(), gaps, bare_breaks)


def forms_of(text: str) -> list[str]:
    return _word_pattern(is_unspaced(text)).findall(text)


def is_unspaced(text: str) -> bool:
    """Whether the text has characters of a script that does not part its words."""
    return not text.isascii() and re.search(_UNSPACED, text) is not None


@cache
def _word_pattern(unspaced: bool) -> re.Pattern[str]:
    """Most texts are spared the slower pattern that knows unspaced scripts."""
    spaced = f"(?!{_UNSPACED})" * unspaced
    word = _WORD.replace("FIRST", rf"{spaced}\w")
    word = word.replace("LETTER", f"(?:{spaced}{_LETTER})" if unspaced else _LETTER)
    character = rf"(?=\w){_UNSPACED}{_UNSPACED_MARK}*|" * unspaced
    return re.compile(f"({character}{word})", re.VERBOSE)


@lru_cache(maxsize=16)  # a new form is spelled several times in a row
def spelling(form: str) -> str:
    """The word without the accidents of typesetting; empty for what is no word, like a URL."""
    if len(form) > LONGEST_WORD:
        return ""
    if not form.isascii():
        form = _NOTE_MARK.sub("", form)
    if form.isalnum() and (form.isascii() or max(form) < "\u0250"):  # Latin letters
        return unicodedata.normalize("NFKC", form)
    if _ADDRESS.search(form):
        return ""
    plain = _BROKEN.sub(_mend, unicodedata.normalize("NFKC", form).translate(_PLAIN))
    return "".join(_READING_AID.sub("", plain).split()).lstrip("-")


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
        return _BARE_LINE if between.isspace() else LINE
    if re.search(r"[.!?…].|.[.!?…]|[。！？]", between):
        return STOP
    return PAUSE if between.replace("\u200b", "").strip() else SPACE
