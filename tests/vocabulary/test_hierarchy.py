import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from asiasana.vocabulary.hierarchy import measure

SIZE = 7


def test_depth_and_height_are_longest_paths(load):
    # a > b > c > d, with the short cut a > d, and e by itself
    vocabulary = load(
        ":a skos:narrower :b, :d . :c skos:broader :b . :d skos:broader :c . :e skos:related :a .",
        "abcde",
    )
    assert vocabulary.depth.tolist() == [0, 1, 2, 3, 0]
    assert vocabulary.height.tolist() == [3, 2, 1, 0, 0]
    assert np.allclose(vocabulary.specificity, [0, 1 / 3, 2 / 3, 1, 1])
    assert vocabulary.broader[3].tolist() == [0, 2]
    assert vocabulary.narrower[0].tolist() == [1, 3]
    assert (vocabulary.related[0].tolist(), vocabulary.related[4].tolist()) == ([4], [0])


def test_a_cycle_is_one_level_of_separate_concepts(load):
    text = ":b skos:broader :a, :c . :c skos:broader :b . :d skos:broader :c, :d ."
    vocabulary = load(text, "abcd")
    assert vocabulary.depth.tolist() == [0, 1, 1, 2]
    assert vocabulary.height.tolist() == [2, 1, 1, 0]
    assert vocabulary.broader[3].tolist() == [2]


@given(st.sets(st.tuples(st.integers(0, SIZE - 1), st.integers(0, SIZE - 1)), max_size=12))
def test_levels_agree_with_a_search_of_all_paths(links):
    links = [(child, parent) for child, parent in links if child != parent]

    def reach(node, edges):
        seen = {node}
        for _ in range(SIZE):
            seen |= {b for a, b in edges if a in seen}
        return seen

    def longest(node, edges):
        cycle = {other for other in reach(node, edges) if node in reach(other, edges)}
        exits = [b for a, b in edges if a in cycle and b not in cycle]
        return max((1 + longest(b, edges) for b in exits), default=0)

    levels = measure(np.array(links, int).reshape(-1, 2), SIZE)
    assert levels.depth.tolist() == [longest(node, links) for node in range(SIZE)]
    downwards = [(parent, child) for child, parent in links]
    assert levels.height.tolist() == [longest(node, downwards) for node in range(SIZE)]


def test_long_chains_need_no_recursion(load):
    size = 3000
    vocabulary = load(
        "".join(
            f':c{n} a skos:Concept ; skos:prefLabel "c" ; skos:broader :c{n + 1} .\n'
            f":old{n} owl:deprecated true ; dct:isReplacedBy :old{n + 1} .\n"
            for n in range(size)
        )
        + f":old{size} dct:isReplacedBy :c0 ."
    )
    assert vocabulary.depth[vocabulary.index("http://example.org/old0")] == size - 1
    assert vocabulary.select([f"branch:http://example.org/c{size - 1}"]).sum() == size
