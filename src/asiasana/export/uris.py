"""URIs that every parser accepts, from whatever text users have."""

import re
from functools import lru_cache
from urllib.parse import quote

from pyoxigraph import NamedNode

from asiasana.errors import InputError

# As ids, "C:\x.pdf" and "titles.tsv:7" only look like URIs.
_DOCUMENT_URI = re.compile(r"(https?://|(urn|oai|doi|hdl|ark|info|tag):)\S", re.IGNORECASE)
_NOT_IN_URI = re.compile(
    r"[^\w:/?#@!$&'()*+,;=.~%-]|%(?![0-9A-Fa-f]{2})"  # brackets are legal only round a host
)
_BRACKETED_HOST = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*://\[[0-9A-Fa-f:.]+\]")


class Iri(str):
    """A full URI, where a plain `str` is text."""

    __slots__ = ()


def checked_base(uri: str) -> str:
    base = uri if uri[-1:] in "/#:=" else f"{uri}/"
    if as_uri(f"{base}a") != f"{base}a":
        raise InputError(
            f"the base URI {uri!r} is not an absolute URI",
            remedy="Give one such as https://example.org/documents/.",
        )
    return base


def document_uri(name: str, base: str) -> Iri:
    return Iri((_DOCUMENT_URI.match(name) and as_uri(name)) or base + segment(name))


@lru_cache(maxsize=1 << 14)
def concept_uri(uri: str, base: str) -> Iri:
    """A table may identify its concepts by plain codes, which RDF cannot."""
    return Iri(as_uri(uri) or f"{base}concept/{segment(uri)}")


def as_uri(text: str) -> str | None:
    """The text with its odd characters escaped, if a strict parser then takes it for a URI."""
    host = found[0] if (found := _BRACKETED_HOST.match(text)) else ""
    rest = _NOT_IN_URI.sub(lambda odd: _quote(odd[0], ""), text[len(host) :])
    head, mark, fragment = rest.partition("#")
    try:
        return NamedNode(host + head + mark + fragment.replace("#", "%23")).value
    except ValueError:
        return None


def segment(text: str) -> str:
    """Text as the end of a URI, where parsers would resolve "." and ".." away."""
    parts = _quote(text, "/:").split("/")
    return "/".join(part.replace(".", "%2E") if part in (".", "..") else part for part in parts)


def _quote(text: str, safe: str) -> str:
    return quote(text, safe, errors="surrogatepass")
