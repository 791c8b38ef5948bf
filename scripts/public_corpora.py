"""The public corpora that the scripts use, as laid out in the data folder."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from asiasana import Document, Vocabulary, read_corpus

DATA = Path(__file__).parents[2] / "shared" / "data"


class Corpus(NamedTuple):
    name: str
    vocabulary_file: str
    language: str

    def split(self, name: str) -> Iterator[Document]:
        return read_corpus(next((DATA / self.name).glob(f"{name}.*")))

    def vocabulary(self) -> Vocabulary:
        return Vocabulary.load(DATA / "vocabularies" / self.vocabulary_file)


CORPORA = {
    corpus.name: corpus
    for corpus in (
        Corpus("kysy", "yso.ttl.gz", "fi"),
        Corpus("finna-fi", "yso.ttl.gz", "fi"),
        Corpus("finna-sv", "yso.ttl.gz", "sv"),
        Corpus("makupalat", "ykl.ttl.gz", "fi"),
        Corpus("fao780", "agrovoc-en.rdf.gz", "en"),
        Corpus("tib", "gnd.csv", "de,en"),
    )
}
