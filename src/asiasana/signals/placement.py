"""Whether a label's terms, all found near each other, stand so that they make the label."""

from typing import Any, NamedTuple

import numpy as np

from asiasana.plumbing.storage import Arrays
from asiasana.signals.pairs import expand, keys_of
from asiasana.signals.patterns import Marker, Rule
from asiasana.text.analysis import Analysed
from asiasana.text.lexicon import STOP_WORD, Kind
from asiasana.text.words import CONJUNCTIONS, HYPHENS, LINE, SPACE, STOP

COMPLETED = Kind.BEGINNING + 1  # the kind of a term that a suspended hyphen stands for

# After one of these comes what a compound has first: "vård av skog" is "skogsvård".
_PREPOSITIONS = frozenset({
    "af", "av", "der", "des", "for", "från", "för", "für", "hos", "i", "im", "in", "inom", "med",
    "of", "om", "på", "van", "vid", "von", "voor", "zur",
})  # fmt: skip
_LONGEST_ABBREVIATION = 5  # letters
_FULL_LINE = 4  # words; a shorter line is a heading or an item of a list
_LONGEST_LIST = 8  # words


class Occurrences(NamedTuple):
    """The text's terms that some label has, in order of term and word."""

    terms: np.ndarray
    words: np.ndarray
    kinds: np.ndarray
    entries: np.ndarray  # their order in the text, where a compound's parts come last to first


class Placed(NamedTuple):
    """For each match, the occurrences of its terms in the label's order."""

    bounds: np.ndarray
    found: np.ndarray

    def reduce(self, function: np.ufunc, column: np.ndarray) -> np.ndarray:
        reduced: np.ndarray = function.reduceat(column[self.found], self.bounds[:-1])
        return reduced

    def pairs(self, matches: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each two terms that follow each other in these matches' labels, and whose they are."""
        owners, places = expand(self.bounds, matches)
        inner = (owners[1:] == owners[:-1]).nonzero()[0]
        return matches[owners[inner]], self.found[places[inner]], self.found[places[inner + 1]]


def passages(text: Analysed) -> np.ndarray:
    """Numbers for the sentences, joined where the break may be an abbreviation or a wrap."""
    words = text.words
    opens = np.zeros(len(words.gaps), np.bool_)
    short = (words.ends - words.starts)[:-1] <= _LONGEST_ABBREVIATION
    doubtful = words.bare_breaks[1:] | (short & (words.gaps[1:] <= LINE))
    opens[1:] = (words.sentences[1:] != words.sentences[:-1]) & ~doubtful
    return opens.cumsum()


def unbroken(
    text: Analysed,
    seen: Occurrences,
    placed: Placed,
    spans: tuple[np.ndarray, np.ndarray],
    size: np.ndarray,
    shape: Any,
    is_name: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Which matches no sentence's end cuts, and how many of their pauses the label explains.

    A label runs over a doubtful break only word for word.
    """
    (firsts, lasts), words = spans, text.words
    pauses = (words.gaps > SPACE).cumsum()
    inside = pauses[lasts] - pauses[firsts]
    excused = np.minimum(inside, shape.pauses)
    whole = words.sentences[firsts] == words.sentences[lasts]
    unpaused = text.steps[lasts] - text.steps[firsts] + 1 - inside <= size
    for at in (unpaused & (inside > 0) & (~whole | (excused < inside))).nonzero()[0].tolist():
        own = seen.words[placed.found[placed.bounds[at] : placed.bounds[at + 1]]].tolist()
        breaks = [w for w in range(firsts[at] + 1, lasts[at] + 1) if words.gaps[w] >= STOP]
        dotted, named = shape.dotted[at], is_name[at]
        strangers = [w for w in breaks if w not in own and len(words.forms[w]) > 1]
        in_order = own == sorted(own) and not (text.flags[strangers] & STOP_WORD).any()
        if breaks and in_order and all(_runs_on(text, w, dotted, named) for w in breaks):
            wraps = words.bare_breaks[breaks].sum()
            excused[at] = min(inside[at], max(shape.pauses[at] + wraps, len(breaks)))
            whole[at] = excused[at] == inside[at]
    return whole, excused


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


def joined_rightly(
    text: Analysed, seen: Occurrences, placed: Placed, taken_apart: np.ndarray
) -> np.ndarray:
    """Which matches are not pieced together from the parts of unrelated compounds.

    Of two parts, the first must qualify the second, as it does in the label: in one word, across
    a suspended hyphen, as the word before ("metsien hoito") or after a preposition.
    """
    kinds, words, forms = seen.kinds, seen.words, text.words.forms
    is_part = (kinds > Kind.READING) & (kinds != Kind.ROOT) & (kinds != COMPLETED)
    right = np.ones(len(taken_apart), np.bool_)
    pieced = (taken_apart | placed.reduce(np.maximum, is_part)) & (np.diff(placed.bounds) > 1)
    if not pieced.any():
        return right
    owners, first, second = placed.pairs(pieced.nonzero()[0])
    opens = (kinds == Kind.MODIFIER) | (kinds == Kind.BEGINNING)
    one, other = words[first], words[second]
    in_order = ~opens[second] | (seen.entries[first] > seen.entries[second])
    fits = (one == other) & opens[first] & in_order
    following = np.minimum(one + 1, len(forms) - 1)
    # Between a genitive and its noun there are only the noun's other attributes.
    fits |= (
        (one < other)
        & ~opens[first]
        & ((text.words.gaps[following] == SPACE) | text.words.bare_breaks[following])
        & (text.flags[following] & STOP_WORD == 0)
    )
    for at in (~fits & (one != other)).nonzero()[0].tolist():
        start, end = one.item(at), other.item(at)
        if start < end and forms[start].endswith(HYPHENS):
            listed = forms[start + 1 : end]
            fits[at] = all(f.endswith(HYPHENS) or f.lower() in CONJUNCTIONS for f in listed)
        elif not opens[first[at]] and not opens[second[at]]:
            fits[at] = forms[min(start, end) + 1].lower() in _PREPOSITIONS
    right[owners[~fits]] = False
    return right


def attach_markers(
    text: Analysed,
    index: Arrays,
    seen: Occurrences,
    placed: Placed,
    numbers: np.ndarray,
    spans: tuple[np.ndarray, np.ndarray],
) -> tuple[np.ndarray, np.ndarray]:
    """Which matches have their markers in place, and how many. The spans grow to hold them."""
    owners, places = expand(index["marker_bounds"], numbers)
    marked = np.ones(len(numbers), np.bool_)
    if len(owners):
        marker: Any = Marker(*index["markers"][places].T)
        hosts = seen.words[placed.found[placed.bounds[owners] + marker.beside]]
        whole = seen.kinds <= Kind.READING
        table = np.append(keys_of(seen.terms[whole], seen.words[whole]), -1)
        # The nearest at or beyond its place in the label.
        wanted = keys_of(marker.term, 0) + hosts + marker.offset
        nearest = table[table[:-1].searchsorted(wanted + (marker.offset < 0)) - (marker.offset < 0)]
        beyond = (nearest - wanted) * np.sign(marker.offset)
        words = hosts + marker.offset + nearest - wanted
        found = (beyond >= 0) & (beyond <= np.where(marker.rule == Rule.EXACT, 0, _LONGEST_LIST))
        found &= nearest >= 0
        forms = text.words.forms
        for at in (found & (marker.rule != Rule.EXACT)).nonzero()[0].tolist():
            word, host = words.item(at), hosts.item(at)
            if marker.rule[at] == Rule.CAPITAL and not forms[word].isupper():
                found[at] = False
            elif beyond[at] not in (0, marker.joiners[at]):
                found[at] = _is_list(text, min(word, host) + 1, max(word, host))
        marked[owners[~found]] = False
        np.minimum.at(spans[0], owners[found], words[found])
        np.maximum.at(spans[1], owners[found], words[found])
    return marked, np.bincount(owners, minlength=len(numbers))


def _is_list(text: Analysed, start: int, end: int) -> bool:
    """Whether these words, between a marker and its word, are other markers listed with it."""
    forms = text.words.forms[start:end]
    items = [form for form in forms if form.lower() not in CONJUNCTIONS]
    listed = len(items) < len(forms) or text.words.gaps[end] > SPACE
    alike = all(form.isdigit() or (form.isupper() and len(form) <= 4) for form in items)
    return bool(items) and alike and bool(listed)
