"""Turtle: N-Triples with prefixes, and each resource named once. TriG adds the graphs."""

from asiasana.corpus.document import Document
from asiasana.export.ntriples import NTriples
from asiasana.export.statements import Facts, Resource
from asiasana.export.uris import Iri


class Turtle(NTriples):
    def header(self) -> bytes:
        namespaces = self.statements.namespaces.items()
        return "".join(f"@prefix {prefix}: <{uri}> .\n" for prefix, uri in namespaces).encode()

    def describe(self, uri: Iri, facts: Facts) -> str:
        lines = [f"{'a' if key == 'rdf:type' else key} {self.term(value)}" for key, value in facts]
        return f"\n<{uri}> " + " ;\n    ".join(lines) + " .\n"

    def name(self, name: str) -> str:
        return name


class TriG(Turtle):
    def write(self, document: Document, resources: list[Resource]) -> str:
        return (
            f"\n<{self.statements.graph_of(document)}> {{{super().write(document, resources)}}}\n"
        )
