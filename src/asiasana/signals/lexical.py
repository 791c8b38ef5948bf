"""The lexical signal: how often, where and how surely a text names each concept."""

import numpy as np

from asiasana.signals.features import Features
from asiasana.signals.matching import Match, Matches
from asiasana.signals.pairs import documents_of, opens_run, ranks
from asiasana.text.analysis import Analysed
from asiasana.text.lexicon import CAPITALISED, CLASS_MASK, CLASS_SHIFT, GENITIVE, PLURAL, STOP_WORD
from asiasana.text.reading import WordClass
from asiasana.text.words import SPACE, STOP

# What one mention of each kind counts for.
_WEIGHTS = np.array([1, 1, 0.5, 0.8, 0.3, 0.4, 0.5, 0.2, 0.2, 0.2, 0.3], np.float32)
_NESTED_WEIGHT = 0.5
_HOW = tuple(how.name.lower() for how in Match)


def describe_mentions(text: Analysed, matches: Matches) -> Features:
    """Features that need no training."""
    firsts, lasts, how, pattern = matches.firsts, matches.lasts, matches.how, matches.patterns
    opens = opens_run(matches.keys)
    runs, candidate = opens.nonzero()[0], opens.cumsum() - 1
    keys = matches.keys[runs]
    documents = documents_of(keys)
    nested, senses = _rivals(matches, len(text.texts))
    weight = _WEIGHTS[how] * np.where(nested, _NESTED_WEIGHT, 1)
    flags, gaps = text.flags[lasts], text.words.gaps
    word_class = flags >> CLASS_SHIFT & CLASS_MASK
    inner = gaps[firsts] < STOP
    # A label between punctuation marks is a heading, an item of a list or a quoted term.
    closed = gaps.take(lasts + 1, mode="clip") > SPACE
    closed |= lasts + 1 == len(gaps)
    place = firsts - text.first_words[text.texts[firsts]]
    shares = {
        "preferred": pattern.kind == 0,
        "nested": nested,
        "capitalised": ((text.flags[firsts] & CAPITALISED) > 0) & inner & (place > 0),
        "verb": word_class == WordClass.VERB,
        "adjective": word_class == WordClass.ADJECTIVE,
        "stop_word": (flags & STOP_WORD) > 0,
        "plural": (flags & PLURAL) > 0,
        "genitive": (flags & GENITIVE) > 0,
        "phrase_end": closed,
        "phrase_start": (gaps[firsts] > SPACE) | (place == 0),
        "senses": senses,
    }
    sums = np.add.reduceat(np.array([weight, *shares.values()], np.float32), runs, axis=1)
    written = text.words.ends[lasts] - text.words.starts[firsts]
    peaks = {
        "match": len(Match) - how,
        "title": text.in_title[firsts] * weight,
        "length": pattern.words,
        "letters": pattern.letters,
        "coverage": pattern.letters / written,
        "name": pattern.is_name,
        "plural_label": pattern.plural,
        "qualifier": matches.qualified,
        "label_rarity": 1 / matches.commonness,
        "last": place,
    }
    highest = np.maximum.reduceat(np.array(list(peaks.values()), np.float32), runs, axis=1)
    by_how = np.bincount(how * len(runs) + candidate, minlength=len(Match) * len(runs))
    by_how = by_how.reshape(len(Match), len(runs))
    count, strength, size = by_how.sum(axis=0), sums[0], text.lengths[documents]
    first, last = place[runs] / size, highest[-1] / size
    _, best = ranks(documents, strength)
    rows = {
        **dict(zip(peaks, highest, strict=True)),
        **dict(zip(shares, sums[1:] / count, strict=True)),
        **dict(zip(_HOW, by_how, strict=True)),
        "count": count,
        "strength": strength,
        "strength_ratio": strength / best,
        "tf": strength / size,
        "first_word": place[runs] + 1,
        "first": first,
        "last": last,
        "spread": last - first,
    }
    return Features.of(keys, rows)


def _rivals(matches: Matches, words: int) -> tuple[np.ndarray, np.ndarray]:
    """Whether each mention lies inside a longer one, and how many concepts claim its words."""
    firsts, lasts = matches.firsts, matches.lasts
    whole = matches.how <= Match.REGROUPED
    extent = np.where(whole, (lasts - firsts) * 2 + 1, 0)
    widest = np.zeros(words, np.int64)
    np.maximum.at(widest, firsts, extent)
    np.maximum.at(widest, lasts, extent)
    nested = np.minimum(widest[firsts], widest[lasts]) > extent
    claims = np.bincount(firsts[whole & ~nested], minlength=words)
    return nested, claims[firsts]
