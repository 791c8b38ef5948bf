"""From statements to the arrays of a vocabulary, with an account of what was repaired."""

import re
from collections.abc import Iterable

import numpy as np
import xxhash

from asiasana.errors import InputError, LimitError
from asiasana.storage import Arrays, Strings, nest
from asiasana.vocabulary import hierarchy
from asiasana.vocabulary.concepts import Concepts
from asiasana.vocabulary.labels import (
    ALTERNATIVE,
    HIDDEN,
    PREFERRED,
    primary_language,
    split_qualifier,
    tidy,
)
from asiasana.vocabulary.links import Links, as_pairs, distinct
from asiasana.vocabulary.statements import Link, Statements, Text
from asiasana.vocabulary.vocabulary import Repair

MAX_LANGUAGES = 10_000
MAX_LABEL = 10_000

_XL_ROLES = {
    Link.XL_PREFERRED: Text.PREFERRED,
    Link.XL_ALTERNATIVE: Text.ALTERNATIVE,
    Link.XL_HIDDEN: Text.HIDDEN,
}
# A classification's index terms end in their class or classes: (14.09), (46.8+), (41 ... 48).
_CLASS_NUMBERS = re.compile(r"(\d[\d.]*)\+?( ?(\.\.\.|…) ?[\d.]+\+?)?")


def compile_arrays(statements: Statements) -> Arrays:
    """The same statements give the same arrays, in whatever order they came."""
    return _Compiler(statements).arrays()


class _Compiler:
    def __init__(self, statements: Statements) -> None:
        self.statements = statements
        self.concepts = Concepts(statements)
        self.size = len(self.concepts.resources)
        self.resources = np.array(self.concepts.resources, int)
        self.repairs: list[Repair] = []

    def arrays(self) -> Arrays:
        concepts = self.concepts
        if not self.size:
            raise InputError(
                "every concept is deprecated" if concepts.retired.any() else "found no concepts",
                remedy="A vocabulary needs SKOS concepts, or OWL classes, that have labels.",
            )
        arrays = _strings("uris", concepts.uris_of(concepts.resources)) | self.former()
        notations = self.notations()
        arrays |= _strings("notations", notations) | self.labels(notations)
        arrays |= self.links() | self.groups()

        digest = xxhash.xxh3_128()
        for name, array in sorted(arrays.items()):
            digest.update(f"{name} {array.size}".encode())
            digest.update(array.data)
        arrays["fingerprint"] = np.frombuffer(digest.digest(), np.uint8)
        arrays |= _strings("repairs/names", (repair.what for repair in self.repairs))
        arrays |= _strings("repairs/examples", (repair.example for repair in self.repairs))
        return arrays | {"repairs/counts": np.array([r.count for r in self.repairs], np.int64)}

    def note(self, what: str, resources: np.ndarray) -> None:
        """Count a repair once for each of the resources."""
        if len(resources):
            example = min(self.concepts.uris_of(resources.tolist()))
            self.repairs.append(Repair(what, len(resources), example))

    def former(self) -> Arrays:
        concepts = self.concepts
        former = concepts.in_order(concepts.retired | concepts.merged)
        resources, successors = concepts.successors.T
        replaced = concepts.mask(resources)
        unnamed = concepts.declared & (concepts.number < 0) & ~concepts.retired
        for what, mask in (
            ("retired concepts replaced", concepts.retired & replaced),
            ("retired concepts with no replacement left out", concepts.retired & ~replaced),
            ("equivalent concepts merged", concepts.merged),
            ("concepts with no label left out", unnamed & ~concepts.blank),
        ):
            self.note(what, np.flatnonzero(mask))
        if blank := int(np.count_nonzero(unnamed & concepts.blank)):
            self.repairs.append(Repair("concepts with no URI left out", blank, ""))
        pairs = np.column_stack([concepts.numbering(former)[resources], successors])
        return _strings("former/uris", concepts.uris_of(former)) | nest(
            "former/successors", Links.of(pairs, len(former)).arrays
        )

    def notations(self) -> list[str]:
        subjects, roles, _ = self.statements.literal_columns()
        rows = np.flatnonzero((roles == Text.NOTATION) & (self.concepts.number[subjects] >= 0))
        claims = zip(
            self.concepts.merged[subjects[rows]].tolist(),
            (tidy(self.statements.texts[row]) for row in rows.tolist()),
            self.concepts.number[subjects[rows]].tolist(),
            strict=True,
        )
        notations = [""] * self.size
        for _, notation, concept in sorted(claims):
            notations[concept] = notations[concept] or notation
        return notations

    def label_rows(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The resource, the role and the literal of each label of a concept."""
        subjects, roles, _ = self.statements.literal_columns()
        rows = np.flatnonzero(roles <= Text.HIDDEN)
        parts = [(subjects[rows], roles[rows], rows)]
        rows = np.flatnonzero(roles == Text.XL_FORM)
        forms = Links.of(np.column_stack([subjects[rows], rows]), len(self.concepts.uris))
        for link, role in _XL_ROLES.items():
            owners, labels = self.statements.pairs(link).T
            rows = forms.gather(labels)
            parts.append((owners.repeat(forms.counts()[labels]), np.full_like(rows, role), rows))
        owners, roles, rows = map(np.concatenate, zip(*parts, strict=True))

        concepts = self.concepts
        synonyms = concepts.mask(owners[roles >= Text.ALTERNATIVE])
        named = concepts.mask(owners[roles < Text.ALTERNATIVE]) | concepts.retired | concepts.blank
        stray = synonyms & ~named & (concepts.number < 0)
        self.note("resources with only synonyms left out", np.flatnonzero(stray))
        kept = concepts.number[owners] >= 0
        return owners[kept], roles[kept], rows[kept]

    def label_texts(
        self, owners: np.ndarray, roles: np.ndarray, rows: np.ndarray, notations: list[str]
    ) -> tuple[list[str], np.ndarray]:
        """The distinct tidied texts in order, and the place of each label among them."""
        texts = []
        for row in rows.tolist():
            raw = self.statements.texts[row]
            texts.append(raw if (text := tidy(raw)) == raw else text)
        if max(map(len, texts), default=0) > MAX_LABEL:
            uri = self.concepts.uris[owners[np.argmax([len(text) for text in texts])]]
            raise LimitError(
                f"a label of {uri} is over {MAX_LABEL:,} characters",
                remedy="Shorten it, or look for a missing quotation mark.",
            )
        if known := set(notations) - {""}:
            cut = []
            for label in np.flatnonzero(roles >= Text.ALTERNATIVE).tolist():
                name, qualifier = split_qualifier(texts[label])
                if (numbers := _CLASS_NUMBERS.fullmatch(qualifier)) and numbers[1] in known:
                    texts[label] = name
                    cut.append(label)
            self.note("class numbers cut from the ends of synonyms", owners[cut])
        return _ranked(texts)

    def labels(self, notations: list[str]) -> Arrays:
        owners, roles, rows = self.label_rows()
        texts, text = self.label_texts(owners, roles, rows, notations)
        tags = list(self.statements.tags)
        used, tag = np.unique(self.statements.literal_columns()[2][rows], return_inverse=True)
        languages, language = _ranked([primary_language(tags[number]) for number in used])
        if len(languages) > MAX_LANGUAGES:
            raise LimitError(
                f"labels are in over {MAX_LANGUAGES:,} languages", remedy="Check their tags."
            )
        regional = np.array([len(tags[number] or "") > 3 for number in used], bool)[tag]
        language, concept = language[tag], self.concepts.number[owners]
        slot = concept.astype(np.int64) * len(languages) + language
        # The lower the claim, the better: of two preferred labels, "fi" wins over "fi-FI".
        claim = roles * 4 + self.concepts.merged[owners] * 2 + regional

        order = np.lexsort((claim, text, slot))
        order = order[_starts(slot[order]) | _starts(text[order])]
        if texts and not texts[0]:
            self.note("empty labels left out", owners[order[text[order] == 0]])
            order = order[text[order] != 0]
        order = order[np.argsort(slot[order] * 32 + claim[order], kind="stable")]
        first, role = _starts(slot[order]), roles[order]
        kinds = np.where(role == Text.HIDDEN, HIDDEN, ALTERNATIVE).astype(np.uint8)
        kinds[first & (role <= Text.NAME)] = PREFERRED
        rivals = order[~first & (claim[order] == Text.PREFERRED * 4)]
        self.note("second preferred labels made alternative", owners[rivals])

        by_kind = np.lexsort((kinds, concept[order]))
        order, kinds = order[by_kind], kinds[by_kind]
        indptr = np.searchsorted(concept[order], np.arange(self.size + 1))
        return {
            **_strings("languages", languages),
            **_strings("labels/texts", map(texts.__getitem__, text[order].tolist())),
            "labels/indptr": indptr.astype(np.int32),
            "labels/kinds": kinds,
            "labels/languages": language[order].astype(np.int16),
        }

    def links(self) -> Arrays:
        broader = self.between_concepts(
            "broader", self.past_retired(Link.BROADER, Link.SUBCLASS), Link.BROAD_MATCH
        )
        related = self.statements.pairs(Link.RELATED)
        related = self.between_concepts("related", related, Link.RELATED_MATCH)
        levels = hierarchy.measure(broader, self.size)
        self.note("concepts in cycles given a common level", self.resources[levels.in_cycle])
        both_ways = np.concatenate([related, related[:, ::-1]])
        return {
            **nest("broader", Links.of(broader, self.size).arrays),
            **nest("narrower", Links.of(broader[:, ::-1], self.size).arrays),
            **nest("related", Links.of(both_ways, self.size).arrays),
            "depth": levels.depth,
            "height": levels.height,
            "specificity": levels.specificity,
        }

    def past_retired(self, *links: Link) -> np.ndarray:
        """The links, in which a retired concept's children go to its own broader concepts."""
        pairs, retired = distinct(self.statements.pairs(*links)), self.concepts.retired
        live = self.concepts.number >= 0
        children, parents = pairs[live[pairs[:, 0]] & retired[pairs[:, 1]]].T
        if not len(children):
            return pairs
        above = Links.of(hierarchy.chain_ends(pairs[retired[pairs[:, 0]]], live), len(live))
        counts = above.counts()[parents]
        self.note("broader links led past a retired concept", children[counts > 0])
        lifted = np.column_stack([children.repeat(counts), above.gather(parents)])
        return np.concatenate([pairs[above.counts()[pairs[:, 1]] == 0], lifted])

    def between_concepts(self, name: str, pairs: np.ndarray, mapping: Link) -> np.ndarray:
        """Links as rows of two concepts. A mapping counts when both its ends are here."""
        number = self.concepts.number
        pairs = distinct(np.sort(pairs) if name == "related" else pairs)
        inside = number[pairs] >= 0
        half = inside[:, 0] != inside[:, 1]
        self.note(f"{name} links with one end outside left out", pairs[half][inside[half]])
        loops = inside[:, 0] & (pairs[:, 0] == pairs[:, 1])
        self.note(f"{name} links of a concept to itself left out", pairs[loops, 0])
        links = number[np.concatenate([pairs, self.statements.pairs(mapping)])]
        return distinct(links[(links >= 0).all(axis=1) & (links[:, 0] != links[:, 1])])

    def groups(self) -> Arrays:
        concepts, pairs = self.concepts, self.statements.pairs
        types = pairs(Link.TYPE)
        types = types[(concepts.number[types[:, 0]] >= 0) & ~concepts.plain_types[types[:, 1]]]
        held = np.concatenate([pairs(Link.MEMBER), pairs(Link.IN_SCHEME)[:, ::-1], types[:, ::-1]])
        named = (concepts.groups | concepts.mask(held[:, 0])) & ~concepts.blank
        groups = concepts.in_order(named)
        held = np.concatenate([held, _through_blanks(held, concepts.blank)])
        group = concepts.numbering(groups)
        member = np.where(group >= 0, group + self.size, -1)
        member = np.where(concepts.number >= 0, concepts.number, member)
        held = held[named[held[:, 0]] & (member[held[:, 1]] >= 0)]
        links = np.column_stack([group[held[:, 0]] + self.size, member[held[:, 1]]])
        return _strings("groups/uris", concepts.uris_of(groups)) | nest(
            "groups/members", Links.of(links, self.size + len(groups)).arrays
        )


def _through_blanks(held: np.ndarray, blank: np.ndarray) -> np.ndarray:
    """What named groups hold by way of blank nodes: the members of an ordered collection."""
    inside = Links.of(held[blank[held[:, 0]]], len(blank))
    pairs = []
    for group, head in held[~blank[held[:, 0]] & blank[held[:, 1]]].tolist():
        seen, waiting = {head}, [head]
        while waiting:
            fresh = set(inside[waiting.pop()].tolist()) - seen
            seen |= fresh
            waiting += fresh
        pairs += [(group, member) for member in seen]
    return as_pairs(pairs)


def _strings(name: str, strings: Iterable[str]) -> Arrays:
    return nest(name, Strings.of(strings).arrays)


def _ranked(texts: list[str]) -> tuple[list[str], np.ndarray]:
    ranks = {text: rank for rank, text in enumerate(sorted(set(texts)))}
    return list(ranks), np.fromiter(map(ranks.__getitem__, texts), np.int32, len(texts))


def _starts(values: np.ndarray) -> np.ndarray:
    """Where each run of equal numbers begins."""
    return np.diff(values, prepend=-1) != 0
