"""Score one set of Annif's suggestions with `annif eval` and with `asiasana evaluate`.

Usage: python scripts/metrics_against_annif.py PATH/TO/annif [KEPT-SUGGESTIONS.jsonl]
"""

import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from asiasana import Vocabulary, read_corpus
from asiasana.evaluation import Evaluation, evaluate_suggestions

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
PROJECT = "[p]\nname=p\nlanguage=fi\nbackend=tfidf\nvocab=yso\nanalyzer=snowball(finnish)\n"
# Annif's nDCG puts equal scores in an order of its own. Here it gets the order of its file.
UNTIED = """
import json, sys
from annif.eval import ndcg_score
from scipy.sparse import csr_array
gold, scores = (csr_array(rows, dtype=float) for rows in json.load(sys.stdin))
print(*(ndcg_score(gold, scores, limit) for limit in (5, 10)))
"""
NAMES = {
    "f1@5": "F1@5",
    "ndcg@5": "NDCG@5",
    "ndcg@10": "NDCG@10",
    "precision": "Precision_doc_avg",
    "recall": "Recall_doc_avg",
    "f1": "F1_score_doc_avg",
    "f1_micro": "F1_score_microavg",
}


def main(program: str, kept: str | None = None) -> None:
    vocabulary = Vocabulary.load(DATA / "vocabularies/yso.ttl.gz")
    train, validate = DATA / "kysy/train.jsonl.gz", DATA / "kysy/validate.jsonl.gz"
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        output = Path(kept).resolve() if kept else folder / "suggestions.jsonl"

        def annif(*arguments: str | Path) -> None:
            subprocess.run([program, *arguments], cwd=folder, check=True, stdout=subprocess.DEVNULL)

        (folder / "projects.cfg").write_text(PROJECT)
        lines = (f"<{uri}>\t{vocabulary.label(n, 'fi')}\n" for n, uri in enumerate(vocabulary.uris))
        (folder / "yso.tsv").write_text("".join(lines), encoding="utf-8")
        annif("load-vocab", "--language", "fi", "yso", "yso.tsv")
        annif("train", "p", train)
        annif("index", "p", validate, "--force", "--output", output)
        annif("eval", "p", validate, "--metrics-file", "metrics.json")
        theirs = json.loads((folder / "metrics.json").read_text())
        result = evaluate_suggestions(output, read_corpus(validate), vocabulary)
    print(f"{'':20}{'Asiasana':>10}{'Annif':>10}")
    for name, their_name in NAMES.items():
        print(f"{name:20}{result.metrics[name]:10.6f}{theirs[their_name]:10.6f}")
    for name, value in zip(("ndcg@5", "ndcg@10"), untied(program, result), strict=True):
        print(f"{name + ', no ties':20}{result.metrics[name]:10.6f}{value:10.6f}")


def untied(program: str, result: Evaluation) -> list[float]:
    golds, scores = [], []
    for gold, given in result.rankings.sets():
        terms = list(dict.fromkeys(given + gold))
        padding = [0] * (100 - len(terms))
        golds.append([term in gold for term in terms] + padding)
        scores.append([(term in given) / rank for rank, term in enumerate(terms, 1)] + padding)
    command = [Path(program).with_name("python"), "-c", UNTIED]
    printed = subprocess.check_output(command, input=json.dumps([golds, scores]), text=True)
    return list(map(float, printed.split()))


if __name__ == "__main__":
    main(*sys.argv[1:])
