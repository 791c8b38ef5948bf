"""Replay kysy's training documents as reviews, and print the F1@5 on others as a Markdown table.

    python scripts/replay_reviews.py

A simulated reviewer sees the ten best suggestions, accepts the librarians' subjects, rejects the
rest and adds what is missing. The decisions go through the review database.
"""

import argparse
import random
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

from asiasana import Document, Indexer, Vocabulary, evaluate, read_corpus
from asiasana.review import Collection, Database, Decision, learn

TRAINED_ON, SCORED_ON = 262, 600
REVIEWS = (0, 30, 100, 300, 1000, 1750)


def replay(collection: Collection, indexer: Indexer, documents: list[Document]) -> None:
    numbers = collection.add([Document(each.text, each.id) for each in documents], indexer).numbers
    for number, document in zip(numbers, documents, strict=True):
        right = [subject.uri for subject in document.subjects]
        seen = [suggestion.uri for suggestion in collection.entry(number).suggestions[:10]]
        step = [Decision(uri, "", "accept" if uri in right else "reject") for uri in seen + right]
        collection.decide(number, "replay", step)
        collection.finish(number, "replay")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    default = Path(__file__).resolve().parents[2] / "shared/data"
    parser.add_argument("--data", type=Path, default=default)
    data = parser.parse_args().data
    vocabulary = Vocabulary.load(data / "vocabularies/yso.ttl.gz")
    documents = list(read_corpus(data / "kysy/train.jsonl.gz"))
    random.Random(0).shuffle(documents)
    reviewed, scored = documents[TRAINED_ON:-SCORED_ON], documents[-SCORED_ON:]
    starts = {
        "untrained": Indexer.untrained(vocabulary),
        f"trained on {TRAINED_ON}": Indexer.train(documents[:TRAINED_ON], vocabulary, jobs=1),
    }
    print("| model |", " | ".join(f"{count:,} reviews" for count in REVIEWS), "|")
    print("|---|" + "--:|" * len(REVIEWS))
    for name, stored in starts.items():
        with TemporaryDirectory() as folder:
            collection, indexer = Collection(Database(Path(folder, "db")), "kysy"), stored
            scores = []
            for start, end in pairwise((0, *REVIEWS)):
                replay(collection, indexer, reviewed[start:end])
                indexer = learn(stored, collection.lessons())
                scores.append(evaluate(indexer, scored, jobs=1).metrics["f1@5"])
        print(f"| {name} |", " | ".join(f"{score:.3f}" for score in scores), "|", flush=True)


if __name__ == "__main__":
    main()
