"""From a word form to its readings, by the analyzer that the user chose."""

import threading
from collections.abc import Callable
from functools import cache

import Stemmer

from asiasana.errors import InputError, MissingExtraError
from asiasana.text import voikko
from asiasana.text.letters import lower_case, without_clitics
from asiasana.text.reading import Reading, WordClass
from asiasana.text.stop_words import function_words_of, stop_words_of
from asiasana.text.words import spelling

ANALYZERS = ("voikko", "simplemma", "spacy", "snowball", "prefix", "none")

_SHORTEST_STEM = 5
_PREFIX = 6  # letters
_SYMBOLS = "+#"

# Takes a lower-case word and whether it was capitalised.
Analyse = Callable[[str, bool], list[Reading]]


class Morphology:
    """Adds to an analyzer what all need: spelling, hyphens, endings after a colon, stop words."""

    def __init__(self, language: str, analyzer: str) -> None:
        self.language, self.analyzer = language, analyzer
        self._analyse = _ANALYSERS[analyzer](language)
        self.stop_words = stop_words_of(language, analyzer)
        self.function_words = function_words_of(language)
        # Whether a reading's root is only a stem, which unrelated words may share.
        self.has_stems = analyzer in ("simplemma", "prefix")

    def word(self, form: str) -> str:
        """The form as the analyzer and the lists of words take it."""
        return lower_case(without_clitics(spelling(form), self.language), self.language)

    def readings(self, form: str) -> tuple[Reading, ...]:
        """At least one, likeliest first. What is no word, such as a URL, has an empty lemma."""
        word, capitalised = self.word(form), form[:1].isupper()
        if word.isalpha():
            return tuple(self._analyse(word, capitalised))
        if ":" in word:  # EU:hun
            word = word.partition(":")[0]
        *firsts, last = [piece for piece in word.split("-") if piece] or [""]
        if not last:
            return (Reading("", WordClass.FUNCTION),)
        if last.isdigit() and not firsts:
            return (Reading(last, WordClass.NUMBER),)
        if (bare := last.rstrip(_SYMBOLS)) != last:  # "Erasmus+" is Erasmus too, but "C#" not C
            readings = [Reading(last, WordClass.NAME)]
            readings += self._analyse(bare, capitalised) if len(bare) > 2 else []
        else:
            readings = self._analyse(last + "-" if word.endswith("-") else last, capitalised)
        if not firsts:
            return tuple(readings)
        # Analyzers know few hyphenated words whole, but most of their halves.
        parts = [p for first in firsts for p in _parts(self._analyse(first + "-", False)[0])]
        pieces = [*firsts] if len(parts) == len(firsts) else parts
        opening = "-".join(firsts) + "-"
        return tuple(
            reading._replace(
                lemma=opening + reading.lemma,
                parts=(*parts, *_parts(reading)),
                pieces=(*pieces, *(reading.pieces or [reading.lemma])),
                root=reading.root and opening + reading.root,
            )
            for reading in readings
        )


def default_analyzer(language: str) -> str:
    if language == "fi":
        return "voikko"
    return "simplemma" if language in ("en", "se", "sv") else stemming_analyzer(language)


def stemming_analyzer(language: str) -> str:
    return "snowball" if _stemmer(language) else "prefix"


@cache
def morphology_for(language: str, analyzer: str | None = None) -> Morphology:
    if analyzer is None:
        return morphology_for(language, default_analyzer(language))
    if analyzer not in ANALYZERS:
        raise InputError(
            f"there is no analyzer '{analyzer}'", remedy=f"Use one of {', '.join(ANALYZERS)}."
        )
    return Morphology(language, analyzer)


def _parts(reading: Reading) -> tuple[str, ...]:
    return reading.parts or (reading.lemma,)


def _unchanged(language: str) -> Analyse:
    return lambda word, _: [Reading(word.rstrip("-"))]


def _prefix(language: str) -> Analyse:
    """Truncation, which serves any language that inflects at the end of a word."""

    def analyse(word: str, _: bool) -> list[Reading]:
        word = word.rstrip("-")
        return [Reading(word, root=word[:_PREFIX] if len(word) > _PREFIX else "")]

    return analyse


def _stemmer(language: str) -> Stemmer.Stemmer | None:
    try:
        return Stemmer.Stemmer({"nb": "no", "nn": "no"}.get(language, language), 0)
    except KeyError:
        return None


def _snowball(language: str) -> Analyse:
    if (stemmer := _stemmer(language)) is None:
        raise InputError(
            f"Snowball has no stemmer for the language '{language}'",
            remedy="Give a two-letter code such as fi, sv or en, or leave out --analyzer.",
        )
    lock = threading.Lock()

    def analyse(word: str, _: bool) -> list[Reading]:
        with lock:
            return [Reading(stemmer.stemWord(word.rstrip("-")))]

    return analyse


def _simplemma(language: str) -> Analyse:
    """Lemmas from a dictionary, with the stem as their root."""
    from asiasana.text.lemmas import LemmaDictionary

    dictionary = LemmaDictionary(language)
    stemmed = _ANALYSERS[stemming_analyzer(language)](language)

    def analyse(word: str, capitalised: bool) -> list[Reading]:
        word = word.rstrip("-")
        if language == "en":
            word = word.removesuffix("'s")
            # "Developing" and "developed" countries are two subjects, and "learning" is a noun.
            lemmas = [word] if word.endswith(("ing", "ed")) else dictionary.lemmas(word)
        else:
            lemmas = dictionary.lemmas(word)
        [guess] = stemmed(lemmas[0] if lemmas else word, capitalised)
        stem = guess.root or guess.lemma
        first, *others = lemmas or [stem if word == stem + "s" else word]
        return [Reading(first, root=stem if stem != first else ""), *map(Reading, others)]

    return analyse


def _voikko(language: str) -> Analyse:
    if language != "fi":
        raise InputError(
            f"Voikko analyses Finnish only, not '{language}'",
            remedy="Leave out --analyzer, or use snowball.",
        )
    stem = _snowball(language)

    def analyse(word: str, capitalised: bool) -> list[Reading]:
        if readings := voikko.analyse(word, capitalised):
            return readings
        if word.endswith("-"):
            return analyse(word[:-1], capitalised)
        # A word that the dictionary lacks may be in its base form, or inflected.
        # A short stem would match labels by accident.
        stems = [guess for guess in stem(word, capitalised) if len(guess.lemma) >= _SHORTEST_STEM]
        return list(dict.fromkeys([Reading(word), *stems]))

    return analyse


_UNIVERSAL_CLASSES = {
    "NOUN": WordClass.NOUN,
    "PROPN": WordClass.NAME,
    "ADJ": WordClass.ADJECTIVE,
    "VERB": WordClass.VERB,
    "NUM": WordClass.NUMBER,
    "X": WordClass.UNKNOWN,
}


def _spacy(language: str) -> Analyse:
    try:
        import spacy
    except ImportError:
        raise MissingExtraError.of("spacy") from None
    names = sorted(n for n in spacy.util.get_installed_models() if f"_{language}_" in f"_{n}")
    if not names:
        genre = "web" if language in ("en", "zh") else "news"
        raise InputError(
            f"no spaCy model for '{language}' is installed",
            remedy=f"Install one: python -m spacy download {language}_core_{genre}_md",
        )
    pipeline = spacy.load(names[0], exclude=["parser", "ner", "senter"])

    def analyse(word: str, capitalised: bool) -> list[Reading]:
        word = word.rstrip("-")
        alone = spacy.tokens.Doc(pipeline.vocab, [word.capitalize() if capitalised else word])
        [token] = pipeline(alone)
        word_class = _UNIVERSAL_CLASSES.get(token.pos_, WordClass.FUNCTION)
        return [Reading(token.lemma_.lower() or word, word_class)]

    return analyse


_ANALYSERS: dict[str, Callable[[str], Analyse]] = {
    "voikko": _voikko,
    "simplemma": _simplemma,
    "prefix": _prefix,
    "spacy": _spacy,
    "snowball": _snowball,
    "none": _unchanged,
}
