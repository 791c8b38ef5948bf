"""The statements as an rdflib graph."""

from collections.abc import Iterable
from itertools import chain

from rdflib import Graph, Literal, URIRef

from asiasana.export.format import Result, Settings
from asiasana.export.statements import Name, Statements, Typed, Value
from asiasana.export.uris import Link


def build_graph(results: Iterable[Result], settings: Settings) -> Graph:
    statements, graph = Statements(settings), Graph(bind_namespaces="none")
    for prefix, namespace in statements.namespaces.items():
        graph.bind(prefix, namespace)

    def term(value: Value) -> URIRef | Literal:
        if isinstance(value, Link):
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
