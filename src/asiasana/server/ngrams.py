"""ARPA's candidate generation: the phrases of a text, for a client to look up by itself."""

import re

from asiasana.text.morphology import morphology_for

_LONGEST = 3  # words
_WORD = r"\w+(?:[-:'’]\w+)*"
_RUN = re.compile(rf"{_WORD}(?:\s+{_WORD})*")  # no phrase goes over punctuation


def ngrams(text: str, language: str) -> dict[str, list[str]]:
    """Each phrase as written, with its last word in base form and with all: how it was written."""
    morphology, found = morphology_for(language), dict[str, dict[str, None]]()

    def base(word: str) -> str:
        lemma = next((reading.lemma for reading in morphology.readings(word)), word)
        return lemma[:1].upper() + lemma[1:] if word[0].isupper() else lemma

    for run in _RUN.findall(text):
        words = run.split()
        bases = list(map(base, words))
        for start in range(len(words)):
            for end in range(start + 1, min(start + _LONGEST, len(words)) + 1):
                written = words[start:end]
                for form in written, [*written[:-1], bases[end - 1]], bases[start:end]:
                    found.setdefault(" ".join(form), {})[" ".join(written)] = None
    return {ngram: list(forms) for ngram, forms in found.items()}
