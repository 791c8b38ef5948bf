"""The default ranker: gradient-boosted trees."""

from collections.abc import Mapping, Sequence

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from threadpoolctl import ThreadpoolController

from asiasana.ranking.forest import LEAF, Forest, Tree

_THREADS = ThreadpoolController()


def boost_trees(
    names: Sequence[str],
    rows: np.ndarray,
    right: np.ndarray,
    *,
    trees: int,
    leaves: int,
    rate: float,
    seed: int,
    directions: Mapping[str, int] | None = None,
) -> Forest:
    """`directions` holds features whose rise may only help (1) or only harm (-1)."""
    if right.all() or not right.any():
        return Forest.of(names, [], float(np.log((right.sum() + 1) / ((~right).sum() + 1))))
    booster = HistGradientBoostingClassifier(
        max_iter=trees,
        max_leaf_nodes=leaves,
        learning_rate=rate,
        max_bins=63,
        max_features=0.3,
        min_samples_leaf=30,
        l2_regularization=20,
        monotonic_cst=[directions.get(name, 0) for name in names] if directions else None,
        early_stopping=False,
        random_state=seed,
    )
    # Its threads meet thousands of times a second, so on a busy machine one is much faster.
    with _THREADS.limit(limits=1, user_api="openmp"):
        booster.fit(rows.T, right)
    # scikit-learn has no public view of these trees; a test holds ours to its predictions.
    grown = [_tree(predictor.nodes) for [predictor] in booster._predictors]
    return Forest.of(names, grown, float(booster._baseline_prediction[0, 0]))


def _tree(nodes: np.ndarray) -> Tree:
    left, right = nodes["left"].astype(np.int64), nodes["right"].astype(np.int64)
    value, size = nodes["value"].copy(), nodes["count"]
    for node in (nodes["is_leaf"] == 0).nonzero()[0][::-1]:
        total = value[left[node]] * size[left[node]] + value[right[node]] * size[right[node]]
        value[node] = total / size[node]
    feature = np.where(nodes["is_leaf"], LEAF, nodes["feature_idx"])
    return Tree(feature, nodes["num_threshold"], left, right, value)
