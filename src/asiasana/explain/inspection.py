"""Documents run through a model, with what each stage made of them kept."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

from asiasana.explain.wording import MENTIONS, SUPPORT, group_of
from asiasana.model import DIGITS, Model, Ranking
from asiasana.ranking.forest import Forest
from asiasana.ranking.ranker import estimate, shortlist
from asiasana.signals.associative import Associations
from asiasana.signals.candidates import BACKGROUND, TITLE
from asiasana.signals.features import Features
from asiasana.signals.matching import MatchKind
from asiasana.signals.observing import Reading
from asiasana.signals.ontology import linked
from asiasana.signals.pairs import best_first, concepts_of, documents_of, find
from asiasana.signals.sparse import rows_of
from asiasana.signals.terms import VIEW_SHIFT, View, count_terms, only_view

_LEAST_CREDIT = 0.05  # of the strongest source of evidence, so that no source's words vanish


class Credits(NamedTuple):
    """One candidate's features by name, and what each adds to the baseline."""

    baseline: float
    values: dict[str, float]
    contributions: dict[str, float]

    @property
    def raw(self) -> float:
        return self.baseline + sum(self.contributions.values())


class Inspection:
    """Words are numbered within their document."""

    def __init__(self, model: Model, reading: Reading) -> None:
        self.model, self.reading = model, reading
        self.observed = model.observer.observe(reading)
        self.candidates = model.signals.candidates(self.observed)
        forest, screen = model.ranker.forest, model.ranker.screen
        chances = estimate(screen or forest, self.candidates)
        self._finalists = self.candidates
        if screen is not None:
            kept, self._finalists = shortlist(self.candidates, chances, model.signals.context)
            chances[kept] = estimate(forest, self._finalists)
        chances, documents = model.calibration(chances), documents_of(self.candidates.keys)
        order = best_first(documents, chances)
        concepts = concepts_of(self.candidates.keys[order])
        self.ranking = Ranking(documents[order], concepts, chances[order].round(DIGITS))

    def credits(self, document: int, concept: int) -> Credits | None:
        """From the last forest that saw the concept; None if it was no candidate."""
        key, ranker = np.array([document << 32 | concept]), self.model.ranker
        for forest, table in (ranker.forest, self._finalists), (ranker.screen, self.candidates):
            if forest and len(columns := find(table.keys, key)[1]):
                return _credits(forest, table.take(columns))
        return None

    def mentioned(self, document: int, concept: int) -> np.ndarray:
        """Each word's share of the concept's mentions. The surer a mention, the more it has."""
        matches, text, key = self.reading.matches, self.reading.text, document << 32 | concept
        own = slice(*matches.keys.searchsorted((key, key + 1)))
        sureness = 0.5 ** np.digitize(
            matches.how[own], (MatchKind.COMPOUND_HEAD, MatchKind.DERIVED)
        )
        ends = np.concatenate([matches.firsts[own], matches.lasts[own]])
        words = ends - text.first_words[document]
        return _shares(np.bincount(words, np.tile(sureness, 2), text.lengths[document]))

    def sponsor(self, document: int, concept: int) -> int | None:
        """The named concept whose link made this one a candidate, if nothing else did."""
        key, named = np.array([document << 32 | concept]), self.observed.mentions.keys
        features = self.candidates.at(key)
        proposed = (
            features.row(f"{prefix}{signal.name}_rank")[0] >= np.float32(1 / signal.proposals)
            for prefix, associations, _ in self._vectors
            for signal in associations.signals
        )
        if key[0] not in self.candidates.keys or key[0] in named or any(proposed):
            return None
        vocabulary, named = self.model.observer.vocabulary, named[documents_of(named) == document]
        links = (linked(named, way) for way in (vocabulary.broader, vocabulary.related))
        seeds = np.concatenate([named[sources[targets == key]] for sources, targets in links])
        return int(concepts_of(seeds)[self.candidates.at(seeds).row("promise").argmax()])

    def influences(self, document: int, concept: int) -> Iterator[tuple[str, np.ndarray]]:
        """For each associative signal, each word's share of its score for the concept."""
        start, end = self.reading.text.first_words[document : document + 2]
        words, columns, counts = self._word_terms
        own = slice(*words.searchsorted((start, end)))
        features = self.candidates.at(np.array([document << 32 | concept]))
        for prefix, associations, vectors in self._vectors:
            vector = vectors[document]
            which, terms = find(associations.weighting.terms[vector.indices], columns[own])
            owners, amounts = words[own][which] - start, counts[own][which]
            shares = amounts / np.bincount(terms, amounts)[terms]
            for signal in associations.signals:
                name, weights = prefix + signal.name, np.zeros(len(shares))
                if features.row(name)[0] > 0:  # else the ranker saw nothing of this signal
                    weights = shares * signal.influence(vector, concept)[terms]
                yield name, _shares(np.bincount(owners, weights, end - start))

    def word_weights(
        self, document: int, concept: int, credits: Credits | None, signals: dict[str, np.ndarray]
    ) -> np.ndarray:
        """What the ranker gave the mentions, each signal and a sponsor, divided among words."""
        sources = {MENTIONS: self.mentioned(document, concept)} | signals
        if (sponsor := self.sponsor(document, concept)) is not None:
            sources[SUPPORT] = self.mentioned(document, sponsor)
        earned = dict.fromkeys(sources, 0.0)
        for name, contribution in (credits.contributions if credits else {}).items():
            if (group := group_of(name, signals)) in earned:
                earned[group] += contribution
        least = _LEAST_CREDIT * (max(map(abs, earned.values())) or 1)
        return np.sum([max(earned[name], least) * sources[name] for name in sources], axis=0)

    @cached_property
    def _vectors(self) -> list[tuple[str, Associations, csr_matrix]]:
        signals, terms = self.model.signals, self.observed.terms
        sources = [("", signals.own, terms), (BACKGROUND, signals.background, terms)]
        if signals.titles:
            sources.append((TITLE, signals.own, only_view(terms, View.TITLE)))
        return [
            (prefix, learned, learned.weighting.vectors(counts))
            for prefix, knowledge, counts in sources
            if knowledge and (learned := knowledge.associations)
        ]

    @cached_property
    def _word_terms(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Hashed terms lead back to words by counting each word as a document of its own."""
        text, matches = self.reading.text, self.reading.matches
        each = np.arange(len(text.texts))
        apart = replace(text, texts=each, languages=text.languages[text.texts])
        whole = matches.how <= MatchKind.REGROUPED
        concepts = self.model.observer.arrays["concept_terms"][concepts_of(matches.keys[whole])]
        ends = np.concatenate([matches.firsts[whole], matches.lasts[whole]])
        table = count_terms(apart, {View.CONCEPT: (ends, np.tile(concepts, 2))})
        words = rows_of(table)
        # A pair is counted at its first word; the second has earned as much.
        pairs = np.flatnonzero(table.indices >> VIEW_SHIFT == View.PAIR)
        seconds = np.minimum(text.steps.searchsorted(text.steps[words[pairs]] + 1), len(each) - 1)
        words = np.concatenate([words, seconds])
        order = words.argsort(kind="stable")
        entries = np.concatenate([np.arange(table.nnz), pairs])[order]
        return words[order], table.indices[entries], table.data[entries].astype(float)


def _shares(weights: np.ndarray) -> np.ndarray:
    return weights / (abs(weights).sum() or 1)


def _credits(forest: Forest, candidate: Features) -> Credits:
    rows = forest.select(candidate.names, candidate.values)
    baseline, added = forest.contributions(rows)
    values, contributions = (
        dict(zip(forest.names, table[:, 0].tolist(), strict=True)) for table in (rows, added)
    )
    # A shipped tree may ask for a signal that this model lacks, which tells nothing of the text.
    baseline += sum(contributions.pop(name) for name in forest.names if name not in candidate.names)
    return Credits(baseline, values, contributions)
