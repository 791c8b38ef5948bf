"""A model from a vocabulary alone."""

from typing import Any

import numpy as np

from asiasana import __version__
from asiasana.model import Model
from asiasana.ranking.ranker import Calibration, Ranker
from asiasana.signals.associative import Associations
from asiasana.signals.associative.labels import Labels
from asiasana.signals.associative.signal import Lesson
from asiasana.signals.candidates import Signals
from asiasana.signals.knowledge import Knowledge
from asiasana.signals.observing import Observer
from asiasana.signals.usage import Usage
from asiasana.signals.weighting import Weighting
from asiasana.training.prior import read_prior


def untrained_signals(observer: Observer) -> Signals:
    vocabulary = observer.vocabulary
    counts, concepts = observer.label_examples()
    weighting = Weighting.learn(counts[:0], counts)
    labels = weighting.vectors(counts)
    associations = Associations.learn(
        weighting, Lesson(labels[:0], concepts[:0], labels, concepts, concepts[:0], 0), [Labels]
    )
    usage = Usage.learn(concepts[:0], concepts[:0], np.zeros(0), vocabulary)
    return Signals(vocabulary, vocabulary.select(), Knowledge(usage, associations))


def untrained_model(observer: Observer) -> Model:
    signals = untrained_signals(observer)
    ranker, manifest = read_prior("untrained")
    info = describe(observer, signals, ranker, Calibration(), manifest["cut"])
    return Model(observer, signals, ranker, info)


def describe(
    observer: Observer,
    signals: Signals,
    ranker: Ranker,
    calibration: Calibration,
    cut: tuple[int, float],
) -> dict[str, Any]:
    """The part of a manifest that needs no corpus."""
    learned = signals.own.associations
    return {
        "method": "untrained",
        "made_by": f"asiasana {__version__}",
        "trained": None,
        "languages": [lexicon.language for lexicon in observer.lexicons],
        "analyzers": [lexicon.analyzer for lexicon in observer.lexicons],
        "vocabulary": {
            "fingerprint": observer.vocabulary.fingerprint,
            "concepts": len(observer.vocabulary),
        },
        "signals": ["lexical", *(signal.name for signal in (learned.signals if learned else ()))],
        "features": sorted({*ranker.forest.names, *(ranker.screen.names if ranker.screen else ())}),
        "calibration": calibration._asdict(),
        "cut": {"limit": cut[0], "threshold": cut[1]},
    }
