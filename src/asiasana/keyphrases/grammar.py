"""Which runs of words are noun phrases. This much works for any language that has stop words."""

from collections.abc import Sequence
from enum import IntEnum
from typing import ClassVar, Generic, NamedTuple, TypeVar

import numpy as np

from asiasana.text.lexicon import surface_term, term
from asiasana.text.morphology import morphology_for
from asiasana.text.reading import Reading, WordClass

T = TypeVar("T")

_MEMORY = 200_000  # forms
_ENDING = 3  # letters


class Tag(IntEnum):
    NOUN = 0
    NAME = 1
    GERUND = 2
    ADJECTIVE = 3
    PARTICIPLE = 4
    NUMBER = 5
    VERB = 6
    VAGUE = 7  # an adverb, or an adjective or a noun that says nothing of the subject
    # The closed classes.
    DETERMINER = 8
    PREPOSITION = 9
    OF = 10
    TO = 11
    CONJUNCTION = 12
    BEFORE_VERB = 13  # a modal verb or a subject pronoun
    AUXILIARY = 14
    FUNCTION = 15
    BREAK = 16  # punctuation, as a word's neighbour


class WordForm(NamedTuple, Generic[T]):
    """What a form is out of context: numbers, or for many words, arrays."""

    tag: T
    stem: T  # hashes of the base form, of the form in lower case, and of its last letters
    form: T
    ending: T
    rival: T  # the hash of another noun that it may be a form of, or 0
    letters: T  # of the base form
    capitals: T
    plural: T
    inflection: T  # a grammar's own code


Columns = WordForm[np.ndarray]


_TAGS = {
    WordClass.UNKNOWN: Tag.NOUN,
    WordClass.NOUN: Tag.NOUN,
    WordClass.NAME: Tag.NAME,
    WordClass.PLACE: Tag.NAME,
    WordClass.ADJECTIVE: Tag.ADJECTIVE,
    WordClass.VERB: Tag.VERB,
    WordClass.NUMBER: Tag.NUMBER,
    WordClass.FUNCTION: Tag.FUNCTION,
}


class Grammar(dict[str, WordForm[int]]):
    """Words by form."""

    longest: ClassVar[int] = 3  # words in a phrase
    # Whether a phrase must be a noun phrase to have a base form; else training may find others.
    strict: ClassVar[bool] = False
    # Whether the shorter noun phrases inside a noun phrase are candidates without training.
    nested: ClassVar[bool] = True
    # Without training, what a phrase of several words and a name count for, beside one noun.
    phrase_weight: ClassVar[float] = 1
    name_weight: ClassVar[float] = 1

    def __init__(self, language: str, analyzer: str | None = None) -> None:
        self.morphology = morphology_for(language, analyzer)

    def __missing__(self, form: str) -> WordForm[int]:
        if len(self) >= _MEMORY:
            self.clear()
        readings = self.readings(form)
        best = readings[0]
        base = readings[-1].lemma if best.word_class == WordClass.UNKNOWN else best.lemma
        tag, plural, inflection = self.classify(form, best)
        hashes = term(base or form), surface_term(form), surface_term(form[-_ENDING:])
        nouns = (r.lemma for r in readings if r.word_class == WordClass.NOUN and r.lemma != base)
        rival = next(map(term, nouns), 0) if tag == Tag.NOUN else 0
        capitals = min(sum(map(str.isupper, form)), 2)
        word = self[form] = WordForm(tag, *hashes, rival, len(base), capitals, plural, inflection)
        return word

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.morphology.language, self.morphology.analyzer)

    def readings(self, form: str) -> Sequence[Reading]:
        return self.morphology.readings(form)

    def classify(self, form: str, reading: Reading) -> tuple[Tag, bool, int]:
        """A form's tag, whether it is a plural, and its inflection."""
        common = len(form) < 2 or form.lower() in self.morphology.stop_words
        return Tag.FUNCTION if common else _TAGS[reading.word_class], reading.plural, 0

    def in_context(self, words: Columns, joined: np.ndarray) -> np.ndarray:
        """The tags, given which words follow the one before with nothing but space between."""
        return words.tag

    def continues(self, words: Columns, tags: np.ndarray) -> np.ndarray:
        """Whether each word can be in one noun phrase with the word before it."""
        return (tags <= Tag.PARTICIPLE) & (before(tags) <= Tag.PARTICIPLE)

    def base_form(self, forms: Sequence[str], head: int, gap: int) -> str:
        """A noun phrase as an index would list it, given its last stem and the gap before it."""
        return " ".join(forms)


def before(values: np.ndarray) -> np.ndarray:
    """Each word's left neighbour, which means something only where the two are joined."""
    return np.roll(values, 1)


def after(values: np.ndarray) -> np.ndarray:
    return np.roll(values, -1)


def neighbours(tags: np.ndarray, joined: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The tags on either side of each word."""
    return np.where(joined, before(tags), Tag.BREAK), after(np.where(joined, tags, Tag.BREAK))
