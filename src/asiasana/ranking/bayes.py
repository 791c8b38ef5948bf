"""KEA's ranker: naive Bayes on discretised features.

Its log-odds are a sum of one step function for each feature, so it is a forest too.
"""

from collections.abc import Sequence

import numpy as np
from sklearn.tree import DecisionTreeClassifier

from asiasana.ranking.forest import LEAF, Forest, Tree

_RANGES = 10
_SMALLEST_RANGE = 20


def naive_bayes(names: Sequence[str], rows: np.ndarray, right: np.ndarray) -> Forest:
    hits, misses = right.sum(), (~right).sum()
    trees = []
    for position, row in enumerate(rows):
        # Splitting on entropy is the supervised discretisation that KEA uses.
        splitter = DecisionTreeClassifier(
            criterion="entropy",
            max_leaf_nodes=_RANGES,
            min_samples_leaf=_SMALLEST_RANGE,
            random_state=0,
        )
        ranges = splitter.fit(row[:, None], right).tree_
        hit = ranges.value[:, 0, -1] * splitter.classes_[-1] * ranges.n_node_samples
        given_hit = (hit + 1) / (hits + ranges.n_leaves)
        given_miss = (ranges.n_node_samples - hit + 1) / (misses + ranges.n_leaves)
        trees.append(
            Tree(
                np.where(ranges.feature < 0, LEAF, position),
                ranges.threshold,
                ranges.children_left,
                ranges.children_right,
                np.log(given_hit / given_miss),
            )
        )
    return Forest.of(names, trees, float(np.log((hits + 1) / (misses + 1))))
