"""Rebuild the tables of docs/accuracy.md.

python scripts/benchmark_quality.py [ROW…] [--models DIR]

A row is a name from ROWS, or "ablation". All of them take about a quarter of an hour.
"""

import argparse
import time
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from public_corpora import CORPORA

from asiasana import Indexer, crossvalidate, evaluate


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
ABLATIONS = {
    "nothing": (),
    **{
        name: (name,)
        for name in ("lexical", "usage", "ontology", "neighbours", "linear", "embedding")
    },
    "all associative signals": ("neighbours", "linear", "embedding"),
}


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
    """F1@5 by three-fold cross-validation on the training split."""
    corpus = CORPORA[name]
    documents, vocabulary = list(corpus.split("train")), corpus.vocabulary()
    return {
        variant: crossvalidate(
            documents, vocabulary, language=corpus.language, folds=3, without=without
        ).metrics["f1@5"]
        for variant, without in ABLATIONS.items()
    }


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
