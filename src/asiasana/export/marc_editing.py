"""Changes to the subject fields of a record. All its other fields stay as they were."""

import logging
import re
from collections.abc import Callable, Collection
from datetime import date

from asiasana import __version__
from asiasana.corpus.catalogue import CLASS_TAGS, TERMS, subject_fields, subjects_of, uris_in
from asiasana.corpus.document import Subject
from asiasana.corpus.marc import BY_MACHINE, Field, MarcRecord, links, make_field, subfields, values
from asiasana.corpus.schemes import scheme_of
from asiasana.export.marc_headings import Heading, HeadingMaker, language_in, source_of, tidy_field
from asiasana.export.metadata import marc_language

_PAIRING = re.compile(r"(\x1f6\d{3}-)(\d+)([^\x1f]*)")

log = logging.getLogger(__name__)


class RecordEditor:
    def __init__(self, record: MarcRecord, maker: HeadingMaker, name: str = "") -> None:
        self.leader, self.fields = record.leader, list(record.fields)
        self.maker, self.name = maker, name
        self._index()

    @property
    def record(self) -> MarcRecord:
        return MarcRecord(self.leader, self.fields)

    def add(self, heading: Heading, score: float | None = None) -> None:
        """Add it unless it is there. With a score it is marked as a machine's."""
        is_new = heading.concept and heading.concept not in self._concepts
        rivals = self._without_uri if is_new else self.fields
        if any(_is_subject(field[0]) and self.maker.states(field, heading) for field in rivals):
            return
        link = ""
        if score is not None and self.maker.settings.marc_883:
            link = f"{self._last_link() + 1}\\p"
            how = [("a", f"Asiasana {__version__}"), ("c", f"{score:.2f}")]
            how.append(("d", f"{date.today():%Y%m%d}"))
            self._insert(tidy_field("883", "0 ", [("8", link), *how]))
        self._insert(heading.field(link=link, mark="" if score is None else BY_MACHINE))

    def renew(self, chosen: Collection[str | None]) -> None:
        """Give retired concepts' fields to their successors: of several, to the chosen ones."""
        concepts, changes = self.maker.concepts, {}
        for place, field in enumerate(self.fields):
            uris = uris_in(field[1]) if _is_subject(field[0]) else ()
            if not uris or not concepts.is_retired(uris[0]):
                continue
            successors = concepts.current(uris[0])
            if successors[1:]:
                successors = [uri for uri in successors if uri in chosen]
                outcome = f"became {', '.join(successors)}" if successors else "was left as it is"
                log.warning("%s: %s has been split, and %s.", self.name, uris[0], outcome)
            if successors:
                changes[place] = [self._renewed(field, uri) for uri in successors]
        if changes:
            self._change(changes)
            self._drop_twins([field for made in changes.values() for field in made])

    def remove(self, is_rejected: Callable[[Subject, bool], bool]) -> None:
        """The test gets a subject and whether a machine gave it. A field keeps its other terms."""
        changes: dict[int, list[Field]] = {}
        for place, subjects, by_machine in subject_fields(self.record):
            rejected = [subject for subject in subjects if is_rejected(subject, by_machine)]
            if rejected:
                is_all = len(rejected) == len(subjects)
                changes[place] = [] if is_all else _without(self.fields[place], rejected)
        self._change(changes)

    def confirm(self, is_accepted: Callable[[Subject], bool]) -> None:
        """What a person has checked is no longer a machine's."""
        by_process = {
            link for tag, content in self.fields if tag == "883" for link in links(content)
        }
        changes = {}
        for place, subjects, by_machine in subject_fields(self.record):
            if by_machine and subjects and all(map(is_accepted, subjects)):
                tag, content = self.fields[place]
                parts = [
                    (code, value)
                    for code, value in subfields(content)
                    if BY_MACHINE not in value
                    and not (code == "8" and _number(value) in by_process)
                ]
                changes[place] = [make_field(tag, content[:2], parts)]
        self._change(changes)

    def _renewed(self, field: Field, successor: str) -> Field:
        """The successor in the old field's language, with the old field's links and marks."""
        tag, content = field
        concepts, named = self.maker.concepts, language_in(source_of(field))
        languages = tuple(c for c in concepts.labels(successor) if marc_language(c) == named)
        new = self.maker.headings(successor, None, None, languages)[0]
        old = subfields(content)
        indicators, source = new.indicators, new.source
        if scheme_of(uris_in(content)[0]) == scheme_of(new.uri) and (languages or not named):
            indicators, source = content[:2], "".join(values(content, "2")[:1])
        if scheme_of(new.uri) and tag != "689":  # else the cataloguer knew the kind better
            tag = new.tag if tag in ("648", "650", "651") else tag
        before = [part for part in old if part[0] in "368"]
        after = [part for part in old if part[0] not in "368avxyz012"]
        parts = [("a", new.term), ("2", source), ("0", new.uri)]
        return tidy_field(tag, indicators, [*before, *parts, *after])

    def _drop_twins(self, renewed: list[Field]) -> None:
        """A successor may have been there already. A person's field outranks a machine's."""

        def key(field: Field) -> tuple[object, ...]:
            return field[0], source_of(field), values(field[1], "a"), uris_in(field[1])[:1]

        changes: dict[int, list[Field]] = {}
        for wanted in map(key, renewed):
            twins = [
                (m, p) for p, _, m in subject_fields(self.record) if key(self.fields[p]) == wanted
            ]
            if wanted[0] != "689":  # one concept may stand in several chains
                changes |= {place: [] for _, place in sorted(twins)[1:]}
        self._change(changes)

    def _change(self, changes: dict[int, list[Field]]) -> None:
        """Replace fields, and leave no link to one that is gone."""
        if not changes:
            return
        linked, paired = self._linked(), self._paired()
        fields, self.fields = self.fields, []
        moved: list[Field] = []
        for place, old in enumerate(fields):
            for new in changes.get(place, [old]):
                (self.fields if new[0] == old[0] else moved).append(new)
        for field in moved:
            self._insert(field)
        gone, alone = linked - self._linked(), paired - self._paired()
        self.fields = [
            _unpaired(tag, content) if _pair(content) in alone else (tag, content)
            for tag, content in self.fields
            if not (tag == "883" and links(content) and links(content) <= gone)
        ]
        self._index()

    def _index(self) -> None:
        """Most suggestions are new, and a field with a URI need not be compared with those."""
        self._concepts: set[str] = set()
        self._without_uri: list[Field] = []
        for field in self.fields:
            self._note(field)

    def _note(self, field: Field) -> None:
        if not _is_subject(field[0]):
            return
        if not (uris := uris_in(field[1])):
            self._without_uri.append(field)
        for uri in uris:
            self._concepts.update(self.maker.concepts.current(uri))

    def _linked(self) -> set[str]:
        """The links of the fields that an 883 may tell the provenance of."""
        return {link for tag, content in self.fields if tag != "883" for link in links(content)}

    def _paired(self) -> set[str]:
        """The numbers that a field shares with its form in another script (880)."""
        scripts = {_pair(content) for tag, content in self.fields if tag == "880"}
        return scripts & {_pair(content) for tag, content in self.fields if tag != "880"} - {""}

    def _insert(self, new: Field) -> None:
        """Put it after the last field whose tag is no later, leaving the others in their order."""
        fields = self.fields
        earlier = (n for n in range(len(fields), 0, -1) if fields[n - 1][0] <= new[0])
        fields.insert(next(earlier, 0), new)
        self._note(new)

    def _last_link(self) -> int:
        numbers = (link for _, content in self.fields for link in links(content))
        return max((int(number[:9]) for number in numbers if number.isdecimal()), default=0)


def _is_subject(tag: str) -> bool:
    return tag[:1] == "6" or tag in CLASS_TAGS


def _number(link: str) -> str:
    return re.split(r"[.\\]", link.strip())[0]


def _pair(content: str) -> str:
    return found[2] if (found := _PAIRING.search(content)) else ""


def _unpaired(tag: str, content: str) -> Field:
    """An 880 that stands alone has the number 00."""
    return tag, _PAIRING.sub(r"\g<1>00\3" if tag == "880" else "", content)


def _without(field: Field, rejected: list[Subject]) -> list[Field]:
    """The rest of its terms. Subdivisions that lose their heading become headings."""
    tag, content = field
    context = [part for part in subfields(content) if part[0] not in TERMS]
    parts = [
        part
        for part in subfields(content)
        if part[0] not in TERMS
        or not set(subjects_of(tag, make_field(tag, "  ", [part, *context])[1])) & set(rejected)
    ]
    if any(code == "a" for code, _ in parts):
        return [make_field(tag, content[:2], parts)]
    context = [part for part in context if part[0] != "6"]
    return [
        make_field("651" if code == "z" else "650", f" {content[1]}", [("a", term), *context])
        for code, term in parts
        if code in TERMS
    ]
