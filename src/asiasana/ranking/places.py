"""Scores places and times by rule, where no training document shows how they are used."""

import numpy as np

from asiasana.ranking.stage import Stage, Step, Supervision, Trace, logistic
from asiasana.signals.pairs import documents_of, ranks
from asiasana.signals.places import SETTING

_FEWEST_EXAMPLES = 0.02  # of the subjects; with so many places among them, the ranker has learned
_NAMES = (
    "pretrained_place",
    "pretrained_place_mentions",
    "pretrained_place_title",
    "words",
    "qualifier",
)


class PlaceRule(Stage):
    name, group, learned = "place_rule", SETTING, False

    @classmethod
    def fit(cls, trace: Trace, supervision: Supervision) -> Stage | None:
        if not set(_NAMES) <= set(supervision.features):
            return None
        places = trace.candidates.row(_NAMES[0])[supervision.right(trace.candidates.keys)]
        return cls() if places.sum() <= _FEWEST_EXAMPLES * len(places) else None

    @property
    def uses(self) -> tuple[str, ...]:
        return _NAMES

    def apply(self, trace: Trace) -> Step:
        keys, scores, _ = trace.last
        columns = trace.candidates.row(_NAMES[0]).nonzero()[0]
        _, mentions, title, words, qualifier = trace.candidates.take(columns).only(_NAMES).values
        most = ranks(documents_of(keys[columns]), mentions)[1]
        # It must be in the title, or be named often for the text's length and its other places.
        density = np.log((mentions + 0.01) / np.maximum(words / 40, 1) ** 0.6)
        odds = -2.9 + 1.9 * title + 1.3 * density.clip(None, 1.5) + 1.3 * mentions / most.clip(1)
        # One that needs a qualifier to be told from its namesakes is more often a surname.
        odds -= 2 * (qualifier < 0)
        scores = scores.copy()
        scores[columns] = logistic(odds)
        return Step(keys, scores)
