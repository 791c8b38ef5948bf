"""Which language a text is in, when it may be in any."""

from collections.abc import Sequence

from asiasana.text.language import can_detect, language_scores
from asiasana.text.lexicon import CLASS_MASK, CLASS_SHIFT, Lexicon
from asiasana.text.stop_words import stop_words_of
from asiasana.text.words import forms_of

_PIECE = 200  # characters
_LONG_WORD = 5  # letters; shorter words are Finnish by accident
_FEWEST_LETTERS = 12
# How many times likelier than the indexer's own another language must be.
_OFFERED, _FOREIGN = 12, 1000


def identify(text: str, lexicons: Sequence[Lexicon], offered: Sequence[str]) -> str:
    """One of the lexicons' languages, unless the text is clearly in an `offered` one, or very
    clearly in yet another. A short or doubtful text is in the first."""
    own = [lexicon.language for lexicon in lexicons]
    words = [word for word in forms_of(_sample(text, 3)) if word.isalpha()]
    if sum(map(len, words)) < _FEWEST_LETTERS:
        return own[0]
    # The dictionary and the stop words settle most texts, and spare loading the identifier.
    for lexicon in lexicons:
        if lexicon.analyzer == "voikko" and _is_finnish(words, lexicon):
            return lexicon.language
    for language in ("en", "sv"):
        stop_words = stop_words_of(language, "simplemma")
        found = [word for word in words if word in stop_words]
        if language in offered and len(set(found)) >= 8 and len(found) > 0.33 * len(words):
            return language
    if not can_detect(own):
        return own[0]
    # What is left may be a table or a list, which can look like anything, so more is read.
    wider = " ".join(filter(str.isalpha, forms_of(_sample(text, 20))))
    scores = dict(language_scores(wider, None, len(wider)))
    best = max(own, key=scores.__getitem__)
    for others, lead in (offered, _OFFERED), (scores, _FOREIGN):
        other = max(others, key=lambda language: scores.get(language, 0), default=best)
        if scores.get(other, 0) > lead * scores[best] and other != "zxx":
            best = other
    return best


def _sample(text: str, pieces: int) -> str:
    if len(text) <= pieces * _PIECE:
        return text
    # A report opens and ends with lists and summaries in other languages.
    first, last = (0, len(text)) if len(text) < 20_000 else (len(text) // 6, len(text) * 2 // 3)
    starts = (first + (last - first) * piece // pieces for piece in range(pieces))
    return " ".join(text[start : start + _PIECE] for start in starts)


def _is_finnish(words: list[str], lexicon: Lexicon) -> bool:
    """Finnish often quotes titles in other languages, so a part of the words is enough."""
    long = [word for word in words if len(word) >= _LONG_WORD]
    known = sum(bool(lexicon[word][0] >> CLASS_SHIFT & CLASS_MASK) for word in long)
    return known >= max(len(long) / 2, 1) or (known >= 8 and known > 0.3 * len(long))
