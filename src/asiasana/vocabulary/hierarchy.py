"""The graph work of compiling: equivalents, chains, cycles, depth and height."""

from typing import NamedTuple

import networkx as nx
import numpy as np

from asiasana.errors import LimitError
from asiasana.vocabulary.links import as_pairs

MAX_SUCCESSORS = 1_000


class Levels(NamedTuple):
    depth: np.ndarray
    height: np.ndarray
    specificity: np.ndarray
    in_cycle: np.ndarray


def measure(broader: np.ndarray, size: int) -> Levels:
    """Longest paths to a root and to a leaf, in the DAG in which each cycle is one node.

    `broader` has rows of (concept, its broader concept). Specificity is the share of the longest
    path through a concept that lies above it: 0 at a root and 1 at a leaf.
    """
    depth, height = np.zeros(size, np.int32), np.zeros(size, np.int32)
    in_cycle, inner = np.zeros(size, bool), np.zeros(size, bool)
    inner[broader[:, 1]] = True
    # Most concepts are leaves, which lie on no cycle, so the graph can do without them.
    leaves, parents = broader[~inner[broader[:, 0]]].T
    height[parents] = 1
    dag = _condense(broader[inner[broader[:, 0]]])
    concepts, nodes = as_pairs(list(dag.graph["mapping"].items())).T
    upwards = list(nx.topological_sort(dag))
    heights = np.zeros(len(dag), np.int32)
    np.maximum.at(heights, nodes, height[concepts])
    height[concepts] = _longest_paths(upwards, dag.pred, heights.tolist())[nodes]
    depth[concepts] = _longest_paths(upwards[::-1], dag.succ, [0] * len(dag))[nodes]
    np.maximum.at(depth, leaves, depth[parents] + 1)
    in_cycle[concepts] = np.bincount(nodes)[nodes] > 1
    specificity = np.divide(depth, depth + height, out=np.ones(size), where=height > 0)
    return Levels(depth, height, specificity.astype(np.float32), in_cycle)


def equivalents(pairs: np.ndarray) -> list[set[int]]:
    """The sets that the pairs join, directly or through others."""
    graph = nx.Graph()
    graph.add_edges_from(pairs.tolist())
    return list(nx.connected_components(graph))


def chain_ends(steps: np.ndarray, is_end: np.ndarray) -> np.ndarray:
    """Rows of (resource, an end that its steps lead to). No step may start from an end."""
    dag = _condense(steps)
    ends: dict[int, set[int]] = {}
    pairs = []
    for node in reversed(list(nx.topological_sort(dag))):
        members = dag.nodes[node]["members"]
        ends[node] = {m for m in members if is_end[m]}.union(*(ends[n] for n in dag.succ[node]))
        if len(ends[node]) > MAX_SUCCESSORS:
            raise LimitError(
                f"a retired concept leads to more than {MAX_SUCCESSORS:,} concepts",
                remedy="Check the links of the deprecated concepts.",
            )
        pairs += [(m, end) for m in members if not is_end[m] for end in ends[node]]
    return as_pairs(pairs)


def _condense(pairs: np.ndarray) -> nx.DiGraph:
    graph = nx.DiGraph()
    graph.add_edges_from(zip(*pairs.T.tolist(), strict=True))
    return nx.condensation(graph)


def _longest_paths(
    order: list[int], before: nx.classes.coreviews.AdjacencyView, lengths: list[int]
) -> np.ndarray:
    for node in order:
        for earlier in before[node]:
            lengths[node] = max(lengths[node], lengths[earlier] + 1)
    return np.array(lengths, np.int32)
