"""URIs that every parser accepts, from whatever text users have."""

import re
from functools import lru_cache
from urllib.parse import quote

from asiasana.errors import InputError

_ABSOLUTE = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:")
# Stricter for ids, where "C:\x.pdf" and "titles.tsv:7" only look like URIs.
DOCUMENT_URI = re.compile(r"(https?://|(urn|oai|doi|hdl|ark|info|tag):)\S", re.IGNORECASE)
_NOT_IN_URI = re.compile(
    r"[^\w:/?#@!$&'()*+,;=.~%-]|%(?![0-9A-Fa-f]{2})"  # brackets are legal only round a host
)


class Iri(str):
    """A full URI, where a plain `str` is text."""

    __slots__ = ()


def checked_base(uri: str) -> str:
    if not _ABSOLUTE.match(uri) or escaped(uri) != uri:
        raise InputError(
            f"the base URI {uri!r} is not an absolute URI",
            remedy="Give one such as https://example.org/documents/.",
        )
    return uri if uri[-1] in "/#:=" else f"{uri}/"


@lru_cache(maxsize=1 << 14)
def concept_uri(uri: str, base: str) -> Iri:
    """A table may identify its concepts by plain codes, which RDF cannot."""
    return Iri(escaped(uri) if _ABSOLUTE.match(uri) else f"{base}concept/{segment(uri)}")


def escaped(uri: str) -> str:
    head, mark, fragment = _NOT_IN_URI.sub(lambda m: _quote(m[0], ""), uri).partition("#")
    return head + mark + fragment.replace("#", "%23")


def segment(text: str) -> str:
    """Text as the end of a URI, where parsers would resolve "." and ".." away."""
    parts = _quote(text, "/:").split("/")
    return "/".join(part.replace(".", "%2E") if part in (".", "..") else part for part in parts)


def _quote(text: str, safe: str) -> str:
    return quote(text, safe, errors="surrogatepass")
