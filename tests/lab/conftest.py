import json
from pathlib import Path

import pytest

from asiasana import Indexer, Vocabulary, read_corpus

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def corpus_file():
    return ROOT / "corpora" / "example.jsonl"


@pytest.fixture(scope="session")
def vocabulary_file():
    return ROOT / "vocabularies" / "example.ttl"


@pytest.fixture(scope="session")
def documents(corpus_file):
    return list(read_corpus(corpus_file))


@pytest.fixture(scope="session")
def example_vocabulary(vocabulary_file, own_cache):
    return Vocabulary.load(vocabulary_file)


@pytest.fixture(scope="session")
def models(documents, example_vocabulary):
    """Trained on the first twenty documents."""
    return {
        method: Indexer.train(documents[:20], example_vocabulary, method=method, jobs=1)
        for method in ("maui", "kea++")
    }


@pytest.fixture(scope="session")
def write_lines():
    """Write a tool's answers, {document id: its URIs from the best down}, as JSON Lines."""

    def write(path, answers):
        lines = (
            {
                "document_id": name,
                "results": [{"uri": uri, "score": 1 / n} for n, uri in enumerate(uris, 1)],
            }
            for name, uris in answers.items()
        )
        path.write_text("\n".join(map(json.dumps, lines)))
        return path

    return write
