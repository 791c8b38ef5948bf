"""The figures of docs/evaluation.md that depend on a trained model.

python scripts/lab_figures.py consistency    a fao780 model among the professionals of fao30
python scripts/lab_figures.py maui           ten-fold cross-validation on kysy, timed
python scripts/lab_figures.py auto
python scripts/lab_figures.py curve          the learning curve of maui on kysy
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

from asiasana import Indexer, consistency, crossvalidate, read_corpus
from asiasana.evaluation import report
from asiasana.plumbing.parallel import worker_count

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


def among_professionals() -> None:
    vocabulary = DATA / "vocabularies/agrovoc-en.rdf.gz"
    model = Indexer.train(read_corpus(DATA / "fao780/train.jsonl.gz"), vocabulary, language="en")
    people = sorted((DATA / "fao30/indexers").iterdir())
    texts = read_corpus(DATA / "fao30/documents")
    print(report(consistency(people, models=[model], documents=texts, limit=10)).text())


def learning_curve() -> None:
    train, test = (read_corpus(DATA / f"kysy/{split}.jsonl.gz") for split in ("train", "validate"))
    vocabulary = DATA / "vocabularies/yso.ttl.gz"
    curve = crossvalidate(train, vocabulary, method="maui", test=test, learning_curve=True)
    print(report(curve).text())


def ten_folds(method: str) -> None:
    command = [sys.executable, "-m", "asiasana", "crossvalidate", DATA / "kysy/train.jsonl.gz"]
    command += ["--vocabulary", DATA / "vocabularies/yso.ttl.gz", "--method", method, "--json"]
    start = time.perf_counter()
    result = json.loads(subprocess.check_output(command))
    wall, used = time.perf_counter() - start, os.times()
    low, high = result["intervals"]["f1@5"]
    print(
        f"{method}: F1@5 {result['metrics']['f1@5']:.3f} [{low:.3f}, {high:.3f}], {wall:.0f} s "
        f"on {worker_count()} cores, {used.children_user + used.children_system:.0f} s of CPU"
    )


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["consistency"]:
            among_professionals()
        case ["curve"]:
            learning_curve()
        case ["maui" | "auto" as method]:
            ten_folds(method)
        case _:
            sys.exit(__doc__)
