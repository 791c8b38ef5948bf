"""What languages do differently with letters: case, optional accents, apostrophes."""

import re
import unicodedata

# Letters with marks that are letters of their own, which no writer leaves unmarked.
_OWN_LETTERS = {
    **dict.fromkeys(("fi", "sv"), "åäö"),
    **dict.fromkeys(("da", "nb", "nn", "no"), "åæø"),
    "de": "äöü",
    "es": "ñ",
    "et": "õäöü",
}
_SHORTEST_UNACCENTED = 4  # letters; in a shorter word an accent makes another word: "idé", "ide"
_ACCENT = re.compile("[\u0300-\u036f]")
_UNDECOMPOSED = str.maketrans({"ł": "l", "ø": "o", "đ": "d", "ı": "i", "œ": "oe", "æ": "ae"})

_TURKIC = ("az", "tr")
_ELIDED = {
    "ca": re.compile(r"^[dlmnst]'(?=.)"),
    "fr": re.compile(r"^(?:[cdjlmnst]|(?:jus|lors|puis|quoi)?qu)'(?=.)"),
    "ga": re.compile(r"^[bdm]'(?=.)"),
    "it": re.compile(r"^(?:[cdlmnstv]|gl|un|(?:a|co|da|de|ne|que|su)ll|quest|senz)'(?=.)"),
    "oc": re.compile(r"^(?:[dlmnst]|qu)'(?=.)"),
    # Here the apostrophe parts a name from its ending: "İstanbul'da".
    **dict.fromkeys(_TURKIC, re.compile(r"(?<=.)'.*")),
}


def lower_case(word: str, language: str = "") -> str:
    if language in _TURKIC:
        word = word.replace("I", "ı")
    return word.replace("İ", "i").lower()


def without_clitics(word: str, language: str) -> str:
    """The word less what an apostrophe joins to it: "eau" of "l'eau"."""
    if "'" not in word or language not in _ELIDED:
        return word
    elided = _ELIDED[language].search(lower_case(word, language))
    return word[: elided.start()] + word[elided.end() :] if elided else word


def unaccented(word: str, language: str) -> str:
    """The word as people write it who leave out the accents that they may."""
    if word.isascii() or len(word) < _SHORTEST_UNACCENTED:
        return word
    own = _OWN_LETTERS.get(language, "") + "йїў"
    return re.sub(f"[^\0-\x7f{own}{own.upper()}]", lambda letter: _plain(letter[0]), word)


def _plain(letter: str) -> str:
    bare = _ACCENT.sub("", unicodedata.normalize("NFD", letter))
    if (plain := bare.lower().translate(_UNDECOMPOSED)) != bare.lower():
        return plain if letter.islower() else plain.upper()
    return unicodedata.normalize("NFC", bare)
