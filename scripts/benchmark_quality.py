"""Rebuild the tables of docs/accuracy.md.

python scripts/benchmark_quality.py [ROW…] [--models DIR]

A row is a name from ROWS, or "ablation", "senses" or "hidden". All take about half an hour.
"""

import argparse
import csv
import time
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from pretraining.ranker import hidden
from public_corpora import CORPORA, without_places

from asiasana import Indexer, crossvalidate, evaluate
from asiasana.signals.batch import Reader
from asiasana.training.untrained import untrained_model
from asiasana.vocabulary.yso import NAMESPACE


class Row(NamedTuple):
    corpus: str
    method: str | None = "auto"
    every: int = 1
    background: str | None = None
    also: tuple[str, ...] = ()  # other corpora to score the same model on
    pretrained: bool = True


ABSTRACTS = "abstracts-fi", "abstracts-en"
ROWS = {
    "untrained": Row("kysy", None, also=(*ABSTRACTS, "finna-sv")),
    "untrained-plain": Row("kysy", None, pretrained=False),
    "kysy-fifty": Row("kysy", every=53),
    "kysy-tenth": Row("kysy", every=10),
    "kysy": Row("kysy", also=ABSTRACTS),
    "kysy-plain": Row("kysy", pretrained=False),
    "kysy-background": Row("kysy", background="finna-fi"),
    "kysy-maui": Row("kysy", "maui"),
    "kysy-kea++": Row("kysy", "kea++"),
    "makupalat": Row("makupalat"),
    "fao780": Row("fao780"),
    "finna-sv": Row("finna-sv"),
    "tib": Row("tib"),
}
HOMONYMS = Path(__file__).parents[1] / "corpora/homonyms.tsv"
ABLATED = "kysy", "fao780"
ABLATIONS = {
    "nothing": (),
    **{
        name: (name,)
        for name in ("lexical", "usage", "ontology", "neighbours", "linear", "embedding")
    },
    "all associative signals": ("neighbours", "linear", "embedding"),
}


def score(name: str, models: Path | None) -> Iterator[str]:
    """With default settings, so that languages are detected."""
    row = ROWS[name]
    corpus, start = CORPORA[row.corpus], time.perf_counter()
    if row.method is None:
        indexer = Indexer.untrained(corpus.vocabulary(), pretrained=row.pretrained)
    else:
        indexer = Indexer.train(
            islice(corpus.split("train"), 0, None, row.every),
            corpus.vocabulary(),
            method=row.method,
            pretrained=row.pretrained,
            background=CORPORA[row.background].split("train") if row.background else None,
        )
    seconds = time.perf_counter() - start
    if models:
        indexer.save(models / name)
    for scored in row.corpus, *row.also:
        metrics = evaluate(without_places(indexer), CORPORA[scored].split("validate")).metrics
        figures = (f"{metrics[key]:.3f}" for key in ("f1@5", "ndcg@5", "f1", "calibration_error"))
        yield f"| {name} | {scored} | {' | '.join(figures)} | {seconds:.0f} |"


def senses(indexer: Indexer) -> str:
    with HOMONYMS.open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    outcomes = Counter()
    for cut, options in ("the default cut", {}), ("the ten best", {"limit": 10}):
        for row, found in zip(
            rows, indexer.suggest_batch([r["text"] for r in rows], **options), strict=True
        ):
            given = {own.uri.removeprefix(NAMESPACE) for own in found}
            outcome = (
                "a wrong one"
                if given & set(row["wrong"].split())
                else "the right one alone"
                if row["right"] in given
                else "none"
            )
            outcomes[f"{cut}: {outcome}"] += 1
    return "\n".join(f"{name}: {count / len(rows):.1%}" for name, count in sorted(outcomes.items()))


def unknown_concepts() -> str:
    """Recall at 5 of a tenth of the concepts on `kysy`, when they are known and when hidden."""
    corpus, recalls = CORPORA["kysy"], []
    vocabulary, documents = corpus.vocabulary(), list(corpus.split("validate"))
    with hidden(0.1, seed=9) as numbers:
        blinkered = untrained_model(Reader.of(vocabulary, "fi"))
    uris = {f"{NAMESPACE}p{number}" for number in numbers}
    for indexer in (
        Indexer.untrained(vocabulary),
        Indexer(blinkered),
        Indexer.untrained(vocabulary, pretrained=False),
    ):
        answers = without_places(indexer).suggest_batch(documents, limit=5)
        given = {
            (at, own.uri) for at, found in enumerate(answers) for own in found if own.uri in uris
        }
        gold = {
            (at, s.uri) for at, own in enumerate(documents) for s in own.subjects if s.uri in uris
        }
        recalls.append(f"{len(given & gold)} right of {len(given)}")
    return f"Of {len(gold)} subjects; known, hidden and with no pretraining: {', '.join(recalls)}"


def ablate(name: str) -> dict[str, float]:
    """F1@5 by three-fold cross-validation on the training split."""
    corpus = CORPORA[name]
    documents, vocabulary = list(corpus.split("train")), corpus.vocabulary()
    return {
        variant: crossvalidate(
            documents,
            vocabulary,
            language=corpus.language,
            folds=3,
            without=(*without, "pretrained"),
        ).metrics["f1@5"]
        for variant, without in ABLATIONS.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", default=[*ROWS, "senses", "hidden", "ablation"])
    parser.add_argument("--models", type=Path, help="keep the models in this folder")
    arguments = parser.parse_args()
    print("| row | scored on | F1@5 | nDCG@5 | F1 at the cut | calibration error | training, s |")
    print("|---" * 7 + "|")
    for name in arguments.rows:
        for line in score(name, arguments.models) if name in ROWS else ():
            print(line, flush=True)
    if "senses" in arguments.rows:
        print(senses(Indexer.untrained(CORPORA["kysy"].vocabulary())))
    if "hidden" in arguments.rows:
        print(unknown_concepts())
    if "ablation" in arguments.rows:
        columns = [ablate(name) for name in ABLATED]
        print(f"\n| without | {' | '.join(ABLATED)} |\n" + "|---" * (len(ABLATED) + 1) + "|")
        for variant in columns[0]:
            print(f"| {variant} | {' | '.join(f'{column[variant]:.3f}' for column in columns)} |")


if __name__ == "__main__":
    main()
