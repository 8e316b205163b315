"""Cycles in many small graphs at once, in time linear in their edges."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from judgepack.stats.games import Flags, Floats, Ints


@dataclass(frozen=True)
class Graphs:
    """Edges between nodes. Graphs and nodes are numbered from 0, and no graphs share a node."""

    graph: Ints
    a: Ints
    b: Ints

    def looped(self) -> Flags:
        """For each graph, whether its edges close a loop. Without one, nothing can conflict."""
        labels = self._components(self.a, self.b, "weak")
        is_tree = np.bincount(labels[self.a]) < np.bincount(labels)
        return self._any(~is_tree[labels[self.a]])

    def cyclic(self, score: Floats, *, ties_bind: bool = False) -> Flags:
        """For each graph, whether a win lies on a cycle. `score` is a's: 1, 0.5 or 0.

        With `ties_bind` a cycle may run through ties. A graph then has no cycle exactly if its
        nodes can be given scores that agree with every edge.
        """
        decided = score != 0.5
        used = decided | ties_bind
        ahead, behind = used & (score >= 0.5), used & (score <= 0.5)
        winners = np.append(self.a[ahead], self.b[behind])
        losers = np.append(self.b[ahead], self.a[behind])
        labels = self._components(winners, losers, "strong")
        return self._any(decided & (labels[self.a] == labels[self.b]))

    def _components(self, tails: Ints, heads: Ints, connection: Literal["weak", "strong"]) -> Ints:
        size = int(max(self.a.max(), self.b.max())) + 1
        links = csr_array((np.ones(len(tails)), (tails, heads)), (size, size))
        return connected_components(links, connection=connection)[1].astype(np.int64)

    def _any(self, edges: Flags) -> Flags:
        return np.bincount(self.graph, edges) > 0
