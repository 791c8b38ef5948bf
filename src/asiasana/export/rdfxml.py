"""RDF/XML."""

from html import escape

from asiasana.export.statements import Facts, Name, RdfFormat, Tagged, Typed, Value
from asiasana.export.uris import Iri
from asiasana.plumbing.files import NOT_IN_XML


class RdfXml(RdfFormat):
    def header(self) -> bytes:
        namespaces = self.statements.namespaces.items()
        declared = "".join(f'\n  xmlns:{prefix}="{escape(uri)}"' for prefix, uri in namespaces)
        return f'<?xml version="1.0" encoding="utf-8"?>\n<rdf:RDF{declared}>\n'.encode()

    def describe(self, uri: Iri, facts: Facts) -> str:
        elements = "".join([f"  {self._element(key, value)}\n" for key, value in facts])
        return f'<rdf:Description rdf:about="{escape(uri)}">\n{elements}</rdf:Description>\n'

    def footer(self) -> bytes:
        return b"</rdf:RDF>\n"

    def _element(self, key: str, value: Value) -> str:
        if isinstance(value, Iri):
            return f'<{key} rdf:resource="{escape(value)}"/>'
        if isinstance(value, Name):
            return f'<{key} rdf:resource="{self.statements.expand(value)}"/>'
        if isinstance(value, Typed):
            datatype = self.statements.expand(value.datatype)
            return f'<{key} rdf:datatype="{datatype}">{value.text}</{key}>'
        language = ""
        if isinstance(value, Tagged):
            language, value = f' xml:lang="{value.language}"', value.text
        # A parser would read a bare carriage return as a line feed.
        text = NOT_IN_XML.sub(" ", escape(value, quote=False)).replace("\r", "&#13;")
        return f"<{key}{language}>{text}</{key}>"
