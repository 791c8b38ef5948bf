"""JSON Lines: a line for each document, as Annif writes it."""

import json
from collections.abc import Sequence
from typing import Any

from asiasana.corpus.document import Document
from asiasana.corpus.suggestion import Suggestion
from asiasana.export.format import Format, Result, Reviewed

_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


class JsonLines(Format):
    options = ("mentions",)
    needs_subjects = False

    def render(self, results: Sequence[Result]) -> bytes:
        lines = "".join(_encode(self._entry(*result)) + "\n" for result in results)
        # Some readers end a line at these too.
        for separator in "\x85\u2028\u2029":
            lines = lines.replace(separator, f"\\u{ord(separator):04x}")
        return lines.encode(errors="backslashreplace")

    def _entry(self, document: Document, suggestions: list[Suggestion]) -> dict[str, Any]:
        found = [each.as_json(mentions=self.settings.mentions) for each in suggestions]
        for mention in (m for each in found for m in each.get("mentions", ()) if document.pages):
            mention["page"] = document.page_at(mention["start"])
        if not isinstance(suggestions, Reviewed):
            return {"document_id": document.id, "results": found}
        for fields, standing in zip(found, suggestions.standings.values(), strict=True):
            fields["status"] = standing.status
        return {
            "document_id": document.id,
            "title": document.metadata.get("title"),
            "results": found,
        }
