import numpy as np
import pytest
from sklearn.linear_model import LinearRegression

from asiasana import Document, Suggestion
from asiasana.errors import LimitError
from asiasana.explain import METHODS, explain
from asiasana.explain.perturbation import (
    MAX_CHARACTERS,
    Perturbations,
    deletion_curves,
    lime,
    occlusion,
    sparse_line,
)

DOGS = "https://example.org/asiasana/dogs"
TEXT = "Koira söi luun. Kissa katsoi koiraa pihalla. Sitten satoi."


class Box:
    """An indexer whose score is known: 0.2, 0.5 for any dog, 0.2 for a bone, -0.1 for a cat."""

    def __init__(self, indexer):
        self.read, self.seen = indexer.read, []

    def suggest_batch(self, documents, **_):
        texts = [document.text.lower() for document in documents]
        self.seen += texts
        scores = (
            0.2 + 0.5 * ("koira" in t) + 0.2 * ("luun" in t) - 0.1 * ("kissa" in t) for t in texts
        )
        return [[Suggestion(DOGS, "", None, score)] for score in scores]


@pytest.fixture
def hidden(example_indexer):
    return Perturbations(Box(example_indexer), Document(TEXT), DOGS)


@pytest.mark.parametrize(
    ("unit", "falls"),
    [
        ("word", [0.5, 0, 0.2, -0.1, 0, 0.5, 0, 0, 0]),  # both forms of "koira" go together
        ("window", [0.1, 0.1, 0.1, 0.1, 0, 0, 0, 0, 0]),
        ("sentence", [0.2, 0.2, 0.2, -0.1, -0.1, -0.1, -0.1, 0, 0]),
    ],
)
def test_occlusion_is_the_fall_of_the_score(hidden, unit, falls):
    units = hidden.units(unit, window=4)
    assert occlusion(hidden, units, 100)[units] == pytest.approx(falls)


def test_the_heaviest_units_are_listed_as_words_or_passages(hidden):
    def listed(unit):
        units = hidden.units(unit)
        return hidden.heaviest(units, occlusion(hidden, units, 100), 5, passages=unit != "word")

    assert listed("word") == [("Koira", 0.5), ("luun", 0.2), ("Kissa", -0.1)]
    assert listed("sentence") == [("Koira söi luun", 0.2), ("Kissa katsoi koiraa pihalla", -0.1)]


def test_hidden_words_leave_a_blank_so_that_no_new_phrase_forms(hidden):
    occlusion(hidden, hidden.units("sentence"), 100)
    assert hidden.indexer.seen[2] == "koira söi luun. _ _ _ _. sitten satoi."


def test_occlusion_of_a_long_text_keeps_to_its_samples_and_still_finds_the_word(example_indexer):
    words = [f"x{number}" for number in range(1000)]
    words[377], words[800] = "koira", "kissa"
    hidden = Perturbations(Box(example_indexer), Document(" ".join(words)), DOGS)
    units = hidden.units("word")
    falls = occlusion(hidden, units, 200)[units]
    assert len(hidden.indexer.seen) == 201
    assert {at: round(falls[at], 6) for at in np.flatnonzero(falls)} == {377: 0.5, 800: -0.1}


def test_lime_recovers_a_linear_model_and_is_sparse(hidden):
    units = hidden.units("word")
    line, fit = lime(hidden, units, 300, most=3, seed=0)
    assert line[units] == pytest.approx([0.5, 0, 0.2, -0.1, 0, 0.5, 0, 0, 0], abs=0.002)
    assert np.count_nonzero(line) == 3
    assert fit == pytest.approx(1, abs=1e-4)


def test_the_line_is_weighted_least_squares():
    random = np.random.default_rng(0)
    table, weights = random.random((200, 6)) < 0.5, random.random(200)
    targets = table @ random.normal(size=6) + random.normal(size=200)
    reference = LinearRegression().fit(table, targets, weights)
    line, fit = sparse_line(table, targets, weights, 6)
    assert line == pytest.approx(reference.coef_, abs=0.005)
    assert fit == pytest.approx(reference.score(table, targets, weights), abs=1e-4)


def test_lime_follows_its_seed(example_indexer):
    first, again, other = (
        explain(example_indexer, TEXT, DOGS, method="lime", samples=50, seed=s) for s in (1, 1, 2)
    )
    assert first == again
    assert first.heat != other.heat


def test_deleting_takes_the_heaviest_words_first(example_indexer):
    box, explanation = Box(example_indexer), explain(example_indexer, TEXT, DOGS)
    curves = deletion_curves(box, Document(TEXT), [explanation], [0, 2 / 9, 1])
    assert curves["instant"] == pytest.approx([0.8, 0.3, 0.2])
    assert box.seen[1] == " söi luun. kissa katsoi  pihalla. sitten satoi."


def test_every_explainer_is_more_faithful_than_chance(example_indexer, example_documents):
    falls = dict.fromkeys([*METHODS, "random"], 0)
    for seed, document in enumerate(example_documents[::9]):
        found = [explain(example_indexer, document, method=m, samples=100) for m in METHODS]
        curves = deletion_curves(example_indexer, document, found, [0, 0.1], seed)
        for name, (whole, rest) in curves.items():
            falls[name] += whole - rest
    assert all(falls[method] > 3 * abs(falls["random"]) for method in METHODS)


def test_a_text_past_the_limit_is_refused(example_indexer):
    with pytest.raises(LimitError, match="instant"):
        Perturbations(example_indexer, Document("x" * (MAX_CHARACTERS + 1)), DOGS)
