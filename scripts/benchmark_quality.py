"""Rebuild the tables of docs/accuracy.md.

python scripts/benchmark_quality.py [ROW…] [--models DIR]

A row is a name from ROWS, or "ablation". All of them take about a quarter of an hour.
"""

import argparse
import time
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from public_corpora import CORPORA

from asiasana import Indexer, evaluate
from asiasana.signals.associative import SIGNALS
from asiasana.signals.candidates import Signals
from asiasana.signals.observing import Observer
from asiasana.signals.ontology import HIERARCHY
from asiasana.signals.pairs import documents_of, ranks
from asiasana.training.examples import Examples
from asiasana.training.fitting import is_subject, usable
from asiasana.training.folds import cross_fit, learner
from asiasana.training.rankers import boost_ranker
from asiasana.training.settings import TrainingSettings


class Row(NamedTuple):
    corpus: str
    method: str | None = "auto"
    every: int = 1
    background: str | None = None


ROWS = {
    "kysy": Row("kysy"),
    "kysy-background": Row("kysy", background="finna-fi"),
    "kysy-tenth": Row("kysy", every=10),
    "kysy-untrained": Row("kysy", None),
    "kysy-maui": Row("kysy", "maui"),
    "kysy-kea++": Row("kysy", "kea++"),
    "makupalat": Row("makupalat"),
    "fao780": Row("fao780"),
    "finna-sv": Row("finna-sv"),
    "tib": Row("tib"),
}
ABLATED = "kysy", "fao780"
ONTOLOGY = (
    *HIERARCHY,
    *("children", "relations", "degree", "support", "broader", "narrower", "related"),
    *("branch_keyphraseness", "branch_share"),
)


def score(name: str, models: Path | None) -> str:
    row = ROWS[name]
    corpus, start = CORPORA[row.corpus], time.perf_counter()
    if row.method is None:
        indexer = Indexer.untrained(corpus.vocabulary(), corpus.language)
    else:
        indexer = Indexer.train(
            islice(corpus.split("train"), 0, None, row.every),
            corpus.vocabulary(),
            language=corpus.language,
            method=row.method,
            background=CORPORA[row.background].split("train") if row.background else None,
        )
    seconds = time.perf_counter() - start
    if models:
        indexer.save(models / name)
    metrics = evaluate(indexer, corpus.split("validate")).metrics
    figures = (f"{metrics[key]:.3f}" for key in ("f1@5", "ndcg@5", "f1", "calibration_error"))
    return f"| {name} | {' | '.join(figures)} | {seconds:.0f} |"


def ablate(name: str) -> dict[str, float]:
    """F1@5 on the training split: signals cross-fitted once, and the ranker over two halves."""
    corpus = CORPORA[name]
    vocabulary = corpus.vocabulary()
    examples = Examples.prepare(corpus.split("train"), Observer.of(vocabulary, corpus.language))
    examples = usable(examples, everything := vocabulary.select())
    candidates, rows, signals = cross_fit(
        examples,
        learner(examples, TrainingSettings()),
        lambda own: Signals(vocabulary, everything, own),
        seed=0,
        jobs=1,
    )
    gold = examples.subjects[rows]
    kinds = [kind for kind in SIGNALS if kind.name in candidates.names]
    variants = {"nothing": (), "ontology features": ONTOLOGY}
    variants |= {kind.name: (kind.name,) for kind in kinds}
    variants["all associative signals"] = tuple(kind.name for kind in kinds)
    figures = {}
    for variant, left_out in variants.items():
        proposed = candidates.row("count") > 0
        for kind in kinds:
            if kind.name not in left_out:
                proposed |= candidates.row(f"{kind.name}_rank") > 1 / (kind.proposals + 0.5)
        table = candidates.take(proposed.nonzero()[0])
        right, documents = is_subject(table, gold), documents_of(table.keys)
        without = tuple(part + end for part in left_out for end in ("", "_rank", "_ratio"))
        chances = np.zeros(len(right))
        for half in range(2):
            seen, held = (np.flatnonzero(documents % 2 == side) for side in (half, 1 - half))
            settings = TrainingSettings(without=without)
            ranker = boost_ranker(table.take(seen), right[seen], signals.context, settings)
            chances[held] = ranker.probabilities(table.take(held), signals.context)
        hits = np.bincount(documents, right & (ranks(documents, chances)[0] < 5), len(rows))
        figures[variant] = float(np.mean(2 * hits / (5 + gold.getnnz(axis=1))))
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", default=[*ROWS, "ablation"])
    parser.add_argument("--models", type=Path, help="keep the models in this folder")
    arguments = parser.parse_args()
    print("| row | F1@5 | nDCG@5 | F1 at the cut | calibration error | training, s |")
    print("|---" * 6 + "|")
    for name in arguments.rows:
        if name != "ablation":
            print(score(name, arguments.models), flush=True)
    if "ablation" in arguments.rows:
        columns = [ablate(name) for name in ABLATED]
        print(f"\n| without | {' | '.join(ABLATED)} |\n" + "|---" * (len(ABLATED) + 1) + "|")
        for variant in columns[0]:
            print(f"| {variant} | {' | '.join(f'{column[variant]:.3f}' for column in columns)} |")


if __name__ == "__main__":
    main()
