import json
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics as reference

from asiasana import Document, Subject, Vocabulary
from asiasana.evaluation import Evaluation, evaluate_suggestions, statistics
from asiasana.evaluation.rankings import RankedTerms, Rankings
from asiasana.evaluation.terms import Terms

SIZE = 14
terms = st.integers(0, SIZE - 1)
cases = st.lists(
    st.tuples(st.sets(terms, min_size=1), st.lists(terms, unique=True), st.integers(0, SIZE)),
    min_size=1,
    max_size=8,
)


def scored(*rankings):
    return Evaluation(Rankings.of(rankings), Terms(None, ["en"], by_uri=True))


def scored_cases(rows):
    return scored(
        *(
            RankedTerms(
                "", list(gold), ranked, 1 / (2 + np.arange(len(ranked))), len(ranked[:kept])
            )
            for gold, ranked, kept in rows
        )
    )


def indicator(sets):
    return np.array([[term in chosen for term in range(SIZE)] for chosen in sets])


@given(cases)
def test_set_measures_agree_with_scikit_learn(rows):
    got = scored_cases(rows).metrics
    gold = indicator(gold for gold, _, _ in rows)
    given = indicator(ranked[:kept] for _, ranked, kept in rows)
    used = np.flatnonzero((gold | given).any(axis=0))
    for ending, average in (("", "samples"), ("_micro", "micro"), ("_concept", "macro")):
        expected = reference.precision_recall_fscore_support(
            gold, given, average=average, labels=used, zero_division=0
        )
        found = [got[name + ending] for name in ("precision", "recall", "f1")]
        assert found == pytest.approx(expected[:3])
    top = indicator(ranked[:5] for _, ranked, _ in rows)
    assert got["f1@5"] == pytest.approx(reference.f1_score(gold, top, average="samples"))


@given(st.lists(st.tuples(st.sets(terms, min_size=1), st.permutations(range(SIZE))), min_size=1))
def test_ndcg_agrees_with_scikit_learn(rows):
    got = scored_cases([(gold, ranked, 0) for gold, ranked in rows]).metrics
    gold, scores = indicator(g for g, _ in rows), [-np.argsort(ranked) for _, ranked in rows]
    for k in (1, 3, 5, 10):
        assert got[f"ndcg@{k}"] == pytest.approx(reference.ndcg_score(gold, scores, k=k))


@given(cases)
def test_the_sweep_is_the_same_as_cutting_at_each_threshold(rows):
    for point in scored_cases(rows).thresholds[:22:3]:
        kept = sum(1 / (2 + rank) >= point["threshold"] for rank in range(SIZE))
        cut = scored_cases([(gold, ranked, kept) for gold, ranked, _ in rows]).metrics
        for name in ("precision", "recall", "f1", "f1_micro"):
            assert point[name] == pytest.approx(cut[name])


def test_a_worked_example():
    # Four gold subjects; the first and third suggestions are right.
    got = scored(RankedTerms("", [1, 2, 3, 4], [1, 9, 2], [0.95, 0.55, 0.51], 2)).metrics
    assert (got["precision"], got["recall"], got["recall_ceiling"]) == (0.5, 0.25, 0.5)
    assert got["precision@5"] == 2 / 5
    assert got["ndcg@3"] == pytest.approx(1.5 / (1.5 + 1 / math.log2(3)))
    assert got["eleven_point_precision"] == pytest.approx((3 * 1 + 3 * 2 / 3) / 11)
    assert got["calibration_error"] == pytest.approx((0.05 + 2 * 0.03) / 3)


def test_calibration_looks_at_the_ten_best_only():
    result = scored(RankedTerms("", range(10), range(30), [1] * 10 + [0.9] * 20, 5))
    assert result.metrics["calibration_error"] == 0


def test_the_interval_is_near_the_normal_approximation():
    rankings = [RankedTerms("", [1], [1 if n < 120 else 2], [0.5], 1) for n in range(400)]
    half = 1.96 * math.sqrt(0.3 * 0.7 / 400)
    intervals = scored(*rankings).intervals
    assert intervals["f1"] == pytest.approx((0.3 - half, 0.3 + half), abs=0.006)
    assert intervals["f1_micro"] == pytest.approx(intervals["f1"])


def test_the_paired_test_is_near_the_exact_one():
    differences = np.array([0.3, 0.1, -0.1, 0.2, 0.4, 0.0, 0.1, -0.2, 0.3, 0.2])
    exact = stats.permutation_test([differences], np.mean, permutation_type="samples").pvalue
    found = statistics.paired_p_values(np.column_stack([differences, np.zeros(10)]))
    assert found == pytest.approx([exact, 1], abs=0.01)


def test_holm():
    assert statistics.holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])


def against(tmp_path, gold, results, *arguments, **options):
    path = tmp_path / "suggestions.jsonl"
    path.write_text(json.dumps({"results": results}))
    return evaluate_suggestions(path, [Document("", "d", gold)], *arguments, **options).metrics


def test_hierarchical_measures_count_shared_ancestors_but_not_the_only_root(tmp_path):
    links = ["animal:thing", "pet:thing", "dog:animal", "dog:pet", "cat:animal", "plant:thing"]
    path = tmp_path / "v.ttl"
    path.write_text(
        "@prefix s: <http://www.w3.org/2004/02/skos/core#> . @prefix : <http://v/> .\n"
        + "".join(
            f':{n} a s:Concept; s:prefLabel "{n}"@en .\n' for n in {*":".join(links).split(":")}
        )
        + "".join(":{} s:broader :{} .\n".format(*link.split(":")) for link in links)
    )
    results = [{"uri": f"http://v/{name}"} for name in ("cat", "plant", "elsewhere")]
    got = against(
        tmp_path, (Subject("http://v/dog"),), results, Vocabulary.load(path), language="en"
    )
    # {cat, animal, plant, elsewhere} against {dog, animal, pet}
    assert (got["f1"], got["precision_hierarchical"], got["recall_hierarchical"]) == (
        0,
        1 / 4,
        1 / 3,
    )


def test_every_word_of_a_phrase_is_stemmed(tmp_path):
    gold = (Subject(None, "Methods of\u00a0teaching"), Subject(None, "note book"))
    results = [{"label": "method of teaching"}, {"label": "notebook"}]
    assert against(tmp_path, gold, results, language="en")["recall"] == 1 / 2


def test_phrases_match_by_stems_and_partly_by_whole_words(tmp_path):
    gold = ["Neural networks", "combat unit", "infantry fighting vehicle", "note"]
    given = ["neural network", "Neural Networks", "infantry combat units", "elite combat unit"]
    given += ["fighting vehicles", "footnote"]
    subjects = tuple(Subject(None, label) for label in gold)
    got = against(tmp_path, subjects, [{"label": label} for label in given], language="en")
    assert (got["precision"], got["recall"]) == (1 / 5, 1 / 4)
    assert (got["precision_partial"], got["recall_partial"]) == (2 / 5, 2 / 4)
    assert (got["precision_overlap"], got["recall_overlap"]) == (3 / 5, 3 / 4)
    assert "calibration_error" not in got


@pytest.mark.parametrize(
    ("gold", "given", "same"),
    [
        ("learning machines", "Learned  machine", True),  # every word is stemmed
        ("car pets", "carpets", False),
        ("seti@home", "folding@home", False),
        ("long " * 30, "other " * 30, False),
    ],
)
def test_phrases_are_compared_word_by_word(tmp_path, gold, given, same):
    got = against(tmp_path, (Subject(None, gold),), [{"label": given}], language="EN-gb, fi")
    assert got["recall"] == same
