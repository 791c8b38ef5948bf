"""How common words are in a language at large."""

from collections import defaultdict


def commonness_in(language: str) -> defaultdict[str, int]:
    """Tenths of a Zipf unit by lower-case word: 30 is once in a million words, 60 in a thousand.

    A word that is rarer than that, or in a language that has no list, gets 0.
    """
    from wordfreq import available_languages, read_cBpack

    path = available_languages("small").get({"no": "nb"}.get(language, language))
    bands = read_cBpack(path) if path else []  # band n has the frequency -n centibels
    return defaultdict(int, {word: 90 - n // 10 for n, band in enumerate(bands) for word in band})
