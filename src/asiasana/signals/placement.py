"""Whether a label's terms, all found near each other, stand so that they make the label."""

from itertools import pairwise, takewhile
from typing import Any, NamedTuple

import numpy as np

from asiasana.plumbing.storage import Arrays
from asiasana.signals.pairs import expand, keys_of
from asiasana.signals.patterns import Marker, Pattern, Rule, Shape
from asiasana.text.analysis import Analysed
from asiasana.text.lexicon import STOP_WORD, Kind
from asiasana.text.words import CONJUNCTIONS, HYPHENS, LINE, SPACE, STOP

COMPLETED = Kind.BEGINNING + 1  # the kind of a term that a suspended hyphen stands for
_OPENS = np.isin(np.arange(COMPLETED + 1), (Kind.MODIFIER, Kind.BEGINNING))  # a compound
_PART = _OPENS | np.isin(np.arange(COMPLETED + 1), (Kind.HEAD, Kind.ENDING))

# After one of these comes what a compound has first: "vård av skog" is "skogsvård".
_PREPOSITIONS = frozenset({
    "af", "av", "der", "des", "for", "från", "för", "für", "hos", "i", "im", "in", "inom", "med",
    "of", "om", "på", "van", "vid", "von", "voor", "zur",
})  # fmt: skip
_LISTING = CONJUNCTIONS - {"of"}  # which is "or" in Dutch alone
_LONGEST_ABBREVIATION = 5  # letters
_FULL_LINE = 4  # words; a shorter line is a heading or an item of a list
_LONGEST_LIST = 8  # words


class Occurrences(NamedTuple):
    """The text's terms that some label has, in order of term and word."""

    terms: np.ndarray
    words: np.ndarray
    kinds: np.ndarray
    entries: np.ndarray  # their order in the text, where a compound's parts come last to first


class Extents(NamedTuple):
    """Columns over the matches."""

    firsts: np.ndarray  # words
    lasts: np.ndarray
    loosest: np.ndarray  # kind of term
    size: np.ndarray  # how many terms and markers


class Placed(NamedTuple):
    """The occurrences of each match's terms: its anchor, and rows for the others."""

    anchors: np.ndarray
    owners: np.ndarray
    others: np.ndarray
    ranks: np.ndarray  # in the label; the anchor has the rank that is left

    def extents(self, seen: Occurrences) -> Extents:
        firsts, loosest = seen.words[self.anchors], seen.kinds[self.anchors]
        lasts = firsts.copy()
        np.minimum.at(firsts, self.owners, seen.words[self.others])
        np.maximum.at(lasts, self.owners, seen.words[self.others])
        np.maximum.at(loosest, self.owners, seen.kinds[self.others])
        return Extents(firsts, lasts, loosest, np.bincount(self.owners, minlength=len(firsts)) + 1)

    def in_order(self, matches: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Where the terms of each of these matches begin and end, and all in the labels' order."""
        starts = self.owners.searchsorted(matches)
        counts = self.owners.searchsorted(matches, "right") - starts
        bounds = np.append(0, (counts + 1).cumsum())
        found = self.anchors[matches].repeat(counts + 1)
        which = np.arange(len(matches)).repeat(counts)
        rows = np.arange(len(which)) + (starts - counts.cumsum() + counts)[which]
        found[bounds[which] + self.ranks[rows]] = self.others[rows]
        return bounds, found


def passages(text: Analysed) -> np.ndarray:
    """Numbers for the sentences, joined where the break may be an abbreviation or a wrap."""
    words = text.words
    opens = np.zeros(len(words.gaps), np.bool_)
    short = (words.ends - words.starts)[:-1] <= _LONGEST_ABBREVIATION
    doubtful = words.bare_breaks[1:] | (short & (words.gaps[1:] <= LINE))
    opens[1:] = (words.sentences[1:] != words.sentences[:-1]) & ~doubtful
    return opens.cumsum()


def breaks_within(
    text: Analysed,
    index: Arrays,
    seen: Occurrences,
    placed: Placed,
    numbers: np.ndarray,
    extents: Extents,
) -> tuple[np.ndarray, np.ndarray]:
    """The matches that a sentence's end cuts, and how many pauses of each match are its label's.

    A label runs over a doubtful break only word for word.
    """
    firsts, lasts, _, size = extents
    words, excused = text.words, np.zeros(len(firsts), np.int64)
    pauses = (words.gaps > SPACE).cumsum()
    long = (lasts > firsts).nonzero()[0]
    paused = long[pauses[lasts[long]] > pauses[firsts[long]]]
    if not len(paused):
        return paused, excused
    firsts, lasts, numbers = firsts[paused], lasts[paused], numbers[paused]
    shape: Any = Shape(*index["shapes"][numbers].T)
    inside = pauses[lasts] - pauses[firsts]
    own_pauses = np.minimum(inside, shape.pauses)
    whole = words.sentences[firsts] == words.sentences[lasts]
    stops = (words.gaps >= STOP).cumsum()
    close = text.steps[lasts] - text.steps[firsts] + 1 - inside <= size[paused]
    doubtful = (close & (stops[lasts] > stops[firsts])).nonzero()[0]
    bounds, found = placed.in_order(paused[doubtful])
    places = seen.words[found].tolist()
    for at, (start, end) in zip(doubtful.tolist(), pairwise(bounds.tolist()), strict=True):
        if (own := places[start:end]) != sorted(own):
            continue
        breaks = [w for w in range(firsts[at] + 1, lasts[at] + 1) if words.gaps[w] >= STOP]
        # In "Main St. In Paris" a new sentence begins.
        opened = (w not in own and words.forms[w][1:] and text.flags[w] & STOP_WORD for w in breaks)
        about = shape.dotted[at], Pattern(*index["patterns"][numbers[at]]).is_name
        if not any(opened) and all(_runs_on(text, word, *about) for word in breaks):
            wraps = words.bare_breaks[breaks].sum()
            own_pauses[at] = min(inside[at], max(shape.pauses[at] + wraps, len(breaks)))
            whole[at] |= own_pauses[at] == inside[at]
    excused[paused] = own_pauses
    return paused[~whole], excused


def _runs_on(text: Analysed, word: int, dotted: bool, is_name: bool) -> bool:
    """Whether the break before the word is a wrapped line or an abbreviation's full stop."""
    words = text.words
    if words.bare_breaks[word]:
        line = words.gaps[max(word - _FULL_LINE + 1, 0) : word]
        return bool(is_name) or (len(line) == _FULL_LINE - 1 and line.max() < LINE)
    before = words.forms[word - 1]
    if words.gaps[word] > LINE or len(before) > _LONGEST_ABBREVIATION:
        return False
    # A label may leave out the stop of "St" and "J".
    return bool(dotted) or (before.istitle() and not set(before[1:]) & set("aeiouyåäö"))


def misjoined(
    text: Analysed, seen: Occurrences, placed: Placed, pieced: np.ndarray, taken_apart: np.ndarray
) -> np.ndarray:
    """Those of these matches that are pieced together from the parts of unrelated compounds.

    Of two parts, the first must qualify the second, as it does in the label: in one word, across
    a suspended hyphen, as the word before ("metsien hoito") or after a preposition.
    """
    if not len(pieced):
        return pieced
    forms = text.words.forms
    bounds, found = placed.in_order(pieced)
    owners = pieced.repeat(np.diff(bounds))
    pairs = (owners[1:] == owners[:-1]).nonzero()[0]
    first, second = found[pairs], found[pairs + 1]
    one, other = seen.words[first], seen.words[second]
    first_opens, second_opens = _OPENS[seen.kinds[first]], _OPENS[seen.kinds[second]]
    in_order = ~second_opens | (seen.entries[first] > seen.entries[second])
    fits = (one == other) & first_opens & in_order
    fits |= ~(taken_apart[owners[pairs]] | _PART[seen.kinds[first]] | _PART[seen.kinds[second]])
    # Between a genitive and its noun there are only the noun's other attributes.
    following = np.minimum(np.minimum(one, other) + 1, len(forms) - 1)
    unpaused = (text.words.gaps[following] == SPACE) | text.words.bare_breaks[following]
    small = text.flags[following] & STOP_WORD > 0
    fits |= (one < other) & ~first_opens & unpaused & ~small
    for at in (~fits & (one != other) & (first_opens | (small & ~second_opens))).nonzero()[0]:
        start, end = one.item(at), other.item(at)
        if not first_opens[at]:
            fits[at] = forms[following[at]].lower() in _PREPOSITIONS
        elif start < end and forms[start].endswith(HYPHENS):
            listed = forms[start + 1 : end]
            fits[at] = all(f.endswith(HYPHENS) or f.lower() in CONJUNCTIONS for f in listed)
    return owners[pairs[~fits]]


def attach_markers(
    text: Analysed,
    index: Arrays,
    seen: Occurrences,
    placed: Placed,
    numbers: np.ndarray,
    extents: Extents,
) -> np.ndarray:
    """Make the matches' extents hold their markers, and give the matches that lack one."""
    bounds = index["marker_bounds"]
    marked = (bounds[1:][numbers] > bounds[numbers]).nonzero()[0]
    if not len(marked):
        return marked
    which, places = expand(bounds, numbers[marked])
    marker: Any = Marker(*index["markers"][places].T)
    starts, ordered = placed.in_order(marked)
    owners, hosts = marked[which], seen.words[ordered[starts[which] + marker.beside]]
    whole = seen.kinds <= Kind.READING
    table = np.append(keys_of(seen.terms[whole], seen.words[whole]), -1)
    # The nearest at or beyond its place in the label.
    wanted, backwards = keys_of(marker.term, 0) + hosts + marker.offset, marker.offset < 0
    nearest = table[table[:-1].searchsorted(wanted + backwards) - backwards]
    beyond = (nearest - wanted) * np.sign(marker.offset)
    words = hosts + marker.offset + nearest - wanted
    exact = marker.rule == Rule.EXACT
    found = (nearest >= 0) & (beyond >= 0) & (beyond <= np.where(exact, 0, _LONGEST_LIST))
    for at in (found & ~exact).nonzero()[0].tolist():
        word, host = words.item(at), hosts.item(at)
        if marker.rule[at] == Rule.CAPITAL and not text.words.forms[word].isupper():
            found[at] = False
        elif beyond[at] not in (0, marker.joiners[at]):
            found[at] = _is_list(text, min(word, host) + 1, max(word, host))
    np.minimum.at(extents.firsts, owners[found], words[found])
    np.maximum.at(extents.lasts, owners[found], words[found])
    np.add.at(extents.size, owners, 1)
    lacking: np.ndarray = owners[~found]
    return lacking


def _is_list(text: Analysed, start: int, end: int) -> bool:
    """Whether these words, between a marker and its word, are other markers listed with it."""
    forms = text.words.forms
    items = [form for form in forms[start:end] if form.lower() not in _LISTING]
    alike = all(form.isdigit() or (form.isupper() and len(form) <= 4) for form in items)
    # Commas alone make no list: "type 2, 1 patient".
    rest = takewhile(
        lambda form: len(form) <= 2 or form in _LISTING, forms[end : end + _LONGEST_LIST]
    )
    return bool(items) and alike and not _LISTING.isdisjoint([*forms[start:end], *rest])
