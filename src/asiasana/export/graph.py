"""The statements as an rdflib graph."""

from collections.abc import Iterable

from rdflib import Graph, Literal, URIRef

from asiasana.export.format import Result
from asiasana.export.settings import ExportSettings
from asiasana.export.statements import Name, RdfFormat, StatementMaker, Tagged, Typed, Value
from asiasana.export.uris import Iri


def build_graph(results: Iterable[Result], settings: ExportSettings) -> Graph:
    settings.refuse_others(RdfFormat.options, "a graph")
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
        return Literal(*value) if isinstance(value, Tagged) else Literal(value)

    for result in results:
        for uri, facts in statements.of(*result):
            for key, value in facts:
                graph.add((term(uri), term(Name(key)), term(value)))
    return graph
