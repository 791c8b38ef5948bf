"""JSON Lines: a line for each document, as Annif writes it."""

import json
from collections.abc import Sequence

from asiasana.export.format import Format, Result

_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


class JsonLines(Format):
    needs_subjects = False

    def render(self, results: Sequence[Result]) -> bytes:
        mentions = self.settings.mentions
        lines = "".join(
            _encode(
                {
                    "document_id": document.id,
                    "results": [each.as_json(mentions=mentions) for each in suggestions],
                }
            )
            + "\n"
            for document, suggestions in results
        )
        # Some readers end a line at these too.
        for separator in "\x85\u2028\u2029":
            lines = lines.replace(separator, f"\\u{ord(separator):04x}")
        return lines.encode(errors="backslashreplace")
