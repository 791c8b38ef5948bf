"""The words that a suspended hyphen stands for: "Umwelt- und Klimaschutz", "levyt ja -kasetit"."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np

from asiasana.text.lexicon import SHORTEST_PART, Lexicon, term
from asiasana.text.morphology import morphology_for
from asiasana.text.words import CONJUNCTIONS, HYPHENS, Words

_SUSPENDED = re.compile(r"[-\u2010\u2011](?:(?<=\w.)(?=[\s,/])|(?<=\s.)(?=[^\W\d]))")
_LONGEST_LIST = 8  # words


def completions(
    text: str, words: Words, lexicons: Sequence[Lexicon], languages: np.ndarray
) -> np.ndarray:
    """Rows of a shortened word and a term that it may stand for. `languages` is by word."""
    rows: list[tuple[int, int]] = []
    hyphens = [found.start() for found in _SUSPENDED.finditer(text)]
    for hyphen, word in zip(hyphens, words.ends.searchsorted(hyphens, "right"), strict=True):
        if word == len(words.forms):
            continue
        if words.starts[word] == hyphen + 1:
            whole = _whole_word(words, word, -1)
        elif words.ends[word] == hyphen + 1:
            whole = _whole_word(words, word, 1)
        else:
            continue
        if whole is not None:
            lexicon = lexicons[languages[word]]
            pair = words.forms[word], words.forms[whole]
            rows += [(word, value) for value in _terms(*pair, lexicon.language, lexicon.analyzer)]
    return np.array(rows, np.int64).reshape(-1, 2)


def _whole_word(words: Words, shortened: int, direction: int) -> int | None:
    """The word of the same list that has the shared part."""
    listed = False
    for word in range(shortened + direction, shortened + direction * _LONGEST_LIST, direction):
        if not 0 <= word < len(words.forms):
            break
        form = words.forms[word]
        if form.lower() in CONJUNCTIONS:
            listed = True
        elif not form.endswith(HYPHENS):
            # "bzw." before a noun looks like the end of a sentence.
            same = words.sentences[word] == words.sentences[shortened]
            return word if listed or (same and direction > 0) else None
    return None


@lru_cache(maxsize=1 << 14)
def _terms(shortened: str, whole: str, language: str, analyzer: str) -> set[int]:
    morphology = morphology_for(language, analyzer)
    if shortened.endswith(HYPHENS):
        opening = morphology.word(shortened)
        return {term(opening + end) for _, end in _halves(whole, language, analyzer)}
    ends = [reading.lemma for reading in morphology.readings(shortened)]
    return {term(start + end) for start, _ in _halves(whole, language, analyzer) for end in ends}


def _halves(form: str, language: str, analyzer: str) -> Iterator[tuple[str, str]]:
    """Each way to cut a compound in two: where the dictionary does, or else anywhere."""
    for reading in morphology_for(language, analyzer).readings(form):
        pieces: Sequence[str] = reading.pieces or reading.lemma
        least = 1 if reading.pieces else SHORTEST_PART
        for cut in range(least, len(pieces) - least + 1):
            yield "".join(pieces[:cut]), "".join(pieces[cut:])
