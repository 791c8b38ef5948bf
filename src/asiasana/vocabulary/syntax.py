"""From a file in any RDF syntax to its statements. Nothing is fetched.

The RDF parser is fast, but it reads only UTF-8 and recurses without a limit, so each syntax
reaches it through a check.
"""

import io
import json
import re
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, cast
from xml.parsers import expat
from xml.sax.saxutils import XMLGenerator

from pyoxigraph import Quad, RdfFormat, parse

from asiasana.errors import InputError, LimitError
from asiasana.plumbing import files

MAX_NESTING = 200
MAX_CONTEXT = 2_000

_BLOCK = 1 << 16
_XML = re.compile(rb"<[?!]|<[\w:.-]+\s+[\w:.-]+\s*=")
_JSON = re.compile(rb"(\[\s*)*\{")
_PAGE = re.compile(rb"(<\?xml[^>]*>\s*)?<(!doctype\s+)?html", re.IGNORECASE)


def read_quads(path: Path) -> Iterator[Quad]:
    """The syntax is told from the content, for a name such as .owl may hold any."""
    if str(path) == "-" or path.is_fifo():  # it is read more than once
        raise InputError("RDF cannot be read from a pipe", path=path, remedy="Save it in a file.")
    files.check_unpacked(path)
    with files.open_bytes(path) as file:
        head = file.read(4096).replace(b"\0", b"").lstrip(BOM_UTF8 + b"\xff\xfe \t\r\n")
    if _PAGE.match(head):
        raise InputError(
            "this is a web page, not RDF",
            path=path,
            remedy="Use its download link, for Turtle or RDF/XML.",
        )
    if head.startswith(b"format-version:"):
        remedy = "Give the ontology's .owl edition."
        raise InputError("this is OBO's own text format, not RDF", path=path, remedy=remedy)
    return (_xml if _XML.match(head) else _json if _JSON.match(head) else _turtle)(path)


def _turtle(path: Path) -> Iterator[Quad]:
    def blocks(text: IO[str]) -> Iterator[bytes]:
        depth = 0  # of triples within triples
        while block := text.read(_BLOCK) + text.readline(_BLOCK):
            for mark in re.findall(r"<<\(|\)>>", block) if depth or "<<(" in block else ():
                if (depth := max(0, depth + (1 if mark == "<<(" else -1))) > MAX_NESTING:
                    raise _too_deep(path)
            yield block.encode()

    syntax = RdfFormat.N_QUADS if files.ending(path) == ".nq" else RdfFormat.TRIG
    try:
        with files.open_text(path) as text:
            yield from _parse(blocks(text), syntax)
    except SyntaxError as error:
        remedy = "Mend it there. If it is a table, end its name in .csv, .tsv or .xlsx."
        raise _invalid("Turtle", error.msg, path, error.lineno, remedy) from error
    except MemoryError as error:
        if "buffer" not in str(error):
            raise
        raise LimitError(
            "a value is over 16 MB", path=path, remedy="Look for a missing quotation mark."
        ) from error


def _json(path: Path) -> Iterator[Quad]:
    text = files.read_text(path)
    try:
        level = [json.loads(text, parse_int=str)]
    except json.JSONDecodeError as error:
        raise _invalid("JSON", error.msg, path, error.lineno) from error
    except RecursionError:
        raise _too_deep(path) from None
    for _ in range(MAX_NESTING):
        contexts = (node.get("@context") for node in level if isinstance(node, dict))
        contexts = (c for some in contexts for c in (some if isinstance(some, list) else [some]))
        if any(isinstance(terms, dict) and len(terms) > MAX_CONTEXT for terms in contexts):
            problem = f"a @context has over {MAX_CONTEXT:,} terms"
            raise LimitError(problem, path=path, remedy="Keep those that the file uses.")
        inner = (v for node in level for v in (node.values() if isinstance(node, dict) else node))
        level = [value for value in inner if isinstance(value, dict | list)]
    if level:
        raise _too_deep(path)
    try:
        yield from _parse(iter([text.encode()]), RdfFormat.JSON_LD)
    except (SyntaxError, MemoryError) as error:
        remedy = "The @context must be in the file itself, for none is fetched."
        line = getattr(error, "lineno", None)
        raise _invalid("JSON-LD", error.args[0], path, line, remedy) from error


def _xml(path: Path) -> Iterator[Quad]:
    try:
        with files.open_bytes(path) as file:
            blocks = _plain_xml(file.read, expat.ParserCreate(), path)
            yield from _parse(blocks, RdfFormat.RDF_XML)
    except SyntaxError as error:
        # The RDF parser tells no line, so it is fed again, a line at a time, until it stops.
        parser, line = expat.ParserCreate(), None
        with files.open_bytes(path) as file, suppress(SyntaxError):

            def read_line(size: int) -> bytes:
                nonlocal line
                line = parser.CurrentLineNumber
                return file.readline(size)

            for _ in _parse(_plain_xml(read_line, parser, path), RdfFormat.RDF_XML):
                pass
        remedy = "Mend it there. XML of other kinds, such as MARCXML, is not RDF."
        raise _invalid("RDF/XML", error.msg, path, line, remedy) from error


def _plain_xml(
    read: Callable[[int], bytes], parser: "expat.XMLParserType", path: Path
) -> Iterator[bytes]:
    """UTF-8 with no doctype. Expat reads no external entity and bounds the internal ones."""
    plain, depth = io.StringIO(), 0
    writer = XMLGenerator(plain)

    def start(name: str, attributes: Any) -> None:
        nonlocal depth
        if (depth := depth + 1) > MAX_NESTING:
            raise _too_deep(path, parser.CurrentLineNumber)
        writer.startElement(name, attributes)

    def end(name: str) -> None:
        nonlocal depth
        depth -= 1
        writer.endElement(name)

    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler = writer.characters
    parser.ExternalEntityRefHandler = lambda *_: 0  # refuse, rather than lose a label quietly
    block = b"?"
    while block:
        block = read(_BLOCK)
        try:
            parser.Parse(block, not block)
        except (expat.ExpatError, LookupError, ValueError) as error:
            problem, remedy = str(error).split(": line")[0], "Mend it there."
            if "entit" in problem:
                remedy = "An entity must be short and be defined in the file itself."
            raise _invalid("XML", problem, path, parser.CurrentLineNumber, remedy) from error
        yield plain.getvalue().encode()
        plain.truncate(plain.seek(0))


def _parse(blocks: Iterator[bytes], syntax: RdfFormat) -> Iterator[Quad]:
    return parse(cast(IO[bytes], _Blocks(blocks)), syntax, lenient=True, rename_blank_nodes=True)


class _Blocks(io.RawIOBase):
    def __init__(self, blocks: Iterator[bytes]) -> None:
        self._blocks, self._block = filter(None, blocks), io.BytesIO()

    def read(self, size: int = -1) -> bytes:
        if not (data := self._block.read(size)):
            self._block = io.BytesIO(next(self._blocks, b""))
        return data or self._block.read(size)


def _invalid(
    syntax: str, cause: str, path: Path, line: int | None, remedy: str = "Mend it there."
) -> InputError:
    cause = " ".join(re.sub(r"^Parser error .*?: ", "", cause).split())[:300]
    return InputError(f"this is not valid {syntax} ({cause})", path=path, line=line, remedy=remedy)


def _too_deep(path: Path, line: int | None = None) -> LimitError:
    return LimitError(
        f"this is nested over {MAX_NESTING} levels deep",
        path=path,
        line=line,
        remedy="Save it flat, with each concept at the top level.",
    )
