"""What became of each subject string."""

import logging
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from asiasana.corpus import Document
from asiasana.corpus.subjects import MappedSubject, SubjectMapper
from asiasana.errors import AsiasanaError

OUTCOMES = ("ambiguous", "by context", "free", "unknown", "matched")  # most in need of a look first
_SHOWN = 10

log = logging.getLogger(__name__)


@dataclass
class SubjectLine:
    """One subject string with one outcome. `concepts` are an ambiguous one's candidates."""

    outcome: str
    subject: str
    concepts: list[dict[str, Any]]
    count: int = 0
    documents: list[str] = field(default_factory=list)  # all for homonyms, else the first few


class ConversionReport:
    HEADER = ("outcome", "subject", "count", "labels", "uris", "documents")

    def __init__(self, mapper: SubjectMapper | None) -> None:
        self.documents = self.without_subjects = self.failures = 0
        self._mapper = mapper
        self._entries: dict[tuple[Any, ...], SubjectLine] = {}

    @property
    def entries(self) -> list[SubjectLine]:
        return sorted(self._entries.values(), key=lambda e: (OUTCOMES.index(e.outcome), -e.count))

    @property
    def counts(self) -> dict[str, int]:
        """Subjects by outcome. Those settled by context are among the matched too."""
        counts = Counter(dict.fromkeys(OUTCOMES, 0))
        for entry in self._entries.values():
            counts[entry.outcome] += entry.count
        counts["matched"] += counts["by context"]
        return {outcome.replace(" ", "_"): count for outcome, count in counts.items()}

    def note(self, match: MappedSubject, document: Document) -> str:
        """Count a subject, and give the spelling that stands for it and its variants."""
        assert self._mapper is not None
        uri, label = match.subject
        name = (uri if match.outcome == "unknown" else label or uri) or ""
        variant = (
            name if match.outcome in ("matched", "unknown") else self._mapper.labels.base_form(name)
        )
        outcome = "by context" if match.by_context else match.outcome
        key = outcome, variant, *match.concepts
        if (entry := self._entries.get(key)) is None:
            concepts = [self._mapper.subject(concept)._asdict() for concept in match.concepts]
            entry = self._entries[key] = SubjectLine(outcome, " ".join(name.split()), concepts)
        entry.count += 1
        if entry.count <= 3 or outcome in OUTCOMES[:2]:
            entry.documents.append(document.id)
        return entry.subject

    def note_failure(self, error: AsiasanaError) -> None:
        self.failures += 1
        log.error("%s", error)

    def rows(self) -> Iterator[list[Any]]:
        for entry in self.entries:
            labels, uris = (" | ".join(c[key] for c in entry.concepts) for key in ("label", "uri"))
            yield [
                entry.outcome,
                entry.subject,
                entry.count,
                labels,
                uris,
                " | ".join(entry.documents),
            ]

    def as_json(self) -> dict[str, Any]:
        totals = {
            name: getattr(self, name) for name in ("documents", "without_subjects", "failures")
        }
        return totals | self.counts | {"subjects": [vars(entry) for entry in self.entries]}

    def __str__(self) -> str:
        lines = [
            f"Documents: {self.documents:,}, of which without subjects {self.without_subjects:,}."
        ]
        if self._mapper is None:
            return lines[0]
        lines.append(
            "Subjects: {matched:,} matched ({by_context:,} by context), {ambiguous:,} ambiguous, "
            "{free:,} free, {unknown:,} with an unknown URI.".format(**self.counts)
        )
        entries = self.entries
        for outcome in ("ambiguous", "free", "unknown"):
            found = [entry for entry in entries if entry.outcome == outcome]
            for entry in found[:_SHOWN]:
                senses = " or ".join(concept["label"] for concept in entry.concepts)
                where = f" in {', '.join(entry.documents[:3])}: {senses}" if senses else ""
                lines.append(f"  {outcome}: {entry.subject[:80]!r} ({entry.count:,}){where}")
            if len(found) > _SHOWN:
                lines.append(f"  {outcome}: {len(found) - _SHOWN:,} more; --report lists all.")
        return "\n".join(lines)
