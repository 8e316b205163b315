from itertools import product

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from judgepack.stats.cycles import Graphs

PAIRS = [(a, b) for a in range(4) for b in range(4) if a != b]
edges = st.lists(
    st.tuples(st.sampled_from(PAIRS), st.sampled_from([0, 0.5, 1])), min_size=1, max_size=7
)


def some_utility_fits(graph):
    """By trying every utility."""
    return any(
        all(np.sign(utility[a] - utility[b]) == np.sign(score - 0.5) for (a, b), score in graph)
        for utility in product(range(4), repeat=4)
    )


@given(st.lists(edges, min_size=1, max_size=3))
def test_cycles_are_found_exactly_where_no_utility_fits(graphs):
    rows = [(n, 4 * n + a, 4 * n + b, s) for n, graph in enumerate(graphs) for (a, b), s in graph]
    *ends, score = map(np.array, zip(*rows, strict=True))
    together = Graphs(*ends)
    wins = [[edge for edge in graph if edge[1] != 0.5] for graph in graphs]
    assert list(~together.cyclic(score, ties_bind=True)) == list(map(some_utility_fits, graphs))
    assert list(~together.cyclic(score)) == list(map(some_utility_fits, wins))


def test_only_a_ring_or_a_repeat_closes_a_loop():
    path, ring, repeat = [(0, 1), (1, 2)], [(3, 4), (4, 5), (3, 5)], [(6, 7), (6, 7)]
    a, b = np.array(path + ring + repeat).T
    assert list(Graphs(np.array([0, 0, 1, 1, 1, 2, 2]), a, b).looped()) == [False, True, True]
