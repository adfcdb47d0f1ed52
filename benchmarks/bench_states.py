"""The cost of finding states as their number grows."""

from collections import Counter
from dataclasses import replace

import numpy as np

import qsdb
from benchmarks.common import row, seconds, whole_db
from qsdb.states.merging import merge_shapes
from qsdb.states.relations import relate
from qsdb.states.shapes import Shape
from qsdb.store.loading import load_graphs


def unlike_dimers(graph, count):
    """Each with a random tenth of one dimer's contacts, so that each is a state of its own."""
    rng, shapes = np.random.default_rng(0), []
    [(index, interface)] = graph.interfaces.items()
    for number in range(count):
        kept = rng.random(len(interface.distances)) < 0.1
        own = {name: getattr(interface, name)[kept] for name in ("positions_a", "positions_b", "distances")}
        dimer = replace(graph, interfaces={index: replace(interface, **own)})
        shapes.append(Shape(str(number), Counter(a=2), frozenset(), dimer, {}))
    return shapes


def main():
    database = qsdb.open(whole_db())
    graph = load_graphs(database.connection, ["3enl-1"])["3enl-1"]
    costs = {}
    for count in (300, 300, 3000):  # the first run loads the kernels
        shapes = unlike_dimers(graph, count)
        costs[count] = seconds(lambda shapes=shapes: (merge_shapes(shapes), list(relate(shapes)))) / count
    measured = f"{costs[3000] / costs[300]:.2f} ({costs[3000] * 1000:.1f} ms)"
    row("Time for each state, in a complex of 3,000 over one of 300", measured, "about 1")


if __name__ == "__main__":
    main()
