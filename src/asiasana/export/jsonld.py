"""JSON-LD: one graph, a node to a line, with its context in the file."""

import json
from typing import Any

from asiasana.export.statements import Facts, Name, RdfFormat, Tagged, Typed, Value
from asiasana.export.uris import Iri

_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


class JsonLd(RdfFormat):
    def header(self) -> bytes:
        # The empty node lets every later one begin with a comma, whichever batch it opens.
        return f'{{"@context": {_encode(self.statements.namespaces)},\n"@graph": [{{}}'.encode()

    def describe(self, uri: Iri, facts: Facts) -> str:
        node: dict[str, Any] = {"@id": uri}
        for key, value in facts:
            if key == "rdf:type":
                node["@type"] = value
            else:
                node.setdefault(key, []).append(_object(value))
        return f",\n{_encode(node)}"

    def footer(self) -> bytes:
        return b"\n]}\n"


def _object(value: Value) -> Any:
    if isinstance(value, Iri | Name):
        return {"@id": value}
    if isinstance(value, Typed):
        return {"@value": value.text, "@type": value.datatype}
    if isinstance(value, Tagged):
        return {"@value": value.text, "@language": value.language}
    return value
