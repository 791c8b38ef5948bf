"""What the RDF formats say, whatever their syntax.

Properties and classes are prefixed names. Every resource has a URI that follows from its
content, so batches need not know of each other, and a rerun gives the same graph.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from xxhash import xxh3_128_hexdigest

from asiasana import __version__
from asiasana.corpus.document import Document
from asiasana.corpus.suggestion import Mention, Suggestion
from asiasana.export.format import ExportSettings, Format, Result
from asiasana.export.uris import DOCUMENT_URI, Iri, checked_base, concept_uri, escaped, segment

DEFAULT_BASE = "urn:asiasana:"
NAMESPACES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
    "dct": "http://purl.org/dc/terms/",
    "foaf": "http://xmlns.com/foaf/0.1/",
    "schema": "https://schema.org/",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "prov": "http://www.w3.org/ns/prov#",
    "oa": "http://www.w3.org/ns/oa#",
    "itsrdf": "http://www.w3.org/2005/11/its/rdf#",
}
_DUBLIN_CORE = frozenset(
    """abstract alternative audience available contributor coverage created creator date
    description extent format identifier issued language license modified publisher relation
    rights source spatial temporal title type""".split()  # noqa: SIM905
)
_NOT_IN_NAME = re.compile(r"^[0-9.]|\.\Z|[^a-z0-9_.à-öø-ÿ]")


class Name(str):
    """A prefixed name."""

    __slots__ = ()


class Typed(NamedTuple):
    text: str
    datatype: str


Value = Iri | Name | Typed | str
Resource = tuple[Iri, list[tuple[str, Value]]]

_ANNOTATION = ("rdf:type", Name("oa:Annotation"))
_CLASSIFYING = ("oa:motivatedBy", Name("oa:classifying"))
_TAGGING = ("oa:motivatedBy", Name("oa:tagging"))


class StatementMaker:
    def __init__(self, settings: ExportSettings) -> None:
        self.settings, self.base = settings, checked_base(settings.base_uri or DEFAULT_BASE)
        self.namespaces = NAMESPACES | {"field": f"{self.base}field/"}
        self.person = Iri(f"{self.base}agent/cataloguer")
        self.software = Iri(f"{self.base}agent/asiasana-{__version__}")
        self.activity = self._mint("indexing", __version__, repr(sorted(self._model())))

    def expand(self, name: str) -> str:
        prefix, _, local = name.partition(":")
        return self.namespaces[prefix] + local

    def of_run(self) -> list[Resource]:
        """Who assigns subjects. No time of day, so that equal runs give equal files."""
        software = ("rdfs:label", f"Asiasana {__version__}")
        cataloguer = ("rdfs:label", "whoever gave the subjects that came with the documents")
        activity: list[tuple[str, Value]] = [
            ("rdf:type", Name("prov:Activity")),
            ("prov:wasAssociatedWith", self.software),
            *((_property(name), value) for name, value in self._model()),
        ]
        return [
            (self.software, [("rdf:type", Name("prov:SoftwareAgent")), software]),
            (self.person, [("rdf:type", Name("prov:Person")), cataloguer]),
            (self.activity, activity),
        ]

    def of(self, results: Iterable[Result]) -> Iterator[Resource]:
        for document, suggestions in results:
            yield from self._of_document(document, suggestions)

    def _of_document(self, document: Document, suggestions: list[Suggestion]) -> list[Resource]:
        uri = self._document_uri(document)
        about: list[tuple[str, Value]] = [("rdf:type", Name("foaf:Document"))]
        about += [("dct:identifier", document.id)] if document.id else []
        about += [(_property(name), value) for name, value in document.metadata.items() if value]
        about += [("schema:text", document.text)] if self.settings.text else []
        resources: list[Resource] = [(uri, about)]
        bodies: dict[Iri, Resource] = {}

        def assign(concept: str | None, label: str | None, agent: Iri) -> Resource:
            body = self._body(concept, label)
            if body[1] or body[0] not in bodies:
                bodies[body[0]] = body
            facts: list[tuple[str, Value]] = [
                _ANNOTATION,
                _CLASSIFYING if concept else _TAGGING,
                ("oa:hasTarget", uri),
                ("oa:hasBody", body[0]),
                ("prov:wasAttributedTo", agent),
            ]
            by = agent if agent is self.person else self.activity
            resources.append((self._mint("annotation", uri, body[0], by), facts))
            return body[0], facts

        for subject in document.subjects:
            if subject.uri or (subject.label or "").strip():
                assign(subject.uri, subject.label, self.person)
        for suggestion in suggestions:
            body, facts = assign(suggestion.uri, suggestion.label, self.software)
            facts.append(("prov:wasGeneratedBy", self.activity))
            facts.append(("itsrdf:taConfidence", Typed(str(suggestion.score), "xsd:double")))
            for mention in suggestion.mentions if self.settings.mentions else ():
                resources += self._of_mention(uri, body, mention)
        about += [("dct:subject", body) for body in bodies]
        return resources + [body for body in bodies.values() if body[1]]

    def _body(self, concept: str | None, label: str | None) -> Resource:
        if concept:
            return concept_uri(concept, self.base), [("rdfs:label", label)] if label else []
        keyword = " ".join(unicodedata.normalize("NFC", label or "").split())
        return Iri(f"{self.base}keyword/{segment(keyword.lower())}"), [
            ("rdf:type", Name("skos:Concept")),
            ("skos:inScheme", Iri(f"{self.base}keyword/")),
            ("rdfs:label", keyword),
        ]

    def _of_mention(self, document: Iri, body: Iri, mention: Mention) -> list[Resource]:
        start, end = str(mention.start), str(mention.end)
        passage = self._mint("passage", document, start, end, mention.text)
        position, quotation = Iri(f"{passage}/position"), Iri(f"{passage}/quote")
        annotation: list[tuple[str, Value]] = [
            _ANNOTATION,
            ("oa:motivatedBy", Name("oa:identifying")),
            ("oa:hasTarget", passage),
            ("oa:hasBody", body),
            ("prov:wasAttributedTo", self.software),
            ("prov:wasGeneratedBy", self.activity),
        ]
        target: list[tuple[str, Value]] = [
            ("rdf:type", Name("oa:SpecificResource")),
            ("oa:hasSource", document),
            ("oa:hasSelector", position),
            ("oa:hasSelector", quotation),
        ]
        span: list[tuple[str, Value]] = [
            ("rdf:type", Name("oa:TextPositionSelector")),
            ("oa:start", Typed(start, "xsd:nonNegativeInteger")),
            ("oa:end", Typed(end, "xsd:nonNegativeInteger")),
        ]
        return [
            (self._mint("annotation", passage, body, self.activity), annotation),
            (passage, target),
            (position, span),
            (quotation, [("rdf:type", Name("oa:TextQuoteSelector")), ("oa:exact", mention.text)]),
        ]

    def _document_uri(self, document: Document) -> Iri:
        if DOCUMENT_URI.match(document.id):
            return Iri(escaped(document.id))
        if not document.id:
            return self._mint("text", document.text)
        return Iri(self.base + segment(document.id))

    def _mint(self, kind: str, *parts: str) -> Iri:
        digest = xxh3_128_hexdigest("\n".join(parts).encode(errors="replace"))
        return Iri(f"{self.base}{kind}/{digest}")

    def _model(self) -> list[tuple[str, str]]:
        return [
            (f"model_{name}", str(value))
            for name, value in self.settings.model.items()
            if name in ("method", "trained") and value
        ]


class RdfFormat(Format):
    """A syntax says how a run of resources is written."""

    links_subjects = True

    def __init__(self, settings: ExportSettings) -> None:
        super().__init__(settings)
        self.statements = StatementMaker(settings)

    def opening(self) -> str:
        return ""

    def describe(self, uri: Iri, facts: list[tuple[str, Value]]) -> str:
        raise NotImplementedError

    def header(self) -> bytes:
        described = (self.describe(*resource) for resource in self.statements.of_run())
        return (self.opening() + "".join(described)).encode(errors="replace")

    def render(self, results: Sequence[Result]) -> bytes:
        described = [self.describe(*resource) for resource in self.statements.of(results)]
        return "".join(described).encode(errors="replace")


@lru_cache(maxsize=1 << 10)
def _property(name: str) -> str:
    """A field's Dublin Core term, or else a name of our own that all four syntaxes allow."""
    term = "creator" if name == "contributor.author" else name.removeprefix("date.")  # DSpace
    if term in _DUBLIN_CORE:
        return f"dct:{term}"
    local = _NOT_IN_NAME.sub(lambda m: "_" if m[0] == " " else f"_x{ord(m[0]):X}_", name)
    return f"field:{local or '_'}"
