"""The public corpora that the scripts use, as laid out in the data folder."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from asiasana import Document, Indexer, Vocabulary, read_corpus
from asiasana.vocabulary.yso import places_and_times

DATA = Path(__file__).parents[2] / "shared" / "data"


class Corpus(NamedTuple):
    name: str
    vocabulary_file: str
    language: str

    def split(self, name: str) -> Iterator[Document]:
        return read_corpus(next((DATA / self.name).glob(f"{name}.*")))

    def vocabulary(self) -> Vocabulary:
        return Vocabulary.load(DATA / "vocabularies" / self.vocabulary_file)


def without_places(indexer: Indexer) -> Indexer:
    """None of these corpora has YSO's places as subjects, so they cannot score them."""
    allowed = indexer.model.allowed & ~places_and_times(indexer.vocabulary)
    return Indexer(replace(indexer.model, allowed=allowed), language=indexer.language)


CORPORA = {
    corpus.name: corpus
    for corpus in (
        Corpus("kysy", "yso.ttl.gz", "fi"),
        Corpus("finna-fi", "yso.ttl.gz", "fi"),
        Corpus("finna-sv", "yso.ttl.gz", "sv"),
        Corpus("finna-en", "yso.ttl.gz", "en"),
        Corpus("abstracts-fi", "yso.ttl.gz", "fi"),
        Corpus("abstracts-en", "yso.ttl.gz", "en"),
        Corpus("makupalat", "ykl.ttl.gz", "fi"),
        Corpus("fao780", "agrovoc-en.rdf.gz", "en"),
        Corpus("tib", "gnd.csv", "de,en"),
    )
}
