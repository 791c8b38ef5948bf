"""A batch of texts, analysed once for all signals."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from asiasana.text.ellipsis import completions
from asiasana.text.language import detect
from asiasana.text.lexicon import (
    CAPITALISED,
    CLASS_MASK,
    CLASS_SHIFT,
    FUNCTION_WORD,
    KIND_MASK,
    STOP_WORD,
    TERM_SHIFT,
    Kind,
    Lexicon,
)
from asiasana.text.reading import WordClass
from asiasana.text.words import LINE, SPACE, Words, split

_BETWEEN = "\n\n"
LONGEST_TITLE = 40  # words
_REPORT, _COVER, _FULL_LINE = 2000, 20, 7  # words


@dataclass(frozen=True, slots=True)
class Analysed:
    """Columns over the texts, over all their words in order, and over those words' terms."""

    # For each text. Its words are first_words[i]:first_words[i + 1].
    languages: np.ndarray
    first_words: np.ndarray
    offsets: np.ndarray  # where the text starts in the offsets of `words`
    # For each word.
    words: Words
    texts: np.ndarray
    flags: np.ndarray
    in_title: np.ndarray
    steps: np.ndarray  # a position that stop words do not advance and punctuation does
    # For each term.
    terms: np.ndarray
    kinds: np.ndarray
    term_words: np.ndarray
    # Rows of a word with a suspended hyphen and a term that it may stand for.
    completions: np.ndarray

    def __len__(self) -> int:
        return len(self.languages)

    @property
    def lengths(self) -> np.ndarray:
        return self.first_words[1:] - self.first_words[:-1]


def analyse(
    texts: Sequence[str], lexicons: Sequence[Lexicon], languages: Sequence[int] | None = None
) -> Analysed:
    """Read each text with the lexicon of its language, which is detected unless given."""
    if languages is None:
        codes = tuple(lexicon.language for lexicon in lexicons)
        languages = [detect(text, codes) for text in texts]
    joined = _BETWEEN.join(texts)
    words = split(joined)
    offsets = np.array([0, *(len(text) + len(_BETWEEN) for text in texts)]).cumsum()
    first_words = words.starts.searchsorted(offsets)
    runs: list[bytes] = []
    for language, (start, end) in zip(languages, pairwise(first_words.tolist()), strict=True):
        runs += map(lexicons[language].__getitem__, words.forms[start:end])
    entries = np.frombuffer(b"".join(runs), np.int64)
    kinds = entries.astype(np.uint8) & KIND_MASK
    opens_word = kinds == Kind.SURFACE
    flags = entries[opens_word].astype(np.uint16)
    flags[_acronyms(words, flags)] &= ~np.uint16(STOP_WORD | FUNCTION_WORD)

    text_of = np.arange(len(texts)).repeat(first_words[1:] - first_words[:-1])
    opening = first_words[text_of]
    lines = (words.gaps >= LINE).cumsum()
    place = np.arange(len(text_of)) - opening
    in_title = (lines == lines[opening]) & (place < LONGEST_TITLE)
    # A report opens with a cover page, whose first line is often a number or a series.
    for start in first_words[:-1][np.diff(first_words) > _REPORT]:
        in_title[start : start + _COVER] |= not in_title[start + _FULL_LINE]
    steps = ((flags & STOP_WORD) == 0).cumsum() + (words.gaps > SPACE).cumsum()
    positions = np.array(languages, np.int8)
    return Analysed(
        positions,
        first_words,
        offsets,
        words,
        text_of,
        flags,
        in_title,
        steps,
        (entries.view(np.uint64) >> np.uint64(TERM_SHIFT)).view(np.int64),
        kinds,
        opens_word.cumsum() - 1,
        completions(joined, words, lexicons, positions[text_of]),
    )


def _acronyms(words: Words, flags: np.ndarray) -> list[int]:
    """The stop words that stand out in capitals, as "WHO" and "IT" do outside a heading."""
    forms, sentences = words.forms, words.sentences

    def stands_out(word: int) -> bool:
        beside = [at for at in (word - 1, word + 1) if 0 <= at < len(forms)]
        others = [forms[at] for at in beside if sentences[at] == sentences[word]]
        return not others or any(other != other.upper() for other in others)

    capitalised = (flags & (STOP_WORD | CAPITALISED) == STOP_WORD | CAPITALISED).nonzero()[0]
    return [
        word
        for word in capitalised.tolist()
        if forms[word].isupper() and forms[word][1:].isalpha() and stands_out(word)
    ]


def not_finnish(text: Analysed) -> np.ndarray:
    """Which texts have enough words to judge by, most of them unknown to Voikko."""
    unknown = (text.flags >> CLASS_SHIFT & CLASS_MASK) == WordClass.UNKNOWN.value
    return np.bincount(text.texts, unknown, len(text)) > np.maximum(0.6 * text.lengths, 15)
