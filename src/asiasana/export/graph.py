"""The statements as an rdflib graph."""

from collections.abc import Iterable
from itertools import chain

from rdflib import Graph, Literal, URIRef

from asiasana.export.format import ExportSettings, Result
from asiasana.export.statements import Name, StatementMaker, Typed, Value
from asiasana.export.uris import Iri


def build_graph(results: Iterable[Result], settings: ExportSettings) -> Graph:
    statements, graph = StatementMaker(settings), Graph(bind_namespaces="none")
    for prefix, namespace in statements.namespaces.items():
        graph.bind(prefix, namespace)

    def term(value: Value) -> URIRef | Literal:
        if isinstance(value, Iri):
            return URIRef(str(value))
        if isinstance(value, Name):
            return URIRef(statements.expand(value))
        if isinstance(value, Typed):
            return Literal(value.text, datatype=statements.expand(value.datatype))
        return Literal(value)

    for uri, facts in chain(statements.of_run(), statements.of(results)):
        for key, value in facts:
            graph.add((term(uri), term(Name(key)), term(value)))
    return graph
