"""The shipped numbers, and which concepts of a vocabulary they are about."""

from functools import cache
from pathlib import Path

import numpy as np
from scipy.sparse import csr_matrix

from asiasana.plumbing.storage import Arrays, read_folder
from asiasana.signals.batch import Reader
from asiasana.signals.pairs import find
from asiasana.signals.sparse import indicator
from asiasana.text.morphology import default_analyzer
from asiasana.vocabulary.yso import numbered_concepts, places_and_times

FOLDER = Path(__file__).parents[2] / "finna"
KIND, VERSION = "pretrained knowledge", 1
LANGUAGES = "fi", "sv", "en"
_LEAST_KNOWN = 0.2  # of a vocabulary's concepts; one with fewer is another vocabulary
_ENOUGH = 5000  # known concepts, however many others there are


@cache
def shipped() -> Arrays:
    return read_folder(FOLDER, KIND, VERSION)[1]


def known_concepts(reader: Reader) -> csr_matrix | None:
    """From the shipped concepts to the reader's; None if the knowledge is of no use to it."""
    numbers, concepts = numbered_concepts(reader.vocabulary).T
    # Its terms are hashes of what the default analyzers make of words.
    if not len(numbers) or any(
        own.language not in LANGUAGES or own.analyzer != default_analyzer(own.language)
        for own in reader.lexicons
    ):
        return None
    which, rows = find(shipped()["numbers"], numbers)
    topics = np.count_nonzero(~places_and_times(reader.vocabulary))
    if len(which) < np.clip(_LEAST_KNOWN * topics, 1, _ENOUGH):
        return None
    shape = len(shipped()["numbers"]), len(reader.vocabulary)
    return indicator(rows, concepts[which], shape).sign()
