"""Rebuild the two rankers that serve any vocabulary. Run it whenever a feature changes.

One ranks with no training, and the other steadies a ranker that has few documents to learn
from. They are trees over features that depend on no vocabulary or language, so they hold no
text or concept of the data. `kysy` is left out, so that it can test them.
"""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from public_corpora import CORPORA
from scipy.sparse import vstack

from asiasana.plumbing.storage import nest, write_folder
from asiasana.ranking.cut import choose_cut
from asiasana.ranking.forest import Forest
from asiasana.ranking.stage import Stage, Supervision, Trace
from asiasana.ranking.trees import Ranker, Screen
from asiasana.signals.associative.signal import Associative
from asiasana.signals.batch import Reader
from asiasana.signals.features import Features
from asiasana.signals.pairs import documents_of
from asiasana.signals.registry import SIGNALS
from asiasana.signals.signal import Evidence, Signal
from asiasana.training import prior
from asiasana.training.examples import Examples
from asiasana.training.fitting import subjects_among
from asiasana.training.folds import SignalFitter
from asiasana.training.settings import TrainingSettings
from asiasana.training.stages import fit_in_turn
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
TELLTALE = (
    *("children", "relations", "words", "expected_subjects", "contest"),
    *("title_words", "word_length", "stop_words", "capitals"),
)
SETTINGS = TrainingSettings(hierarchy=False, without=("pretrained",))
BY_LENGTH = "tf", "tfidf", "tf_keyphraseness", "tf_keyphraseness_ratio"
# What surely holds everywhere keeps the trees from learning one corpus's habits.
RISING = """
    match title strength strength_ratio count verbatim inflected listed among_labels early tf tfidf
    spread tf_keyphraseness tf_keyphraseness_rank tf_keyphraseness_ratio
    degree support related preferred qualifier
    label_rarity length letters keyphraseness loose_keyphraseness branch_keyphraseness
"""
FALLING = "proper in_name nested verb adjective senses rivals first first_word"
DIRECTIONS = {
    **dict.fromkeys(RISING.split(), 1),
    **{f.name: 1 for kind in SIGNALS if issubclass(kind, Associative) for f in kind.declared},
    **dict.fromkeys(FALLING.split(), -1),
}


class Sample(NamedTuple):
    candidates: Features
    examples: Examples
    signals: Sequence[Signal]


def samples() -> Iterator[Examples]:
    readers = {}
    for name, size, shortest, longest in SAMPLES:
        corpus = CORPORA[name]
        if name not in readers:
            readers[name] = Reader.of(corpus.vocabulary(), corpus.language)
        fewest = 1 if name == "makupalat" else FEWEST_SUBJECTS
        documents = [
            replace(document, text=document.text[:longest])
            for document in corpus.split("train")
            if len(document.text) >= shortest and len(document.subjects) >= fewest
        ]
        chosen = random.Random(0).sample(documents, min(size, len(documents)))
        vocabulary = readers[name].vocabulary
        signals = SETTINGS.signals(readers[name])
        yield Examples.prepare(chosen, readers[name], signals, jobs=1).usable(vocabulary.select())


def described(examples: Examples, signals: Sequence[Signal]) -> Sample:
    evidence = Evidence(signals, examples.reader.vocabulary.select(), examples.observed)
    return Sample(evidence.candidates, examples, signals)


def small_trainings(examples: Examples) -> Iterator[Sample]:
    """Each part of the sample, as seen by signals that learned from a few other documents."""
    everything = np.arange(len(examples))
    parts = np.array_split(everything, len(TRAINING_SIZES))
    for number, (rows, size) in enumerate(zip(parts, TRAINING_SIZES, strict=True)):
        others = np.random.default_rng(number).permutation(np.delete(everything, rows))[:size]
        signals = SignalFitter(examples.take(others), SETTINGS).fit(np.arange(len(others)))
        yield described(examples.take(rows), signals)


def fit(parts: list[Sample], without: tuple[str, ...]) -> list[Stage]:
    candidates = Features.chained([p.candidates for p in parts], [len(p.examples) for p in parts])
    subjects = subjects_among(candidates, vstack([p.examples.subjects for p in parts], "csr"))
    features = SETTINGS.features(parts[0].signals)
    features = {name: screens for name, screens in features.items() if name not in without}
    supervision = Supervision(subjects, features, directions=DIRECTIONS, stride=2.5)
    trace = Trace(candidates, parts[0].examples.reader.vocabulary)
    return fit_in_turn([Screen, Ranker], trace, supervision)


def average(rankers: list[list[Stage]]) -> list[Stage]:
    """The mean of one ranker for each sample carries over better than one ranker for all."""
    return [
        type(alike[0])(Forest.mixed([(1 / len(alike), own.forest) for own in alike]).arrays)
        for alike in zip(*rankers, strict=True)
    ]


def best_cut(stages: list[Stage], parts: list[Sample]) -> tuple[int, float]:
    traces = (Trace(p.candidates, p.examples.reader.vocabulary).through(stages) for p in parts)
    chances = np.concatenate([trace.last.scores for trace in traces])
    table = Features.chained([p.candidates for p in parts], [len(p.examples) for p in parts])
    right = [
        np.isin(p.candidates.keys, subjects_among(p.candidates, p.examples.subjects)) for p in parts
    ]
    gold = np.concatenate([p.examples.subjects.getnnz(axis=1) for p in parts])
    return choose_cut(documents_of(table.keys), chances, np.concatenate(right), gold)[0]


def main() -> None:
    parts, without_training, with_little = [], [], []
    for examples in samples():
        parts.append(described(examples, untrained_signals(examples.reader, SETTINGS)))
        without_training.append(fit(parts[-1:], (*TELLTALE, *BY_LENGTH)))
        with_little.append(fit(list(small_trainings(examples)), TELLTALE))
    rankers = {"untrained": average(without_training), "trained": average(with_little)}
    about = {"cut": best_cut(rankers["untrained"], parts)}
    for name, stages in rankers.items():
        arrays = nest("screen", stages[0].arrays) | nest("forest", stages[1].arrays)
        write_folder(prior.FOLDER / name, prior.KIND, prior.VERSION, about, arrays)


if __name__ == "__main__":
    main()
