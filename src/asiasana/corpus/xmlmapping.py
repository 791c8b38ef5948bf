"""Any XML, read by a TOML file of XPath expressions."""

import logging
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lxml import etree

from asiasana.corpus.document import Document
from asiasana.corpus.fields import NAMES, Record, role_of, unescaped
from asiasana.corpus.markup import local_name, without_tags
from asiasana.corpus.readers.source import Source, read_attachment
from asiasana.corpus.xmlstream import XmlStream
from asiasana.errors import AsiasanaError, InputError
from asiasana.plumbing import files

_KEYS = ("record", *NAMES, "attachments", "folder", "fields", "namespaces")
_NAME = r"(?:[\w.-]+:)?\w[\w.-]*"
# A plain path, perhaps with a last test that does not count positions.
_PLAIN_PATH = re.compile(
    rf"(?:/{{1,2}}(?:{_NAME}|\*))*/{{1,2}}({_NAME})(\[[^\W\d][^\[\]]*\]|\[@[^\[\]]*\])?"
)
_LOOKS_OUTSIDE = re.compile(r"(^|[\s(\[|,=])/|\.\.|ancestor|parent::|preceding|following")

log = logging.getLogger(__name__)


class XmlMapping:
    def __init__(self, path: Path, namespaces: dict[str | None, str]) -> None:
        self._path = path
        try:
            given = {k.lower(): v for k, v in tomllib.loads(files.read_text(path)).items()}
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise self._error(f"this is not TOML ({error})", 'Write lines as id = "@id".') from None
        if unknown := sorted(given.keys() - _KEYS):
            raise self._error(
                f"'{unknown[0]}' is not a key of a mapping", f"Use {', '.join(_KEYS)}."
            )
        if not given.keys() & {"title", "abstract", "text", "attachments"}:
            raise self._error("this maps no text", "Give title, abstract, text or attachments.")
        fields, declared = given.pop("fields", {}), given.pop("namespaces", {})
        if not isinstance(fields, dict) or not isinstance(declared, dict):
            raise self._error("fields and namespaces are tables", "Write [fields] on a line.")
        self._default_namespace = namespaces.get(None)
        self._namespaces = {k: str(v) for k, v in (namespaces | declared).items() if k}
        self._folder = str(given.pop("folder", "."))
        record = str(given.pop("record", "/*")).strip()
        self._record = self._compile(record if record.startswith(("/", "(")) else f"//{record}")
        self._parts = [
            (name.lower(), self._compile(expression))
            for name, expressions in (*given.items(), *fields.items())
            for expression in (expressions if isinstance(expressions, list) else [expressions])
        ]

    def read(self, stream: XmlStream, source: Source) -> Iterator[Document]:
        unused = {xpath.path for _, xpath in self._parts}
        folder, record = source.path.parent / self._folder, None
        for element in self._records(stream):
            record, attachments = Record(), []
            for name, xpath in self._parts:
                for value in self._strings(xpath, element):
                    unused.discard(xpath.path)
                    if name == "attachments":
                        attachments.append(value.strip())
                    else:
                        is_prose = name in ("abstract", "text")
                        value = without_tags(value) if is_prose else " ".join(value.split())
                        record.add(name, unescaped(value), role_of(name))
            try:
                record.texts += [read_attachment(source, folder, name) for name in attachments]
            except AsiasanaError as error:
                problem = f"an attachment cannot be read: {error.path}: {error.problem}"
                source.on_error(source.error(problem, error.remedy or "", element.sourceline))
            else:
                yield record.document()
        if record is None:
            remedy = (
                f"The root element is <{local_name(stream.root)}>. Check 'record' in {self._path}."
            )
            if self._default_namespace:
                remedy += f' Under [namespaces] write x = "{self._default_namespace}", then x:NAME.'
            raise source.error(f"no element matches {self._record.path}", remedy)
        if unused:
            log.warning("%s: nothing matched %s.", source.path, ", ".join(sorted(unused)))

    def _records(self, stream: XmlStream) -> Iterator[Any]:
        plain = _PLAIN_PATH.fullmatch(self._record.path)
        test = (plain and plain[2]) or ""
        others = [test, *(xpath.path for _, xpath in self._parts)]
        if (
            not plain
            or re.search(r"position\(|last\(", test)
            or any(map(_LOOKS_OUTSIDE.search, others))
        ):
            yield from self._elements(stream.whole())
            return
        tag = "{*}" + plain[1].rpartition(":")[2]
        for batch in stream.batches([tag]):
            ended = {element for outermost in batch for element in outermost.iter(tag)}
            yield from (element for element in self._elements(batch[0]) if element in ended)

    def _elements(self, anywhere: Any) -> list[Any]:
        found = self._evaluate(self._record, anywhere)
        if not isinstance(found, list) or not all(map(etree.iselement, found)):
            raise self._error("'record' must select elements", 'Write it as "//NAME".')
        return found

    def _strings(self, xpath: Any, element: Any) -> Iterator[str]:
        found = self._evaluate(xpath, element)
        for node in found if isinstance(found, list) else [found]:
            if etree.iselement(node):
                # Children with no text between them are paragraphs; others are emphasis.
                mixed = any((text or "").strip() for text in (node.text, *(c.tail for c in node)))
                node = ("" if mixed else "\n").join(node.itertext())
            elif isinstance(node, float):
                node = f"{node:.15g}"
            if str(node).strip():
                yield str(node)

    def _compile(self, expression: Any) -> Any:
        try:
            return etree.XPath(
                str(expression), namespaces=self._namespaces, smart_strings=False, regexp=False
            )
        except (etree.XPathError, ValueError) as error:
            raise self._error(f"{expression!r} is not XPath ({error})", "Mend it.") from None

    def _evaluate(self, xpath: Any, element: Any) -> Any:
        try:
            return xpath(element)
        except etree.XPathError as error:
            remedy = "Use XPath 1.0, and declare each prefix under [namespaces]."
            raise self._error(f"{xpath.path!r} cannot be used ({error})", remedy) from None

    def _error(self, problem: str, remedy: str) -> InputError:
        return InputError(problem, path=self._path, remedy=remedy)
