"""A vocabulary's labels as bags of terms, ready to be looked for in text."""

from collections import Counter
from collections.abc import Iterator, Sequence
from enum import IntEnum
from functools import cache
from itertools import chain, islice, product
from typing import NamedTuple

import numpy as np

from asiasana.plumbing.progress import progress
from asiasana.plumbing.storage import Arrays
from asiasana.text.lexicon import SHORTEST_PART, Lexicon, surface_term, term
from asiasana.text.morphology import morphology_for
from asiasana.text.reading import Reading, WordClass
from asiasana.text.words import forms_of
from asiasana.vocabulary import Vocabulary
from asiasana.vocabulary.labels import split_qualifier


class Form(IntEnum):
    """Which form of the label a pattern looks for."""

    WRITTEN = 0
    LEMMAS = 1
    PARTS = 2  # with its compounds taken apart
    ROOT = 3


class Pattern(NamedTuple):
    concept: int
    form: int
    language: int  # a position in label_languages()
    label: int  # a position in the vocabulary's labels of that language
    kind: int  # preferred, alternative or hidden
    words: int
    letters: int
    is_name: bool
    qualifier: int  # a term, or 0


_LONGEST_LABEL = 12  # words; a longer one is a sentence that no text repeats
_MOST_BAGS = 4
_FOREIGN_LANGUAGES = 2
_SHORTEST_FOREIGN = 4  # letters; shorter words of other languages match by accident


def label_languages(vocabulary: Vocabulary, own: Sequence[str]) -> list[str]:
    """The texts' languages, then the others whose labels are looked for just as written."""
    others = sorted(set(vocabulary.languages) - set(own), key=lambda code: (code != "en", code))
    return [*own, *others[:_FOREIGN_LANGUAGES]]


def compile_patterns(vocabulary: Vocabulary, lexicons: Sequence[Lexicon]) -> Arrays:
    """File each pattern under its rarest term, so that common words start few comparisons."""
    bags: list[tuple[int, ...]] = []
    patterns: list[Pattern] = []
    languages = label_languages(vocabulary, [lexicon.language for lexicon in lexicons])
    for position, language in enumerate(languages):
        lexicon = lexicons[position] if position < len(lexicons) else None
        for bag, pattern in _patterns(vocabulary, position, language, lexicon):
            bags.append(bag)
            patterns.append(pattern)
    uses = Counter(chain.from_iterable(bags))
    bags = [tuple(sorted(bag, key=uses.__getitem__)) for bag in bags]
    table = np.array(patterns, np.int64).reshape(-1, len(Pattern._fields))
    terms = np.union1d(np.fromiter(uses, np.int64), table[:, -1])
    table[:, -1] = np.where(table[:, -1], terms.searchsorted(table[:, -1]), -1)
    anchors = terms.searchsorted(np.array([bag[0] for bag in bags], np.int64))
    order = anchors.argsort(kind="stable")
    others = [bags[at][1:] for at in order]
    return {
        "terms": terms,
        "uses": np.array([uses[value] for value in terms.tolist()], np.int32),
        "anchored": anchors[order].searchsorted(np.arange(len(terms) + 1)).astype(np.int32),
        "patterns": table[order].astype(np.int32),
        "seconds": terms.searchsorted([bags[at][:2][-1] for at in order]).astype(np.int32),
        "other_bounds": np.cumsum([0, *map(len, others)]).astype(np.int32),
        "others": terms.searchsorted(np.fromiter(chain(*others), np.int64)).astype(np.int32),
    }


def _patterns(
    vocabulary: Vocabulary, position: int, language: str, lexicon: Lexicon | None
) -> Iterator[tuple[tuple[int, ...], Pattern]]:
    labels = vocabulary.labels(language)
    stop_words = morphology_for(language, "none").stop_words
    split = [split_qualifier(text) for text in labels.texts]
    worded = [_content(forms_of(text), stop_words) for text, _ in split]
    # Where every label has a capital, a capital does not mark a name.
    marks_names = sum(text[:1].islower() for text, _ in split) > len(split) / 4
    reader = _LabelReader(lexicon, worded) if lexicon is not None else None
    written = cache(surface_term)
    rows = zip(labels.concepts.tolist(), labels.kinds.tolist(), split, worded, strict=True)
    for label, (concept, kind, (_, qualifier), words) in enumerate(
        progress(rows, "Reading labels", total=len(split), unit="label")
    ):
        letters = sum(map(len, words))
        if not 0 < len(words) <= _LONGEST_LABEL or (not reader and letters < _SHORTEST_FOREIGN):
            continue
        bags = {frozenset(map(written, words)): Form.WRITTEN}
        is_name = (marks_names and words[0][0].isupper()) or (letters < 5 and words[0].isupper())
        hint = 0
        if reader:
            bags |= reader.bags(words)
            is_name |= reader.readings(words[-1])[0].word_class == WordClass.PLACE and (
                words[-1][0].isupper()
            )
            if qualifier and (hints := forms_of(qualifier)):
                hint = term(reader.readings(hints[0])[0].lemma)
        for bag, form in bags.items():
            about = (position, label, kind, len(words), letters, is_name, hint)
            yield tuple(sorted(bag)), Pattern(concept, form, *about)


def _content(words: list[str], stop_words: frozenset[str]) -> list[str]:
    """Without the small words that join a phrase: "of", "ja", "der"."""
    if len(words) < 3:
        return words
    inner = [word for word in words[1:-1] if len(word) > 3 or word not in stop_words]
    return [words[0], *inner, words[-1]]


class _LabelReader:
    def __init__(self, lexicon: Lexicon, labels: list[list[str]]) -> None:
        self._morphology = morphology_for(lexicon.language, lexicon.analyzer)
        self.readings = cache(self._readings)
        self._parts = cache(self._find_parts)
        words = set(chain.from_iterable(labels)) if lexicon.guesses_parts else ()
        self._known = {self.readings(word)[-1].lemma for word in words}

    def bags(self, words: list[str]) -> dict[frozenset[int], Form]:
        lemmas = [dict.fromkeys(term(r.lemma) for r in self.readings(word)) for word in words]
        # The label "oleva" is not every form of "olla".
        form = (
            Form.ROOT if len(words) == 1 and self.readings(words[0])[0].participle else Form.LEMMAS
        )
        bags = {frozenset(bag): form for bag in islice(product(*lemmas), _MOST_BAGS)}
        bags.setdefault(frozenset(chain.from_iterable(map(self._parts, words))), Form.PARTS)
        if len(words) == 1 and (root := self.readings(words[0])[0].root):
            bags.setdefault(frozenset([term(root)]), Form.ROOT)
        return bags

    def _readings(self, word: str) -> list[Reading]:
        """A label is a noun phrase: "kuusi" is no "your moon" there, nor "alusta" an order."""
        readings = self._morphology.readings(word)
        plain = [r for r in readings if r.case == "n" and (r.plural or r.lemma == word.lower())]
        return plain or [r for r in readings if r.case == "g"] or list(readings[:2])

    def _find_parts(self, word: str) -> list[int]:
        reading = self.readings(word)[0]
        if reading.parts or reading.word_class != WordClass.UNKNOWN or not self._known:
            return [term(part) for part in reading.parts or [reading.lemma]]
        # With no dictionary, a compound is two words that the vocabulary has elsewhere.
        lower = word.lower()
        for cut in range(SHORTEST_PART + 1, len(lower) - SHORTEST_PART):
            head = self._morphology.readings(lower[cut:])[-1].lemma
            if head in self._known:
                for start in (lower[:cut], lower[:cut].removesuffix("s")):
                    if (modifier := self._morphology.readings(start)[-1].lemma) in self._known:
                        return [term(modifier), term(head)]
        return [term(reading.lemma)]
