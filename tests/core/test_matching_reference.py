"""The array code of matching against the same rules as plain loops, on random texts."""

import random
from collections import namedtuple
from itertools import pairwise

import pytest

from asiasana import Vocabulary
from asiasana.signals import placement
from asiasana.signals.matching import MatchKind, find_matches
from asiasana.signals.patterns import Form, Marker, Pattern, Rule, Shape, compile_patterns
from asiasana.text.analysis import analyse
from asiasana.text.lexicon import (
    CAPITALISED,
    COMMON,
    FUNCTION_WORD,
    OPENS_WITH_NAME,
    STOP_WORD,
    Kind,
    Lexicon,
)
from asiasana.text.morphology import default_analyzer
from asiasana.text.words import LINE, SPACE, STOP

# Few words, so that they meet often.
WORLDS = {
    "fi": (
        "autot|koulut|autokoulut|kouluautot|koirat|koirakoulut|auton koulu|koulun koirat|Salo|salot"
        "|veljet|tyypin 2 koira|Uusi Salo|alukset|alustat|kirjoittaminen|esimerkit|koulut (kalat)"
        "|alukset ja alustat",
        "auto auton autot auto- koulu koulun koulut koiran koirat autokoulu koulukoiran koira- ja "
        "autokoulukoira koira-auto on Salo salossa Salon Uusi Veli-lehti tyypin 2 1 alusta kala "
        "kirjoittaa esimerkiksi -koulu",
    ),
    "en": (
        "vitamin A|vitamin C|St. Paul|New York|WHO|war of 1812|developed countries|pacifism|water"
        "|pacific|pollution|water pollution|quality of water|type 2, water|cans|water of a York",
        "vitamin vitamins A a C and of St Paul New York WHO Who war 1812 2 developed developing "
        "countries Pacific pacifist water Water polluted pollution quality type can In",
    ),
    "sv": (
        "skolor|skogar|vård|skogsvård|skolvård|bibliotek|en|barn|barnbibliotek",
        "skola skogen vård av och En skolbibliotek barn- skogsvården barnvård barnens bibliotek",
    ),
}
BETWEEN = [" "] * 12 + [", ", ". ", "\n", ".\n", "\n\n"]
HOW = {
    Kind.SURFACE: MatchKind.VERBATIM,
    Kind.LEMMA: MatchKind.INFLECTED,
    Kind.READING: MatchKind.OTHER_READING,
    Kind.HEAD: MatchKind.COMPOUND_HEAD,
    Kind.MODIFIER: MatchKind.COMPOUND_MODIFIER,
    Kind.ROOT: MatchKind.DERIVED,
    Kind.ENDING: MatchKind.GUESSED_HEAD,
    Kind.BEGINNING: MatchKind.GUESSED_MODIFIER,
    placement.COMPLETED: MatchKind.REGROUPED,
}
OPENING = {Kind.MODIFIER, Kind.BEGINNING}
PARTS = OPENING | {Kind.HEAD, Kind.ENDING}

Seen = namedtuple("Seen", "word place term kind")
Found = namedtuple("Found", "pattern first last how by_stem sure")


def patterns_of(index):
    """Each pattern with its shape, its terms in the label's order and its markers."""
    terms = index["terms"].tolist()
    for anchor, numbers in enumerate(pairwise(index["anchored"].tolist())):
        for n in range(*numbers):
            shape = Shape(*index["shapes"][n].tolist())
            rows = range(*index["other_bounds"][n : n + 2])
            ranked = {index["other_ranks"][r]: index["others"][r] for r in rows}
            ordered = [terms[t] for _, t in sorted((ranked | {shape.anchor: anchor}).items())]
            rows = index["markers"][slice(*index["marker_bounds"][n : n + 2])].tolist()
            markers = [Marker(terms[term], *rest) for term, *rest in rows]
            yield Pattern(*index["patterns"][n].tolist()), shape, ordered, markers


class Reference:
    def __init__(self, text):
        self.text, self.words = text, text.words
        columns = text.term_words.tolist(), text.terms.tolist(), text.kinds.tolist()
        rows = [row for row in zip(*columns, strict=True) if row[2] != Kind.GRAM]
        rows += [(word, term, placement.COMPLETED) for word, term in text.completions.tolist()]
        self.seen = {}
        for place, (word, term, kind) in enumerate(sorted(rows, key=lambda row: row[0])):
            self.seen.setdefault(term, []).append(Seen(word, place, term, kind))

    def matches(self, patterns):
        found = [
            match
            for about in patterns
            for anchor in self.seen.get(about[2][about[1].anchor], ())
            if (match := self.match(anchor, *about))
        ]
        sure = {(m.first, m.last) for m in found if m.sure}
        best = {}
        for m in found:
            if not (m.by_stem and ((m.first, m.last) in sure or self.is_name(m))):
                key = self.text.texts[m.first], m.pattern.concept, m.first
                best[key] = min(best.get(key, m), m, key=lambda m: m.how)
        return [(*key, m.last, m.how) for key, m in sorted(best.items())]

    def is_name(self, m):
        opens = self.words.gaps[m.first] >= STOP or m.first in self.text.first_words
        capital = self.text.flags[m.first] & CAPITALISED
        return m.first == m.last and capital and not opens and not m.pattern.is_name

    def nearest(self, term, anchor):
        def distance(other):
            away = abs(other.word - anchor.word)
            start, end = sorted((other.word, anchor.word))
            breaks = [w for w in range(start + 1, end + 1) if self.opens_sentence(w)]
            if breaks and (away > 4 or not all(map(self.is_doubtful, breaks))):
                return None
            if not away and min(anchor.kind, other.kind) <= Kind.READING:
                return None
            return away, bool(breaks), other.word

        near = [(d, other) for other in self.seen.get(term, ()) if (d := distance(other))]
        return min(near)[1] if near else None

    def opens_sentence(self, word):
        return self.words.sentences[word] != self.words.sentences[word - 1]

    def is_doubtful(self, word):
        short = len(self.words.forms[word - 1]) <= 5 and self.words.gaps[word] <= LINE
        return short or self.words.bare_breaks[word]

    def joined(self, one, other):
        forms, after = self.words.forms, min(one.word, other.word) + 1
        if one.word == other.word:
            return one.kind in OPENING and (other.kind not in OPENING or one.place > other.place)
        if one.kind in OPENING:
            listed = [f == "ja" or f == "och" or f[-1] == "-" for f in forms[one.word : other.word]]
            return one.word < other.word and all(listed)
        if self.text.flags[after] & STOP_WORD:
            return other.kind not in OPENING and forms[after].lower() in ("av", "of", "in")
        unpaused = self.words.gaps[after] == SPACE or self.words.bare_breaks[after]
        return one.word < other.word and unpaused

    def place_of(self, marker, host):
        step = 1 if marker.offset > 0 else -1
        own = {s.word for s in self.seen.get(marker.term, ()) if s.kind <= Kind.READING}
        for beyond in range(9):
            if (word := host + marker.offset + beyond * step) in own:
                listed = (
                    placement._is_list(self.text, min(word, host) + 1, max(word, host))
                    if beyond
                    else True
                )
                cased = marker.rule != Rule.CAPITAL or self.words.forms[word].isupper()
                return word if cased and (listed or beyond == marker.joiners) else None
        return None

    def excused(self, places, first, last, size, pattern, shape):
        """How many pauses are the label's own; None if a sentence ends among its words."""
        inner = range(first + 1, last + 1)
        pauses = sum(self.words.gaps[w] > SPACE for w in inner)
        breaks = [w for w in inner if self.words.gaps[w] >= STOP]
        strangers = [w for w in breaks if w not in places and len(self.words.forms[w]) > 1]
        excused, runs_on = min(pauses, shape.pauses), False
        if (
            breaks
            and self.text.steps[last] - self.text.steps[first] + 1 - pauses <= size
            and places == sorted(places)
            and not any(self.text.flags[w] & STOP_WORD for w in strangers)
            and all(placement._runs_on(self.text, w, shape.dotted, pattern.is_name) for w in breaks)
        ):
            wraps = sum(self.words.bare_breaks[w] for w in breaks)
            excused = min(pauses, max(shape.pauses + wraps, len(breaks)))
            runs_on = excused == pauses
        return excused if runs_on or not any(map(self.opens_sentence, inner)) else None

    def match(self, anchor, pattern, shape, terms, markers):
        own = [anchor if term == anchor.term else self.nearest(term, anchor) for term in terms]
        if None in own:
            return None
        places, loosest = [seen.word for seen in own], max(seen.kind for seen in own)
        how = HOW[loosest]
        if len(own) > 1 and (how > MatchKind.OTHER_READING or pattern.form == Form.PARTS):
            for one, other in pairwise(own):
                pieced = pattern.form == Form.PARTS or {one.kind, other.kind} & PARTS
                if pieced and not self.joined(one, other):
                    return None
            if len(set(places)) == 1 and pattern.words == 1:
                how = MatchKind.COMPOUND_MODIFIER
            elif how < MatchKind.DERIVED:
                how = MatchKind.REGROUPED
        if pattern.form == Form.ROOT:
            if shape.stemmed and loosest == Kind.BEGINNING and len(own) == 1:
                how = MatchKind.GUESSED_MODIFIER
            elif loosest <= Kind.READING or loosest == Kind.ROOT:
                how = MatchKind.DERIVED
            else:
                return None
        marked = [self.place_of(marker, places[marker.beside]) for marker in markers]
        if None in marked:
            return None
        first, last, size = min(places + marked), max(places + marked), len(places + marked)
        if (excused := self.excused(places, first, last, size, pattern, shape)) is None:
            return None
        gap = self.text.steps[last] - self.text.steps[first] + 1 - size - excused
        by_stem = shape.stemmed and how == MatchKind.DERIVED
        if gap > 0 or last - first > 2 * size:
            how = MatchKind.SCATTERED
        sure, flags = how <= MatchKind.INFLECTED, self.text.flags[first] & self.text.flags[last]
        name_part = flags & OPENS_WITH_NAME and loosest == Kind.MODIFIER
        alike = flags & FUNCTION_WORD or (flags & STOP_WORD if pattern.is_name else name_part)
        if (
            gap > 6
            or (not sure and (pattern.form == Form.WRITTEN or flags & STOP_WORD))
            or (pattern.is_name and flags & COMMON)
            or (size == 1 and alike)
            or (by_stem and how == MatchKind.SCATTERED)
        ):
            return None
        return Found(pattern, first, last, how, by_stem, sure)


@pytest.mark.parametrize("language", WORLDS)
def test_the_arrays_find_what_plain_loops_find(tmp_path, language):
    labels, forms = WORLDS[language][0].split("|"), WORLDS[language][1].split()
    path = tmp_path / "vocabulary.tsv"
    path.write_text("".join(f"<urn:x:{n}>\t{text}\n" for n, text in enumerate(labels)), "utf-8")
    lexicons = [Lexicon(language, default_analyzer(language))]
    index = compile_patterns(Vocabulary.load(path), lexicons)
    patterns, dice, kinds = list(patterns_of(index)), random.Random(1), set()

    def random_text():
        near = dice.sample(forms, dice.randint(2, 8)) + dice.choice(labels).split()
        return "".join(dice.choice(near) + dice.choice(BETWEEN) for _ in range(dice.randrange(16)))

    for _ in range(150):
        texts = [random_text() for _ in range(dice.randint(1, 12))]
        text = analyse(texts, lexicons)
        found = find_matches(text, index)
        columns = found.keys >> 32, found.keys & 0xFFFF, found.firsts, found.lasts, found.how
        expected = Reference(text).matches(patterns)
        rows = list(zip(*(column.tolist() for column in columns), strict=True))
        assert rows == expected, [(texts[row[0]], row) for row in set(rows) ^ set(expected)]
        kinds |= set(found.how.tolist())
    assert len(kinds) >= 4
