"""The array code beside plain loops that say the same."""

import math
import random
from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_matrix

from asiasana import Document, Indexer, Subject, Vocabulary
from asiasana.signals.associative.descent import descend_rows, descend_softmax, sum_rows
from asiasana.signals.associative.linear import Linear
from asiasana.signals.associative.signal import VectorSet
from asiasana.signals.batch import Reader
from asiasana.signals.ontology import Linkage
from asiasana.signals.sparse import from_arrays, link_matrix, unit_rows
from asiasana.signals.terms import COLUMNS, VIEW_SHIFT, View, document_terms
from asiasana.signals.usage import Usage, count_uses, usage_arrays
from asiasana.signals.weighting import Weighting
from asiasana.text.lexicon import term
from asiasana.vocabulary.links import Links, as_pairs

SEEDS = st.integers(0, 10_000)
SIZE = 9


def ontology(chance):
    broader = {(child, chance.randrange(child)) for child in range(1, SIZE) for _ in range(2)}
    related = {tuple(chance.sample(range(SIZE), 2)) for _ in range(4)}
    related |= {(b, a) for a, b in related}
    pairs = {"broader": broader, "narrower": {(b, a) for a, b in broader}, "related": related}
    links = {name: Links.of(as_pairs(list(own)), SIZE) for name, own in pairs.items()}
    return SimpleNamespace(**links), pairs


@given(SEEDS)
def test_usage(seed):
    chance, count = random.Random(seed), 30
    vocabulary, pairs = ontology(chance)
    named = [[chance.choice([0, 0, 1, 2]) for _ in range(SIZE)] for _ in range(count)]
    chosen = [[chance.random() < 0.3 for _ in range(SIZE)] for _ in range(count)]
    counts = count_uses(csr_matrix(named, dtype=np.int8), csr_matrix(chosen, dtype=np.float32))
    usage = Usage(vocabulary, usage_arrays(counts, np.array([count]), vocabulary))

    def documents(concepts, levels=(0, 1, 2), subject=(False, True)):
        cells = ((named[d][c], chosen[d][c]) for d in range(count) for c in concepts)
        return sum(level in levels and given in subject for level, given in cells)

    usual = (documents(range(SIZE), [2], [True]) + 1) / (documents(range(SIZE), [2]) + 10)
    for c in range(SIZE):
        near = [b for own in pairs.values() for a, b in own if a == c]
        parents = [b for a, b in pairs["broader"] if a == c]
        near += [a for a, b in pairs["broader"] if b in parents and a != c]
        subject = documents([c], subject=[True])
        expected = {
            "idf": math.log((count + 1) / (documents([c], [2]) + 1)),
            "keyphraseness": (documents([c], [2], [True]) + 2 * usual) / (documents([c], [2]) + 2),
            "loose_keyphraseness": (documents([c], [1], [True]) + 0.1) / (documents([c], [1]) + 5),
            "subject_share": subject / (count + 1),
            "unnamed_share": (documents([c], [0], [True]) + 0.3) / (subject + 1),
            "branch_keyphraseness": (documents(near, [2], [True]) + 5 * usual)
            / (documents(near, [2]) + 5),
            "branch_share": documents(near, subject=[True]) / (count + 1),
        }
        assert {name: usage.of_concepts(name)[c] for name in expected} == pytest.approx(
            expected, 1e-5
        )


@given(SEEDS)
def test_links_among_candidates(seed):
    chance = random.Random(seed)
    vocabulary, pairs = ontology(chance)
    weights = {
        (d, c): chance.random() for d in range(3) for c in range(SIZE) if chance.random() < 0.6
    }
    keys = np.array([d << 32 | c for d, c in weights], np.int64)
    expected = [
        [sum(weights.get((d, b), 0) for a, b in own if a == c) for d, c in weights]
        for own in pairs.values()
    ]
    found = Linkage(keys, vocabulary).totals(np.array(list(weights.values())))
    assert found == pytest.approx(np.array(expected))
    assert set(zip(*link_matrix(vocabulary.broader, 12).nonzero(), strict=True)) == pairs["broader"]


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    path = tmp_path_factory.mktemp("tiny") / "vocabulary.tsv"
    path.write_text("<urn:x:cat>\tcat\n<urn:x:dog>\tdog\n", "utf-8")
    return Vocabulary.load(path)


LINES = st.lists(st.sampled_from(["cat", "dog", "river", "stone"]), min_size=1, max_size=6)


@given(st.lists(st.tuples(LINES, LINES), min_size=1, max_size=3))
def test_term_counts(tiny, texts):
    documents = [
        Document(f"{' '.join(title)}\n\n{' '.join(body)}", metadata={"series": "A"})
        for title, body in texts
    ]
    table = document_terms(Reader.of(tiny, "en", "none").read(documents))
    low = (1 << VIEW_SHIFT) - 1
    for row, (title, body) in zip(table, texts, strict=True):
        words = title + body
        expected = {
            View.WORD: map(term, words),
            View.TITLE: map(term, title),
            View.GRAM: (term(f" {w} "[at : at + 4]) for w in words for at in range(len(w) - 1)),
            View.PAIR: (
                (term(line[at]) & low) * 1_000_003 + (term(line[at + 1]) & low)
                for line in (title, body)
                for at in range(len(line) - 1)
            ),
            View.CONCEPT: (term(f"urn:x:{word}") for word in words if word in ("cat", "dog")),
            View.FIELD: [term("series=a")],
        }
        counts = Counter(
            view << VIEW_SHIFT | t & low for view, own in expected.items() for t in own
        )
        assert dict(zip(row.indices.tolist(), (row.data / 4).tolist(), strict=True)) == counts


@given(SEEDS)
def test_tf_idf(seed):
    chance = random.Random(seed)
    columns = [view << VIEW_SHIFT | at for view in View for at in range(3)]
    rows = [
        {c: chance.randint(1, 9) * 4 for c in columns if chance.random() < 0.4} for _ in range(7)
    ]

    def table(rows):
        cells = [
            (at, column, count) for at, row in enumerate(rows) for column, count in row.items()
        ]
        at, column, count = np.array(cells).reshape(-1, 3).T
        return csr_matrix((count.astype(np.uint16), (at, column)), (len(rows), COLUMNS))

    label = {columns[0]: 4}
    weighting = Weighting.learn(table(rows), table([label]))
    uses = Counter(column for row in rows for column in row)
    common = {c for c in uses if uses[c] >= (3 if c >> VIEW_SHIFT == View.PAIR else 2)}
    for row, vector in zip(rows, weighting.vectors(table(rows)), strict=True):
        weights = {
            c: math.log(1 + count / 4) * math.log(9 / (uses[c] + 1) if c in common else 9)
            for c, count in row.items()
        }
        squares = [sum(w * w for c, w in weights.items() if c >> VIEW_SHIFT == v) for v in View]
        title = min(max(math.sqrt(0.22 * squares[View.WORD] / (squares[View.TITLE] + 1)), 1.1), 10)
        weights = {c: w * [1, 0.7, 0.5, title, 1, 1][c >> VIEW_SHIFT] for c, w in weights.items()}
        length = math.hypot(*weights.values())
        expected = {c: w / length for c, w in weights.items() if c in common or c in label}
        found = dict(zip(weighting.terms[vector.indices].tolist(), vector.data, strict=True))
        assert found == pytest.approx(expected, 1e-4)


def rows_of(table):
    return table.indptr, table.indices, table.data


@given(SEEDS)
def test_softmax_descent(seed):
    chance = np.random.default_rng(seed)
    texts = chance.random((6, 5), np.float32) * (chance.random((6, 5)) < 0.6)
    gold = np.eye(4, dtype=np.float32)[chance.integers(4, size=6)]
    stored = chance.random((5, 4)) < 0.7
    weights = csr_matrix(chance.random((5, 4), np.float32) * stored)
    expected, squares = weights.toarray().astype(float), np.full((5, 4), 0.01)
    for text, right in zip(texts, gold, strict=True):
        odds = np.exp(text @ expected)
        chances = odds / odds.sum()
        slope = np.outer(text, np.where(chances > 0.002, chances, 0) - right) * stored
        squares += slope**2
        expected -= 0.5 * slope / np.sqrt(squares)
    subjects = rows_of(csr_matrix(gold))[:2]
    descend_softmax(rows_of(csr_matrix(texts)), subjects, rows_of(weights), np.arange(6), 4, 0.5)
    assert weights.toarray() == pytest.approx(expected, abs=1e-3)


@given(SEEDS)
def test_embedding_descent(seed):
    chance = np.random.default_rng(seed)
    texts = chance.random((4, 5), np.float32) * (chance.random((4, 5)) < 0.6)
    table, slopes = chance.random((5, 3), np.float32), chance.random((2, 3), np.float32)
    chosen, sparse = np.array([3, 1]), rows_of(csr_matrix(texts))
    assert sum_rows(sparse, chosen, table, 0, 0) == pytest.approx(texts[chosen] @ table, abs=1e-5)
    expected, squares = table.copy(), np.full(5, 0.1)
    for text, slope in zip(texts[chosen], slopes, strict=True):
        steps = np.outer(text, slope)
        squares += (steps**2).sum(axis=1)
        expected -= 0.2 * steps / np.sqrt(squares)[:, None]
    descend_rows(sparse, chosen, table, 0, 0, slopes, np.full(5, 0.1, np.float32), 0.2)
    assert table == pytest.approx(expected, abs=1e-4)


def test_the_linear_signal_learns_what_centroids_cannot():
    """The first term is in every document of concept 0, but with the second it means concept 1."""
    texts = unit_rows(
        csr_matrix([[1, 0, 0]] * 40 + [[1, 0.3, 0]] * 40 + [[0, 0, 1]] * 40, dtype="f")
    )
    subjects = csr_matrix(np.eye(2, dtype="f")[[0] * 40 + [1] * 80])
    weights = from_arrays(
        Linear.learn(VectorSet(texts, subjects, texts[:0], subjects[:0], None, 0))
    )
    assert (texts @ weights).toarray().argmax(axis=1)[[0, 40, 80]].tolist() == [0, 1, 1]


def test_counts_in_a_long_text_are_scaled_to_the_corpus(tiny):
    documents = [
        Document(f"cat dog {n} " + "stone " * 7, subjects=(Subject("urn:x:cat"),)) for n in range(9)
    ]
    indexer = Indexer.train(documents, tiny, language="en", method="kea++", jobs=1)
    texts = [Document("cat stone " * 3), Document("cat stone " * 50)]
    assert indexer.trace(texts).candidates.row("count").tolist() == pytest.approx([3, 5])
