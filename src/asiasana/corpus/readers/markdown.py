"""Markdown, without its marks and link addresses."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt

from asiasana.corpus.document import MAX_CHARACTERS, Document
from asiasana.corpus.markup import html_text
from asiasana.corpus.readers import html
from asiasana.corpus.readers.source import Source
from asiasana.errors import LimitError
from asiasana.plumbing import files

MAX_NESTING = 100  # a level of a list takes two

_FRONT_MATTER = re.compile(r"\s*---\n(\w+:.*?)\n(?:---|\.\.\.)\n", re.DOTALL)
_NOTE_MARK = re.compile(r"^\[\^[\w-]{1,50}\]: *|\[\^[\w-]{1,50}\]", re.MULTILINE)


def read(source: Source) -> Iterator[Document]:
    text = files.read_text(source.path, source.encoding).replace("\r\n", "\n").replace("\r", "\n")
    if len(text) > MAX_CHARACTERS:
        raise source.too_long()
    if front := _FRONT_MATTER.match(text):  # its tags would give the subjects away
        title = re.search(r"^title:(.*)", front[1], re.MULTILINE)
        text = (title[1].strip(" \"'") if title else "") + "\n\n" + text[front.end() :]
    if "]:" in text:  # the parser knows no footnotes, and takes a short one for a link's address
        text = _NOTE_MARK.sub("", text)
    parser = MarkdownIt(options_update={"maxNesting": MAX_NESTING})
    tokens = parser.enable(["table", "strikethrough"]).parse(text)
    # The parser drops what is deeper, and all that follows it, without a word.
    if any(token.level + token.nesting >= MAX_NESTING for token in tokens):
        problem = f"lists and quotations are nested over {MAX_NESTING // 2 - 1} deep"
        raise LimitError(problem, path=source.path, remedy="Save it as text.")
    root = html.parse(parser.renderer.render(tokens, parser.options, {}), source)
    yield Document(html_text(root, lambda _, name: name in ("script", "style")), source.name)
