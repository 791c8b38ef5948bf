"""Reading SKOS, SKOS-XL and OWL in any RDF syntax. Nothing is fetched."""

import json
import re
import tempfile
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import IO, Any
from xml.parsers import expat
from xml.sax.saxutils import XMLGenerator

from pyoxigraph import Literal, NamedNode, Quad, RdfFormat, parse

from asiasana import files
from asiasana.errors import InputError, LimitError
from asiasana.progress import progress
from asiasana.vocabulary.statements import BLANK, Link, Statements, Text

MAX_NESTING = 200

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
# "<?xml", a doctype or a comment, or a tag with an attribute: Turtle's <…> holds no space.
_XML = re.compile(rb"<[?!]|<[\w:.-]+\s")
_JSON = re.compile(rb"(\[\s*)*\{")
_PAGE = re.compile(rb"(<\?xml[^>]*>\s*)?<(!doctype\s+)?html", re.IGNORECASE)


def read_rdf(path: Path, statements: Statements) -> None:
    """Add a file's statements. Its syntax is told from its content, for .owl may be anything."""
    with files.open_bytes(path) as file:
        head = file.read(4096).replace(b"\0", b"").lstrip(BOM_UTF8 + b"\xff\xfe \t\r\n")
    if _PAGE.match(head):
        raise InputError(
            "this is a web page, not a vocabulary",
            path=path,
            remedy="Use the vocabulary's download link, for Turtle or RDF/XML.",
        )
    opened: AbstractContextManager[Any]
    if _XML.match(head):
        syntax, opened = RdfFormat.RDF_XML, _open_xml(path)
    elif _JSON.match(head):
        syntax, opened = RdfFormat.JSON_LD, _open_json(path)
    else:
        syntax = RdfFormat.N_QUADS if files.ending(path) == ".nq" else RdfFormat.TRIG
        opened = files.open_text(path)
    try:
        with opened as source:
            quads = parse(source, syntax, lenient=True, rename_blank_nodes=True)
            _collect(progress(quads, f"Reading {path.name}", unit=" triples"), statements)
    except SyntaxError as error:
        problem = re.sub(r"^Parser error .*?: ", "", error.msg)[:300]
        name = "Turtle" if syntax == RdfFormat.TRIG else syntax.name
        remedy = "Mend it there. A table's name must end in .csv, .tsv or .xlsx."
        if syntax == RdfFormat.JSON_LD:
            remedy = "The @context must be in the file itself, for none is fetched."
        raise InputError(
            f"this is not valid {name} ({problem})", path=path, line=error.lineno, remedy=remedy
        ) from error


def _collect(quads: Iterable[Quad], statements: Statements) -> None:
    # The hot loop of loading: it writes to the columns directly.
    resources, tags = statements.resources, statements.tags
    add_literal, add_text = statements.literals.extend, statements.texts.append
    meanings = {}
    for quad in quads:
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


@contextmanager
def _open_json(path: Path) -> Iterator[bytes]:
    """The RDF parser recurses without a limit, so the nesting is measured first."""
    text = files.read_text(path)
    try:
        level = [json.loads(text)]
    except json.JSONDecodeError as error:
        raise InputError(
            f"this is not valid JSON ({error.msg})",
            path=path,
            line=error.lineno,
            remedy="Mend it there.",
        ) from error
    except RecursionError:
        raise _too_deep(path) from None
    for _ in range(MAX_NESTING):
        inner = (v for node in level for v in (node.values() if isinstance(node, dict) else node))
        level = [value for value in inner if isinstance(value, dict | list)]
    if level:
        raise _too_deep(path)
    yield text.encode()


@contextmanager
def _open_xml(path: Path) -> Iterator[IO[bytes]]:
    """The file as plain UTF-8 XML: the RDF parser knows no other encoding and few doctypes.

    Expat reads no external entity and bounds the growth of internal ones.
    """
    parser, depth = expat.ParserCreate(), 0

    def start(name: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        if (depth := depth + 1) > MAX_NESTING:
            raise _too_deep(path, parser.CurrentLineNumber)
        writer.startElement(name, attributes)

    def end(name: str) -> None:
        nonlocal depth
        depth -= 1
        writer.endElement(name)

    with tempfile.TemporaryFile() as plain:
        writer = XMLGenerator(plain, "utf-8")
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = start, end
        parser.CharacterDataHandler = writer.characters
        parser.ExternalEntityRefHandler = lambda *_: 0  # refuse, rather than lose a label quietly
        try:
            with files.open_bytes(path) as file:
                parser.ParseFile(file)
        except (expat.ExpatError, LookupError, ValueError) as error:
            raise InputError(
                f"this is not valid XML ({str(error).split(': line')[0]})",
                path=path,
                line=parser.CurrentLineNumber,
                remedy="Mend it there. Entities must be short and defined in the file itself.",
            ) from error
        writer.endDocument()
        plain.seek(0)
        yield plain


def _too_deep(path: Path, line: int | None = None) -> LimitError:
    return LimitError(
        f"this is nested over {MAX_NESTING} levels deep",
        path=path,
        line=line,
        remedy="Save it flat, with each concept at the top level.",
    )
