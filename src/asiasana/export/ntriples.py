"""N-Triples."""

from json.encoder import encode_basestring as quoted  # JSON's escapes are N-Triples' too

from asiasana.export.statements import Name, RdfFormat, Typed, Value
from asiasana.export.uris import Iri


class NTriples(RdfFormat):
    def describe(self, uri: Iri, facts: list[tuple[str, Value]]) -> str:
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
        return quoted(value)
