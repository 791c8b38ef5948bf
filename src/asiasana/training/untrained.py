"""A model from a vocabulary alone."""

import numpy as np
from scipy.sparse import csr_matrix

from asiasana import __version__
from asiasana.corpus.document import Document
from asiasana.model import Model
from asiasana.ranking.calibration import Calibration
from asiasana.ranking.trees import Ranker, Screen
from asiasana.signals.batch import Reader
from asiasana.signals.observed import Observed
from asiasana.signals.signal import NOTHING, Memo, Signal, TrainingSet, observers_of
from asiasana.training.prior import read_prior
from asiasana.training.settings import TrainingSettings


def untrained_signals(reader: Reader) -> list[Signal]:
    """The signals that need no documents, fitted to none."""
    signals = [own for own in TrainingSettings().signals(reader.vocabulary) if own.suits(0)]
    observed = Observed.of(reader.read([Document("")]), observers_of(signals)).take(NOTHING)
    subjects = csr_matrix((0, len(reader.vocabulary)), dtype=np.float32)
    corpus = TrainingSet(reader, observed, NOTHING, subjects, 0, Memo())
    return [signal.fitted(corpus) for signal in signals]


def untrained_model(reader: Reader) -> Model:
    forests, (limit, threshold) = read_prior("untrained")
    calibration = Calibration.of()
    about = {
        "method": "untrained",
        "made_by": f"asiasana {__version__}",
        "trained": None,
        "calibration": calibration.line,
        "cut": {"limit": limit, "threshold": threshold},
    }
    stages = [Screen(forests["screen"].arrays), Ranker(forests["forest"].arrays), calibration]
    return Model(reader, reader.vocabulary.select(), untrained_signals(reader), stages, about)
