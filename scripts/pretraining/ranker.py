"""The ranker for pretrained knowledge, fitted to documents that the knowledge never saw."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from public_corpora import CORPORA, without_places
from scipy.sparse import csr_matrix, vstack

from asiasana import Document, Indexer, evaluate
from asiasana.model import Model
from asiasana.plumbing.storage import nest, write_folder
from asiasana.ranking.stage import Stage, Supervision, Trace
from asiasana.ranking.trees import Ranker, Screen
from asiasana.signals.batch import Reader
from asiasana.signals.features import Features
from asiasana.signals.lexical import named_whole
from asiasana.signals.pairs import concepts_of
from asiasana.signals.pretrained.knowledge import LANGUAGES, shipped
from asiasana.signals.signal import Evidence
from asiasana.signals.terms import View, column_of
from asiasana.text.lexicon import term
from asiasana.training import prior
from asiasana.training.examples import Examples
from asiasana.training.fitting import subjects_among
from asiasana.training.settings import TrainingSettings
from asiasana.training.stages import fit_in_turn
from asiasana.training.untrained import untrained_signals
from asiasana.vocabulary.yso import NAMESPACE, numbered_concepts
from pretraining.knowledge import CAPPED
from pretraining.records import records

TITLES = {"fi": 900, "sv": 1300, "en": 600}
HIDDEN = 0.1  # of the concepts, for a third of the documents: it must rank new concepts too
UNJUDGED = 0.4  # with more, scores are too high for Finna's own records
CUT = 8, 0.2
# A stranger's ranker is fitted to no genre of the corpus that it is scored on.
STRANGERS = {
    "kysy": "questions",
    "abstracts-fi": "abstracts",
    "abstracts-en": "abstracts",
    "finna-sv": "titles",
}
DIRECTIONS = {
    **dict.fromkeys(("title", "strength", "strength_ratio", "match", "pretrained_support"), 1),
    **{f"pretrained_embedding{end}": 1 for end in ("", "_rank", "_ratio", "_cosine", "_title")},
    **dict.fromkeys(("nested", "proper", "in_name"), -1),
}


class Genre(NamedTuple):
    name: str
    candidates: Features
    subjects: csr_matrix
    features: dict[str, bool]


@contextmanager
def hidden(share: float, seed: int) -> Iterator[np.ndarray]:
    """Some of the concepts, whose YSO numbers this gives, are unknown for a while."""
    known = shipped()
    whole = dict(known)
    kept = np.random.default_rng(seed).random(len(known["numbers"])) >= share
    known |= {name: whole[name][kept] for name in ("numbers", "points", "bias")}
    known["counts"] = whole["counts"][:, :, kept]
    gone = np.array([term(f"{NAMESPACE}p{number}") for number in whole["numbers"][~kept]], np.int64)
    others = ~np.isin(whole["hashes"], column_of(gone, View.CONCEPT))
    known |= {name: whole[name][others] for name in ("hashes", "idf", "terms", "scales")}
    try:
        yield whole["numbers"][~kept]
    finally:
        known |= whole


def lost_to_the_cap(table: Features, subjects: csr_matrix, language: str) -> np.ndarray:
    """Some of the common concepts that a record names and lacks, which it may well have had."""
    listed = (
        table.row("pretrained_subject_share") * shipped()["documents"][LANGUAGES.index(language)]
    )
    doubtful = named_whole(table.row("match")) & (listed >= CAPPED)
    doubtful &= ~np.isin(table.keys, subjects_among(table, subjects))
    return doubtful & (np.random.default_rng(0).random(len(doubtful)) < UNJUDGED)


def genres(work: Path) -> Iterator[Genre]:
    vocabulary, settings = CORPORA["kysy"].vocabulary(), TrainingSettings()
    # The corpora cannot tell how good a place is, nor a concept that is newer than they are.
    numbers, concepts = numbered_concepts(vocabulary).T
    topics = np.isin(np.arange(len(vocabulary)), concepts[numbers <= shipped()["numbers"].max()])
    for seed, language in enumerate(LANGUAGES):
        documents: dict[str, list[Document]] = records(language, work)["held"]
        documents["titles"] = documents["titles"][: TITLES[language]]
        if language == "fi":
            documents["questions"] = answered = list(CORPORA["kysy"].split("train"))
            # Short texts whose common subjects are not missing, as those of Finna's titles are.
            asked = (replace(each, text=each.text.partition("\n")[0]) for each in answered[::2])
            documents["short questions"] = [each for each in asked if len(each.text) < 200]
        compiled = Reader.of(vocabulary, language)
        for share in 0, HIDDEN:
            reader = Reader(vocabulary, compiled.lexicons, compiled.arrays)
            with hidden(share, seed):
                signals = untrained_signals(reader, settings)
            for name, own in documents.items():
                part = [each for at, each in enumerate(own) if (at % 3 == 0) == bool(share)]
                examples = Examples.prepare(part, reader, signals, jobs=1).usable(topics)
                table = Evidence(signals, vocabulary.select(), examples.observed).candidates
                judged = topics[concepts_of(table.keys)]
                if "questions" not in name:
                    judged &= ~lost_to_the_cap(table, examples.subjects, language)
                table = table.take(np.flatnonzero(judged))
                yield Genre(name, table, examples.subjects, settings.features(signals))


def fit(parts: list[Genre]) -> list[Stage]:
    candidates = Features.chained(
        [p.candidates for p in parts], [p.subjects.shape[0] for p in parts]
    )
    subjects = subjects_among(candidates, vstack([part.subjects for part in parts], "csr"))
    supervision = Supervision(subjects, parts[0].features, directions=DIRECTIONS, stride=1.2)
    return fit_in_turn(
        [Screen, Ranker], Trace(candidates, CORPORA["kysy"].vocabulary()), supervision
    )


def build(work: Path) -> None:
    arrays = {}
    for stage in fit(list(genres(work))):
        arrays |= nest(stage.name, stage.arrays)
    write_folder(prior.FOLDER / "pretrained", prior.KIND, prior.VERSION, {"cut": CUT}, arrays)


def strangers(work: Path) -> None:
    parts = list(genres(work))
    rankers = {
        genre: fit([p for p in parts if genre not in p.name]) for genre in set(STRANGERS.values())
    }
    for name, genre in STRANGERS.items():
        corpus = CORPORA[name]
        model: Model = without_places(Indexer.untrained(corpus.vocabulary(), corpus.language)).model
        for stage in rankers[genre]:
            model = model.with_stage(stage)
        metrics = evaluate(
            Indexer(model, language=corpus.language), corpus.split("validate")
        ).metrics
        print(
            name, {key: round(metrics[key], 3) for key in ("f1@5", "ndcg@5", "calibration_error")}
        )
