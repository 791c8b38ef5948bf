from pathlib import Path

import pytest

from asiasana import Vocabulary, read_corpus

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
