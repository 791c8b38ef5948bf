"""One way to understand a word form."""

from enum import IntEnum
from typing import NamedTuple


class WordClass(IntEnum):
    UNKNOWN = 0
    NOUN = 1
    NAME = 2
    PLACE = 3
    ADJECTIVE = 4
    VERB = 5
    NUMBER = 6
    FUNCTION = 7


class Reading(NamedTuple):
    """A lower-case base form and how the word was made from it.

    For "tekijänoikeuslaissa", `parts` is (tekijä, oikeus, laki) and `pieces`, the same parts as
    they stand in the lemma, (tekijän, oikeus, laki). Both are empty for a simple word. `root`
    is what a derived word comes from: "runoilla" for "runoilija". `case` and `plural` are known
    for Finnish only; the case is Voikko's code, "n" for the nominative and "g" for the genitive.
    """

    lemma: str
    word_class: WordClass = WordClass.UNKNOWN
    parts: tuple[str, ...] = ()
    pieces: tuple[str, ...] = ()
    root: str = ""
    case: str = ""
    plural: bool = False
    participle: bool = False  # then the lemma is the verb
