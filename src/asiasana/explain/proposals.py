"""Gaps as a table, or as SKOS for a vocabulary's editors."""

from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

from asiasana.errors import InputError
from asiasana.explain.gaps import Gap
from asiasana.export.statements import DEFAULT_BASE
from asiasana.export.uris import concept_uri
from asiasana.plumbing import files
from asiasana.plumbing.tables import write_table

_TABLES = (".csv", ".tsv", ".xlsx")
_SKOS = ".ttl"


def check_ending(path: files.AnyPath) -> None:
    if Path(path).suffix.lower() not in (*_TABLES, _SKOS):
        raise InputError(
            "the output's ending names no format",
            path=path,
            remedy=f"End it in {', '.join(_TABLES)}, or {_SKOS} for SKOS.",
        )


def write_gaps(gaps: Sequence[Gap], path: files.AnyPath) -> None:
    check_ending(path)
    if files.ending(path) in _TABLES:
        rows = (
            (*gap[:-1], "\n".join(f"{e.document}: {e.text}" for e in gap.examples)) for gap in gaps
        )
        write_table(path, Gap._fields, rows)
    else:
        with files.replacing(path) as file:
            file.write(as_skos(gaps).encode(errors="replace"))


def as_skos(gaps: Sequence[Gap]) -> str:
    """Turtle. A new concept's URI is a placeholder made from its label."""
    from rdflib import RDF, SKOS, Graph, Literal, URIRef

    graph = Graph()
    for gap in gaps:
        label = Literal(gap.label, lang=gap.language)
        nearest = URIRef(str(concept_uri(gap.nearest_uri or "", DEFAULT_BASE)))
        if gap.kind == "synonym":
            subject = nearest
            graph.add((subject, SKOS.altLabel, label))
        else:
            subject = URIRef(f"{DEFAULT_BASE}proposal:{gap.language}:{quote(gap.label, safe='')}")
            graph.add((subject, RDF.type, SKOS.Concept))
            graph.add((subject, SKOS.prefLabel, label))
            if gap.nearest_uri:
                graph.add((subject, SKOS.related, nearest))
        note = f"Proposed by Asiasana: “{gap.label}”, from {gap.documents} documents."
        graph.add((subject, SKOS.editorialNote, Literal(note, lang="en")))
        for example in gap.examples:
            graph.add((subject, SKOS.example, Literal(example.text, lang=gap.language)))
    return graph.serialize(format="turtle")
