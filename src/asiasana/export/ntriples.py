"""N-Triples, and N-Quads with a graph for each document."""

from json.encoder import encode_basestring as quoted  # JSON's escapes are N-Triples' too

from asiasana.corpus.document import Document
from asiasana.export.statements import Facts, Name, RdfFormat, Resource, Tagged, Typed, Value
from asiasana.export.uris import Iri


class NTriples(RdfFormat):
    def describe(self, uri: Iri, facts: Facts) -> str:
        return "".join([f"<{uri}> {self.name(key)} {self.term(value)} .\n" for key, value in facts])

    def name(self, name: str) -> str:
        return f"<{self.statements.expand(name)}>"

    def term(self, value: Value) -> str:
        if isinstance(value, Iri):
            return f"<{value}>"
        if isinstance(value, Name):
            return self.name(value)
        if isinstance(value, Typed):
            return f'"{value.text}"^^{self.name(value.datatype)}'
        if isinstance(value, Tagged):
            return f"{quoted(value.text)}@{value.language}"
        return quoted(value)


class NQuads(NTriples):
    def write(self, document: Document, resources: list[Resource]) -> str:
        # A line feed within a literal is escaped, so this meets only the ends of statements.
        graph = self.statements.graph_of(document)
        return super().write(document, resources).replace(" .\n", f" <{graph}> .\n")
