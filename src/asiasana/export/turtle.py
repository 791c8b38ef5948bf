"""Turtle: N-Triples with prefixes, and each resource named once."""

from asiasana.export.ntriples import NTriples
from asiasana.export.statements import Value
from asiasana.export.uris import Iri


class Turtle(NTriples):
    def opening(self) -> str:
        namespaces = self.statements.namespaces.items()
        return "".join(f"@prefix {prefix}: <{uri}> .\n" for prefix, uri in namespaces)

    def describe(self, uri: Iri, facts: list[tuple[str, Value]]) -> str:
        lines = [f"{'a' if key == 'rdf:type' else key} {self.term(value)}" for key, value in facts]
        return f"\n<{uri}> " + " ;\n    ".join(lines) + " .\n"

    def name(self, name: str) -> str:
        return name
