"""Reading XML a record at a time. No external entity or DTD is read, and nothing is fetched."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import IO, Any

from lxml import etree

from asiasana.corpus.xmlmending import mended_blocks
from asiasana.errors import InputError, LimitError
from asiasana.plumbing import files
from asiasana.plumbing.files import AnyPath

_SAFE: dict[str, Any] = {
    "encoding": "utf-8",  # whatever the file declares, that is what the blocks are in
    "resolve_entities": "internal",
    "load_dtd": False,
    "no_network": True,
    "remove_comments": True,
    "remove_pis": True,
}


class XmlStream:
    """`root` is known at once, with its name and namespaces; `whole` or `batches` reads on."""

    def __init__(self, file: IO[bytes], path: AnyPath, encoding: str | None = None) -> None:
        self._path, self._blocks = path, mended_blocks(file, path, encoding)
        self._read: list[bytes] = []
        parser = etree.XMLPullParser(events=("start",), **_SAFE)
        for block in chain(self._blocks, [b""]):
            self._read.append(block)
            failure = self._feed(parser, block)
            if started := next(parser.read_events(), None):
                self.root = started[1]
                return
            if failure:
                raise failure
        raise files.not_a("XML", self._read[0], path)

    def whole(self) -> Any:
        for _ in self.batches(()):
            pass
        return self.root

    def batches(self, tags: Sequence[str]) -> Iterator[list[Any]]:
        """The outermost elements with these tags as they end. Each batch frees the one before."""
        parser = etree.XMLPullParser(events=("end",), tag=list(tags) or self.root.tag, **_SAFE)
        done: list[Any] = []
        for block in chain(self._read, self._blocks, [b""]):
            failure = self._feed(parser, block)
            if failure and not block:
                raise failure  # the parser has closed the unfinished elements by itself
            ended = [element for _, element in parser.read_events()]
            if not tags:
                self.root = ended[-1] if ended else self.root
            elif batch := [e for e in ended if next(e.iterancestors(*tags), None) is None]:
                # The parser may still be writing the tail of the latest, so it goes a turn later.
                for element in done:
                    element.getparent().remove(element)
                yield (done := batch)
            if failure:
                raise failure

    def _feed(self, parser: Any, block: bytes) -> InputError | None:
        """Parse a block, or finish on an empty one."""
        try:
            parser.feed(block) if block else parser.close()
        except etree.XMLSyntaxError as error:
            # Records cut out of a larger reply often lack their namespace declarations.
            faults = [
                e
                for e in parser.feed_error_log.filter_from_errors()
                if e.domain_name != "NAMESPACE"
            ]
            if faults:
                return self._error(faults[0].message.strip(), faults[0].line, at_end=not block)
            if not parser.feed_error_log or block:
                return self._error(error.msg, error.lineno, at_end=not block)
        return None

    def _error(self, cause: str, line: int, *, at_end: bool) -> InputError:
        head = self._read[0]
        if b"<" not in head[:8]:
            return files.not_a("XML", head, self._path)
        if re.search("XML_PARSE_HUGE|amplification|Excessive depth", cause):
            return LimitError(
                "XML may nest 256 deep, hold 10 MB in one element, and expand entities fivefold",
                path=self._path,
                line=line,
                remedy="Simplify it.",
            )
        remedy = "It seems cut short: copy it again." if at_end else "Mend it there."
        if "ntity" in cause:
            remedy = "Write the character itself, and & as &amp;. External entities are not read."
        problem = f"this is not well-formed XML ({cause[:200]})"
        return InputError(problem, path=self._path, line=line, remedy=remedy)
