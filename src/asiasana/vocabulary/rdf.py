"""What the properties of SKOS, SKOS-XL and OWL mean to a vocabulary."""

import re
from pathlib import Path

from pyoxigraph import Literal, NamedNode

from asiasana.progress import progress
from asiasana.vocabulary.statements import BLANK, Link, Statements, Text
from asiasana.vocabulary.syntax import read_quads

_RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
_XL = "http://www.w3.org/2008/05/skos-xl#"
_LINKS_BY_URI = {
    f"{_RDF}type": Link.TYPE,
    f"{_RDF}first": Link.MEMBER,
    f"{_RDF}rest": Link.MEMBER,
    f"{_XL}prefLabel": Link.XL_PREFERRED,
    f"{_XL}altLabel": Link.XL_ALTERNATIVE,
    f"{_XL}hiddenLabel": Link.XL_HIDDEN,
}
# Other properties go by their local name, for each old ontology has them in a namespace of its own.
_LINKS = {
    "subClassOf": Link.SUBCLASS,
    **dict.fromkeys(
        ("broader", "broaderGeneric", "broaderPartitive", "broaderInstantial"), Link.BROADER
    ),
    **dict.fromkeys(("related", "partOf", "associativeRelation"), Link.RELATED),
    **dict.fromkeys(("weakAssociativeRelation", "strongAssociativeRelation"), Link.RELATED),
    "broadMatch": Link.BROAD_MATCH,
    "relatedMatch": Link.RELATED_MATCH,
    **dict.fromkeys(("exactMatch", "equivalentClass", "sameAs"), Link.EQUIVALENT),
    **dict.fromkeys(("isReplacedBy", "deprecatedReplacedBy"), Link.REPLACED_BY),
    **dict.fromkeys(("inScheme", "topConceptOf"), Link.IN_SCHEME),
    **dict.fromkeys(("member", "memberList", "subGroup"), Link.MEMBER),
}
_INVERSE_LINKS = {
    **dict.fromkeys(
        ("narrower", "narrowerGeneric", "narrowerPartitive", "narrowerInstantial"), Link.BROADER
    ),
    "narrowMatch": Link.BROAD_MATCH,
    "replaces": Link.REPLACED_BY,
    "hasTopConcept": Link.IN_SCHEME,
    "superGroup": Link.MEMBER,
}
_TEXTS = {
    "prefLabel": Text.PREFERRED,
    "label": Text.NAME,
    "altLabel": Text.ALTERNATIVE,
    **dict.fromkeys(
        ("hiddenLabel", "oldLabel", "singularPrefLabel", "singularAltLabel"), Text.HIDDEN
    ),
    "literalForm": Text.XL_FORM,
    "notation": Text.NOTATION,
    "deprecated": Text.DEPRECATED,
}


def read_rdf(path: Path, statements: Statements) -> None:
    # The hot loop of loading: it writes to the columns directly.
    resources, tags = statements.resources, statements.tags
    add_literal, add_text = statements.literals.extend, statements.texts.append
    meanings = {}
    for quad in progress(read_quads(path), f"Reading {path.name}", unit=" triples"):
        predicate = quad.predicate.value
        if predicate not in meanings:
            name = re.split("[/#]", predicate)[-1]
            link = _LINKS_BY_URI.get(predicate) or _LINKS.get(name) or _INVERSE_LINKS.get(name)
            add_link = statements.links[link].extend if link else None
            meanings[predicate] = _TEXTS.get(name), add_link, name in _INVERSE_LINKS
        role, add_link, inverse = meanings[predicate]
        if not (role or add_link):
            continue
        subject, target = quad.subject, quad.object
        number = resources[subject.value if type(subject) is NamedNode else _blank(subject)]
        if type(target) is Literal:
            if role:
                add_literal((number, role, tags[target.language]))
                add_text(target.value)
        elif add_link:
            other = resources[target.value if type(target) is NamedNode else _blank(target)]
            add_link((other, number) if inverse else (number, other))


def _blank(term: object) -> str:
    return f"{BLANK}{hash(term)}"
