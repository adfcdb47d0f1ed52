"""Fitting the network that predicts secondary structure and accessibility."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from qsdb.templates.predictor import Predictor, windows

_HIDDEN = 48
_EPOCHS = 8
_MAX_EXAMPLES = 400_000  # residues


@dataclass(frozen=True, eq=False)
class Example:
    """A chain of L residues, R of them observed."""

    profile: np.ndarray  # (L, 22)
    positions: np.ndarray  # (R,)
    states: np.ndarray  # (R,): as `secondary_structure` gives them
    is_exposed: np.ndarray  # (R,): over 25% accessible in the chain alone


def train_predictor(examples: Sequence[Example], *, seed: int = 0) -> Predictor:
    rng = np.random.default_rng(seed)
    share = _MAX_EXAMPLES / sum(len(each.positions) for each in examples)
    inputs, labels = [], []
    for each in examples:
        kept = rng.random(len(each.positions)) < share
        inputs.append(windows(each.profile)[each.positions[kept]])
        labels.append(np.column_stack([np.eye(3, dtype=bool)[each.states[kept]], each.is_exposed[kept]]))
    network = MLPClassifier(
        _HIDDEN, alpha=0.2, batch_size=min(256, sum(map(len, inputs))), max_iter=_EPOCHS, random_state=seed
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # stopping early is the regulariser
        network.fit(np.concatenate(inputs), np.concatenate(labels))
    return Predictor(*(np.vstack(layer) for layer in zip(network.coefs_, network.intercepts_, strict=True)))


def accuracy(predictor: Predictor, example: Example) -> dict[str, float]:
    """The shares of a chain's observed residues whose state, and whose exposure, come out right."""
    states, exposed = (values[example.positions] for values in predictor.predict(example.profile))
    return {
        "secondary": float(np.mean(states.argmax(axis=1) == example.states)),
        "accessibility": float(np.mean((exposed > 0.5) == example.is_exposed)),
    }
