"""Rebuild the two rankers that ship in the package. Run it whenever a feature changes.

One ranks with no training, and the other steadies a ranker that has few documents to learn
from. They are trees over features that depend on no vocabulary or language, so they hold no
text or concept of the data. `kysy` is left out, so that it can test them.
"""

import random
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from public_corpora import CORPORA

from asiasana.plumbing.storage import nest, write_folder
from asiasana.ranking.ranker import Ranker
from asiasana.signals.associative import SIGNALS
from asiasana.signals.candidates import Signals
from asiasana.signals.features import Features
from asiasana.signals.observing import Observer
from asiasana.signals.pairs import documents_of
from asiasana.training import prior
from asiasana.training.calibration import choose_cut
from asiasana.training.examples import Examples
from asiasana.training.fitting import is_subject, usable
from asiasana.training.folds import learner
from asiasana.training.rankers import boost_ranker
from asiasana.training.settings import TrainingSettings
from asiasana.training.untrained import untrained_signals

# Corpus, documents, and the fewest and most characters of a document.
SAMPLES = [
    ("finna-fi", 3000, 300, None),
    ("finna-fi", 1500, 0, None),
    ("finna-sv", 1000, 0, None),
    ("makupalat", 1000, 0, None),
    ("tib", 1500, 0, None),
    ("fao780", 280, 0, None),
    ("fao780", 560, 0, 2000),
]
FEWEST_SUBJECTS = 3  # records with fewer are mostly incomplete
TRAINING_SIZES = 60, 200
# These mean different things in different corpora.
TELLTALE = "children", "relations", "words", "expected_subjects"
BY_LENGTH = "tf", "tfidf", "promise", "promise_ratio"
# What surely holds everywhere keeps the trees from learning one corpus's habits.
RISING = """
    match title strength strength_ratio count verbatim inflected listed among_labels early tf tfidf
    spread promise promise_rank promise_ratio degree support related preferred qualifier
    label_rarity length letters keyphraseness loose_keyphraseness branch_keyphraseness
"""
FALLING = "nested verb adjective senses rivals first first_word"
DIRECTIONS = {
    **dict.fromkeys(RISING.split(), 1),
    **{kind.name + ending: 1 for kind in SIGNALS for ending in ("", "_rank", "_ratio")},
    **dict.fromkeys(FALLING.split(), -1),
}


class Table(NamedTuple):
    candidates: Features
    right: np.ndarray
    gold: np.ndarray
    signals: Signals


def samples() -> Iterator[Examples]:
    observers = {}
    for name, size, shortest, longest in SAMPLES:
        corpus = CORPORA[name]
        if name not in observers:
            observers[name] = Observer.of(corpus.vocabulary(), corpus.language)
        fewest = 1 if name == "makupalat" else FEWEST_SUBJECTS
        documents = [
            replace(document, text=document.text[:longest])
            for document in corpus.split("train")
            if len(document.text) >= shortest and len(document.subjects) >= fewest
        ]
        chosen = random.Random(0).sample(documents, min(size, len(documents)))
        examples = Examples.prepare(chosen, observers[name], jobs=1)
        yield usable(examples, observers[name].vocabulary.select())


def table(examples: Examples, signals: Signals) -> Table:
    candidates = signals.candidates(examples.observed)
    right = is_subject(candidates, examples.subjects)
    return Table(candidates, right, examples.subjects.getnnz(axis=1), signals)


def small_trainings(examples: Examples, untrained: Signals) -> Iterator[Table]:
    """Each part of the sample, as seen by signals that learned from a few other documents."""
    parts = np.array_split(np.arange(len(examples)), len(TRAINING_SIZES))
    for number, (rows, size) in enumerate(zip(parts, TRAINING_SIZES, strict=True)):
        others = np.random.default_rng(number).permutation(
            np.delete(np.arange(len(examples)), rows)
        )
        own = learner(examples.take(others[:size]), TrainingSettings())(slice(None))
        yield table(examples.take(rows), untrained._replace(own=own))


def fit(tables: list[Table], without: tuple[str, ...]) -> Ranker:
    candidates = Features.chained([t.candidates for t in tables], [len(t.gold) for t in tables])
    right = np.concatenate([part.right for part in tables])
    settings = TrainingSettings(hierarchy=False, without=without)
    return boost_ranker(candidates, right, tables[0].signals.context, settings, DIRECTIONS, 2.5)


def average(rankers: list[Ranker]) -> Ranker:
    """The mean of one ranker for each sample carries over better than one ranker for all."""
    return Ranker.mixed([(1 / len(rankers), ranker) for ranker in rankers])


def best_cut(ranker: Ranker, tables: list[Table]) -> tuple[int, float]:
    keys = Features.chained([t.candidates for t in tables], [len(t.gold) for t in tables]).keys
    chances = np.concatenate(
        [ranker.probabilities(t.candidates, t.signals.context) for t in tables]
    )
    right, gold = (
        np.concatenate([t.right for t in tables]),
        np.concatenate([t.gold for t in tables]),
    )
    return choose_cut(documents_of(keys), chances, right, gold)[0]


def main() -> None:
    tables, without_training, with_little = [], [], []
    for examples in samples():
        signals = untrained_signals(examples.observer)
        tables.append(table(examples, signals))
        without_training.append(fit(tables[-1:], (*TELLTALE, *BY_LENGTH)))
        with_little.append(fit(list(small_trainings(examples, signals)), TELLTALE))
    untrained, trained = average(without_training), average(with_little)
    arrays = nest("untrained", untrained.arrays) | nest("trained", trained.arrays)
    write_folder(
        prior.FOLDER, prior.KIND, prior.VERSION, {"cut": best_cut(untrained, tables)}, arrays
    )


if __name__ == "__main__":
    main()
