"""Maui's ranker: bagged decision trees, each cut back by reduced-error pruning."""

from collections.abc import Sequence

import numpy as np
from sklearn.tree import DecisionTreeClassifier

from asiasana.ranking.forest import LEAF, Forest, Tree
from asiasana.ranking.sampling import sampling_odds

_TREES = 32
_SMALLEST_LEAF = 6
_LARGEST_BAG = 60_000
_SMOOTHING = 5  # rows' worth of the parent's estimate in each node's own


def bag_trees(
    names: Sequence[str],
    rows: np.ndarray,
    right: np.ndarray,
    *,
    pruning: bool,
    seed: int,
) -> Forest:
    table = np.ascontiguousarray(rows.T)

    odds = sampling_odds(rows, right, seed)
    odds *= min(1, _LARGEST_BAG / odds.sum())

    def grow(number: int) -> Tree:
        random = np.random.default_rng([seed, number])
        times = random.poisson(odds)
        times[number % len(times)] += not times.any()
        bag = times.nonzero()[0]
        grower = DecisionTreeClassifier(
            criterion="entropy",
            min_samples_leaf=_SMALLEST_LEAF,
            max_features=0.2,
            random_state=int(random.integers(1 << 31)),
        )
        grown = grower.fit(table[bag], right[bag], times[bag] / odds[bag]).tree_
        chance = grown.value[:, 0, -1] * grower.classes_[-1]
        tree = Tree(
            np.maximum(grown.feature, LEAF),
            grown.threshold,
            grown.children_left,
            grown.children_right,
            chance.copy(),
        )
        size = grown.n_node_samples
        for node in (tree.feature != LEAF).nonzero()[0]:
            for child in tree.left[node], tree.right[node]:
                own = size[child] / (size[child] + _SMOOTHING)
                tree.value[child] = own * chance[child] + (1 - own) * tree.value[node]
        if pruning:
            unseen = np.delete(np.arange(len(table)), bag)
            # A row that is likely to be drawn is seldom left over, and stands for many.
            tree = prune(tree, grown.apply(table[unseen]), right[unseen], np.exp(odds[unseen]))
        return tree._replace(value=tree.value / _TREES)

    return Forest.of(names, [grow(number) for number in range(_TREES)], 0, logistic=False)


def prune(tree: Tree, leaves: np.ndarray, right: np.ndarray, weights: np.ndarray) -> Tree:
    """Make a leaf of each node whose subtree does no better on rows that the tree never saw.

    The error is the squared one. Nearly every leaf says "no", so a count of wrong answers would
    prune away the differences that ranking lives on.
    """
    size = np.bincount(leaves, weights, len(tree.value))
    hits = np.bincount(leaves, right * weights, len(tree.value))
    inner = (tree.feature != LEAF).nonzero()[0]
    for node in inner[::-1]:
        size[node] = size[tree.left[node]] + size[tree.right[node]]
        hits[node] = hits[tree.left[node]] + hits[tree.right[node]]
    error = hits * (1 - tree.value) ** 2 + (size - hits) * tree.value**2
    feature = tree.feature.copy()
    for node in inner[::-1]:
        below = error[tree.left[node]] + error[tree.right[node]]
        if below < error[node]:
            error[node] = below
        else:
            feature[node] = LEAF
    kept = np.arange(len(feature)) == 0
    for node in inner:
        kept[tree.left[node]] = kept[tree.right[node]] = kept[node] and feature[node] != LEAF
    number = kept.cumsum() - 1
    whole = Tree(feature, tree.threshold, number[tree.left], number[tree.right], tree.value)
    return Tree(*(column[kept] for column in whole))
