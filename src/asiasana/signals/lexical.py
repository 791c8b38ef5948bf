"""The lexical signal: how often, where and how surely a text names each concept."""

import numpy as np

from asiasana.signals.features import Features
from asiasana.signals.matching import Matches, MatchKind
from asiasana.signals.pairs import documents_of, opens_run, ranks
from asiasana.text.analysis import Analysed
from asiasana.text.lexicon import CAPITALISED, CLASS_MASK, CLASS_SHIFT, GENITIVE, PLURAL, STOP_WORD
from asiasana.text.reading import WordClass
from asiasana.text.words import SPACE, STOP

# What one mention of each kind counts for.
_WEIGHTS = np.array([1, 1, 0.5, 0.8, 0.3, 0.4, 0.5, 0.2, 0.2, 0.2, 0.3], np.float32)
_NESTED_WEIGHT = 0.5
_STOP_WORD_WEIGHT = 0.1
_NEAR = 4  # words
_OPENING = 60  # words, over which the weight of an early mention falls to a third


def describe_mentions(text: Analysed, matches: Matches) -> Features:
    """Features that need no training."""
    firsts, lasts, how, pattern = matches.firsts, matches.lasts, matches.how, matches.patterns
    runs = opens_run(matches.keys).nonzero()[0]
    keys = matches.keys[runs]
    documents = documents_of(keys)
    nested, senses = _rivals(matches, len(text.texts))
    flags, gaps = text.flags[lasts], text.words.gaps
    # "voi" is "can" far more often than "butter".
    stop_word = (flags & text.flags[firsts] & STOP_WORD) > 0
    weight = _WEIGHTS[how] * np.where(nested, _NESTED_WEIGHT, 1)
    weight[stop_word] *= _STOP_WORD_WEIGHT
    word_class = flags >> CLASS_SHIFT & CLASS_MASK
    inner = gaps[firsts] < STOP
    # A label between punctuation marks is a heading, an item of a list or a quoted term.
    owners = documents_of(matches.keys)
    opening, closing = text.first_words[owners], text.first_words[1:][owners]
    closed = (gaps.take(lasts + 1, mode="clip") > SPACE) | (lasts + 1 == closing)
    place = firsts - opening
    opened = (gaps[firsts] > SPACE) | (place == 0)
    verbatim = (how == MatchKind.VERBATIM) & ~stop_word
    totals = {
        "strength": weight,
        "count": np.ones(len(how)),
        "verbatim": verbatim,
        "inflected": how == MatchKind.INFLECTED,
        "in_compound": (how == MatchKind.COMPOUND_HEAD) | (how == MatchKind.COMPOUND_MODIFIER),
        "scattered": how == MatchKind.SCATTERED,
        "listed": verbatim & opened & closed,
        "early": weight * np.exp(place / -_OPENING),
    }
    shares = {
        "preferred": pattern.kind == 0,
        "nested": nested,
        "capitalised": ((text.flags[firsts] & CAPITALISED) > 0) & inner & (place > 0),
        "verb": word_class == WordClass.VERB,
        "adjective": word_class == WordClass.ADJECTIVE,
        "plural": (flags & PLURAL) > 0,
        "genitive": (flags & GENITIVE) > 0,
        "phrase_end": closed,
        "phrase_start": opened,
        "senses": senses,
    }
    sums = np.add.reduceat(np.array([*totals.values(), *shares.values()], np.float32), runs, 1)
    verbatim_before = np.bincount(lasts[verbatim] + 1, minlength=len(gaps) + 1).clip(0, 1).cumsum()
    around = verbatim_before[np.minimum(lasts + _NEAR + 1, closing)]
    around -= verbatim_before[np.maximum(firsts - _NEAR, opening)]
    written = text.words.ends[lasts] - text.words.starts[firsts]
    peaks = {
        "match": len(MatchKind) - how,
        "title": text.in_title[firsts] * weight,
        "length": pattern.words,
        "letters": pattern.letters,
        "coverage": pattern.letters / written,
        "name": pattern.is_name,
        "among_labels": around * verbatim,
        "qualifier": matches.qualified,
        "label_rarity": 1 / matches.uses,
        "last": place,
    }
    highest = np.maximum.reduceat(np.array(list(peaks.values()), np.float32), runs, axis=1)
    strength, count, size = sums[0], sums[1], text.lengths[documents]
    first, last = place[runs] / size, highest[-1] / size
    _, best = ranks(documents, strength)
    rows = {
        **dict(zip(peaks, highest, strict=True)),
        **dict(zip(shares, sums[len(totals) :] / count, strict=True)),
        **dict(zip(totals, sums, strict=False)),
        "strength_ratio": strength / best,
        "tf": strength / size,
        "first_word": place[runs] + 1,
        "first": first,
        "last": last,
        "spread": last - first,
    }
    return Features.of(keys, rows)


def named_whole(mentions: Features) -> np.ndarray:
    """Which candidates have a label in the text as words of its own, not loosely."""
    return mentions.row("match") >= len(MatchKind) - MatchKind.REGROUPED


def _rivals(matches: Matches, words: int) -> tuple[np.ndarray, np.ndarray]:
    """Whether each mention lies inside a longer one, and how many concepts claim its words."""
    firsts, lasts = matches.firsts, matches.lasts
    whole = matches.how <= MatchKind.REGROUPED
    extent = np.where(whole, (lasts - firsts) * 2 + 1, 0)
    widest = np.zeros(words, np.int64)
    np.maximum.at(widest, firsts, extent)
    np.maximum.at(widest, lasts, extent)
    nested = np.minimum(widest[firsts], widest[lasts]) > extent
    claims = np.bincount(firsts[whole & ~nested], minlength=words)
    return nested, claims[firsts]
