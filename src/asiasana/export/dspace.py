"""The batch CSV that DSpace imports: each item's old subjects with the new.

A cell replaces its field and an empty one deletes it, so a row is written only for an item
whose old values are known exactly.
"""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from asiasana.corpus import dspace
from asiasana.corpus.document import Document
from asiasana.corpus.labels import clean
from asiasana.corpus.suggestion import Suggestion
from asiasana.errors import InputError
from asiasana.export.format import Result

_YSO = "http://www.yso.fi/onto/yso/"
_EXPORT = "Give the CSV that DSpace's own 'Export Metadata' makes."


def default_field(concept_uris: Iterable[str], language: str) -> str:
    qualifier = ".yso" if any(uri.startswith(_YSO) for uri in concept_uris) else ""
    return f"dc.subject{qualifier}[{language}]"


class BatchCsv:
    """Adds to one field, such as 'dc.subject.yso[fi]'. `confidence` is DSpace's code for it."""

    def __init__(self, field: str, confidence: int = dspace.UNCERTAIN) -> None:
        if not dspace.FIELD.fullmatch(field) or "*" in field or "," in field:
            remedy = "Write it as dc.subject.yso[fi]."
            raise InputError(f"'{field}' is not a field of DSpace", remedy=remedy)
        self.field, self._confidence = field, confidence

    def header(self) -> bytes:
        return f"id,{self.field}\n".encode()

    def render(self, results: Sequence[Result]) -> bytes:
        """A row for each item that gains a subject. One that could lose any raises an error."""
        text = io.StringIO()
        writer = csv.writer(text, quoting=csv.QUOTE_ALL, lineterminator="\n")
        for document, suggestions in results:
            item, old = self._known(document)
            if new := self._new_values(item, suggestions):
                writer.writerow([item.id, dspace.SEPARATOR.join([*old, *new])])
        return text.getvalue().encode(errors="replace")

    def _known(self, document: Document) -> tuple[dspace.DspaceItem, tuple[str, ...]]:
        item = document.dspace
        if item is None or not item.exact:
            problem = "the input does not show the item's id and its old values exactly"
            raise InputError(problem, remedy=_EXPORT)
        if not (dspace.UUID.fullmatch(item.id) or item.id.isdigit()):
            raise InputError("the item has no id of DSpace's", remedy=_EXPORT)
        if self.field not in item.fields:
            problem = f"the input has no column {self.field}, so the import could delete its values"
            remedy = f"{_EXPORT} If that has none either, add an empty column of that name."
            if others := [name for name in item.fields if ".subject" in name.lower()]:
                remedy += f" Or give --dspace-field one of {', '.join(others)}."
            raise InputError(problem, remedy=remedy)
        old = item.fields[self.field]
        for raw in old:
            # DSpace takes what follows '::' for an authority, or cuts it off.
            if "::" in raw and dspace.parted(raw)[0] == raw:
                problem = f"DSpace would cut the old value {raw[:80]!r} at its '::'"
                raise InputError(problem, remedy="Add this item's subjects in DSpace itself.")
        return item, old

    def _new_values(self, item: dspace.DspaceItem, suggestions: Iterable[Suggestion]) -> list[str]:
        alike = (raws for name, raws in item.fields.items() if _is_shown_with(name, self.field))
        old = [dspace.parted(raw) for raws in alike for raw in raws]
        taken = {clean(value) for value, _ in old} | {
            authority for _, authority in old if authority
        }
        values = []
        for each in suggestions:
            label = " ".join(each.label.replace("|", " ").replace("::", ":").split()).strip(":")
            if label and each.uri not in taken and clean(label) not in taken:
                taken.add(clean(label))
                fits = each.uri and "::" not in each.uri and "|" not in each.uri
                values.append(dspace.joined(label, each.uri if fits else None, self._confidence))
        return values


def _is_shown_with(other: str, field: str) -> bool:
    """Whether it is the same field with no language, or with the same one: [fi] and [fi_FI]."""
    (name, theirs), (own, ours) = (_name_and_language(each) for each in (other, field))
    return name == own and theirs in ("", ours)


def _name_and_language(field: str) -> tuple[str, str]:
    name, _, tag = field.lower().partition("[")
    return name, re.split(r"[-_*\]]", tag)[0]
