"""Fitting the assembly model to crystals whose interfaces were classified by models that had not seen their family."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl
from scipy import sparse
from scipy.optimize import minimize, minimize_scalar

from qsdb.interface.assembler import RATES_SCHEMA, TOGETHER, Assembler, Network
from qsdb.interface.crystal_graph import StoredCrystal
from qsdb.interface.joints import RECURRENCE, joint_features
from qsdb.interface.records import OUTCOMES, UNLISTED, WITNESSES, Hypotheses
from qsdb.learning.classifier.fitting import INNER_FOLDS, logistic
from qsdb.learning.classifier.rows import MIN_BIOLOGICAL_AREA
from qsdb.learning.folds import family_folds, splits

UNITS = 6  # hidden, in each of the networks that are averaged
RESTARTS = 4
STEPS = 80
PENALTIES = (1.0, 2.0)  # on the squares of the weights; an inner cross-validation chooses
SCALES = (0.3, 1.5)  # between which that of the scores is sought
LABEL_NOISE = 0.03  # added to the probability of each label, so that a wrong one cannot pull without limit
UNSURE_WEIGHT = 0.5  # of a crystal that has only its records to go by, beside one with a trusted assembly
BY_AUTHORS = "assemblies by authors"  # the data set whose labels no second source confirms
MIN_FAMILIES = 30  # with a labelled crystal
EM_STEPS = 200


@dataclass(frozen=True, eq=False)
class Example:
    crystal: StoredCrystal
    trusted_ids: Sequence[str]  # none if it has no label
    family: str
    dataset: str | None = None

    @cached_property
    def hypotheses(self) -> Hypotheses:
        return Hypotheses.of(self.crystal)

    @cached_property
    def is_trusted(self) -> np.ndarray:
        """For each record."""
        return np.array([each.assembly_id in self.trusted_ids for each in self.crystal.records], bool)

    @cached_property
    def is_right(self) -> np.ndarray:
        """For each candidate, whether its largest assembly is a trusted one."""
        return self.hypotheses.leads[self.is_trusted, : len(self.hypotheses.found)].sum(axis=0) > 0

    @cached_property
    def is_wanted(self) -> np.ndarray:
        """The same, for training. Where the records are not trusted, any of the authors' or software's may be right."""
        if self.is_sure:
            return self.is_right
        is_declared = np.array([each.is_author or each.is_software for each in self.crystal.records], bool)
        return self.hypotheses.leads[is_declared, : len(self.hypotheses.found)].sum(axis=0) > 0

    @property
    def is_sure(self) -> bool:
        return bool(self.trusted_ids) and self.dataset != BY_AUTHORS

    @cached_property
    def features(self) -> dict[str, np.ndarray]:
        return joint_features(self.hypotheses.found, self.crystal.log_odds, self.crystal.recurrence)[0]

    @cached_property
    def paths(self) -> sparse.csr_array:
        """(K, K - 1): the joints of each candidate."""
        own: list[list[int]] = [[]]
        for joint, parent in enumerate(self.hypotheses.found.parents[1:].tolist()):
            own.append([*own[parent], joint])
        joints = np.concatenate(own[1:])
        return sparse.csr_array((np.ones(len(joints)), joints, np.cumsum([0, *map(len, own)])))

    def probabilities(self, model: Assembler, *, uses_recurrence: bool) -> np.ndarray:
        recurrence = self.crystal.recurrence if uses_recurrence else None
        return model.probabilities(self.hypotheses.found, self.crystal.log_odds, recurrence)


def can_fit(examples: Sequence[Example]) -> bool:
    return len({each.family for each in _instructive(examples) if each.trusted_ids}) >= MIN_FAMILIES


def fit_assembler(examples: Sequence[Example], *, seed: int = 0) -> Assembler:
    """An inner cross-validation by family chooses the penalty and the scores' scale, and the rates are fitted to it."""
    folds = family_folds([each.family for each in examples], INNER_FOLDS, seed=seed)
    trials = []
    for penalty in PENALTIES:
        held_out = [np.ones(1)] * len(examples)
        for train, test in splits(folds):
            model = _fit_joints([examples[index] for index in train], penalty, seed, uses=[True])
            for index in test:
                held_out[index] = examples[index].probabilities(model, uses_recurrence=True)
        trials.append((*_calibrate(examples, held_out), penalty, held_out))
    _, scale, penalty, held_out = min(trials, key=lambda trial: trial[0])
    held_out = [_scaled(each, scale) for each in held_out]
    model = _fit_joints(examples, penalty, seed, uses=[False, True], scale=scale)
    return Assembler(model.networks, pl.concat([model.rates, fit_rates(examples, held_out), _fit_support(examples)]))


def _calibrate(examples: Sequence[Example], held_out: Sequence[np.ndarray]) -> tuple[float, float]:
    """The least log loss that scaling the scores gives, and that scale. Here a wrong label costs what it should."""
    labelled = [
        (weight, own, each.is_right)
        for weight, own, each in zip(family_weights(examples), held_out, examples, strict=True)
        if each.is_right.any()
    ]

    def loss(scale: float) -> float:
        return -sum(weight * np.log(_scaled(own, scale) @ is_right + 1e-9) for weight, own, is_right in labelled)

    best = minimize_scalar(loss, bounds=SCALES, options={"xatol": 0.01})
    return best.fun, best.x


def _scaled(probabilities: np.ndarray, scale: float) -> np.ndarray:
    return probabilities**scale / (probabilities**scale).sum()


def fit_rates(examples: Sequence[Example], held_out: Sequence[np.ndarray]) -> pl.DataFrame:
    """How often each witness is right or errs in each way, by expectation-maximisation, which needs no labels.

    `held_out` has the candidates' probabilities from networks that did not see the example's family.
    """
    weights = family_weights(examples)
    is_labelled = np.array([each.is_trusted.any() for each in examples])
    is_lost = np.array([not each.is_right.any() for each in examples]) & is_labelled
    unlisted = (weights @ is_lost + 1) / (weights @ is_labelled + 2)
    heard: dict[str, list[np.ndarray]] = {witness: [] for witness in WITNESSES}
    for example, probabilities, weight in zip(examples, held_out, weights, strict=True):
        priors = example.hypotheses.priors(probabilities, unlisted)
        for witness, chances in example.hypotheses.testimony(priors):
            heard[witness].append(np.append(chances @ priors + 1e-12, weight))
    rows = [(*UNLISTED, unlisted)]
    for witness, own in heard.items():
        table = np.array(own).reshape(-1, len(OUTCOMES) + 1)
        rates = np.full(len(OUTCOMES), 1 / len(OUTCOMES))
        for _ in range(EM_STEPS):
            shares = table[:, :-1] * rates
            counts = table[:, -1] / shares.sum(axis=1) @ shares + 1  # so that no kind of error is ruled out
            rates = counts / counts.sum()
        rows += [(witness, *each) for each in zip(OUTCOMES, rates.tolist(), strict=True)]
    return pl.DataFrame(rows, RATES_SCHEMA, orient="row")


def family_weights(examples: Sequence[Example]) -> np.ndarray:
    """A family counts as the square root of its crystals."""
    _, members, sizes = np.unique([each.family for each in examples], return_inverse=True, return_counts=True)
    return 1 / np.sqrt(sizes[members])


def _instructive(examples: Sequence[Example]) -> list[Example]:
    return [each for each in examples if each.is_wanted.any() and not each.is_wanted.all()]


def _fit_joints(
    examples: Sequence[Example], penalty: float, seed: int, *, uses: list[bool], scale: float = 1
) -> Assembler:
    """The networks with or without recurrence, and the rate at which different proteins are together."""
    usable = _instructive(examples)
    names = {True: list(usable[0].features), False: [name for name in usable[0].features if name not in RECURRENCE]}
    mixed = [each for each in usable if 0 < each.hypotheses.found.is_complete.mean() < 1]
    is_together = [(each.is_wanted & each.hypotheses.found.is_complete).any() for each in mixed]
    weights = family_weights(mixed)
    rates = pl.DataFrame([(*TOGETHER, (weights @ is_together + 1) / (weights.sum() + 2))], RATES_SCHEMA, orient="row")
    networks = {each: _fit(usable, names[each], penalty, seed) for each in uses}
    tables = [replace(network, output=network.output * scale).table(each) for each, network in networks.items()]
    return Assembler(pl.concat(tables), rates)


def _fit_support(examples: Sequence[Example]) -> pl.DataFrame:
    """What recurrence adds to the log-odds of an interface that is in a trusted assembly, or in none."""
    labelled = [each for each in examples if each.is_trusted.any()]
    parts = []
    for each, weight in zip(labelled, family_weights(labelled), strict=True):
        crystal = each.crystal
        labels = np.zeros(len(crystal.log_odds))
        for record, is_trusted in sorted(zip(crystal.records, each.is_trusted, strict=True), key=lambda pair: pair[1]):
            labels[record.edges[:, 2]] = 1 if is_trusted else np.nan
        is_used = ~np.isnan(labels) & (crystal.graph.measures[: len(labels), 0] >= MIN_BIOLOGICAL_AREA)
        ones = np.ones(len(labels))
        parts.append(
            np.column_stack([labels, ones * weight, crystal.log_odds, np.log1p(crystal.recurrence), ones])[is_used]
        )
    table = np.concatenate(parts)
    rows = pl.DataFrame({"label": table[:, 0], "weight": table[:, 1]})
    bounds = [(0, None), (None, 0), (0, None), (None, 0), (None, None)]  # the last takes up the prior, and is dropped
    weights = logistic(table[:, 3:], rows, table[:, 2], bounds, penalty=1)[:-1]
    return pl.DataFrame({"source": "support", "term": RECURRENCE, "value": weights}, RATES_SCHEMA)


def _fit(examples: Sequence[Example], names: list[str], penalty: float, seed: int) -> Network:
    """The likelihood is that of any right candidate. Networks from several starts are averaged, as one wider one."""
    values = np.concatenate([np.column_stack([each.features[name] for name in names]) for each in examples])
    spread = np.maximum(values.std(axis=0), 0.5)
    values = (values / spread).astype(np.float32)
    paths = sparse.block_diag([each.paths for each in examples], format="csr")
    sizes = [len(each.is_wanted) for each in examples]
    starts = np.cumsum([0, *sizes[:-1]])
    is_right = np.concatenate([each.is_wanted for each in examples])
    weights = family_weights(examples) * np.where([each.is_sure for each in examples], 1, UNSURE_WEIGHT)
    shape = len(names) + 1, UNITS + 1  # the last row is the output

    def softmax(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        top = np.maximum.reduceat(scores, starts)
        shares = np.exp(scores - np.repeat(top, sizes))
        sums = np.add.reduceat(shares, starts)
        return shares / np.repeat(sums, sizes), top + np.log(sums)

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        table = flat.reshape(shape)
        output = np.append(1, table[-1, 1:]).astype(np.float32)
        linear = values @ table[:-1].astype(np.float32)
        units = np.tanh(linear)
        slopes = 1 - units**2
        units[:, 0], slopes[:, 0] = linear[:, 0], 1
        scores = paths @ (units @ output)
        (expected, total), (wanted, right) = softmax(scores), softmax(np.where(is_right, scores, -np.inf))
        chances = np.exp(right - total)
        pulls = np.repeat(weights * chances / (chances + LABEL_NOISE), sizes)
        errors = (pulls * (expected - wanted) @ paths).astype(np.float32)
        gradient = np.vstack([values.T @ (slopes * errors[:, None]) * output, errors @ units])
        gradient[-1, 0] = 0
        return penalty * flat @ flat - weights @ np.log(chances + LABEL_NOISE), (gradient + 2 * penalty * table).ravel()

    random = np.random.default_rng(seed)
    starting = random.normal(0, 0.1, (RESTARTS, shape[0] * shape[1]))
    fitted = np.array(
        [minimize(loss, each, jac=True, method="L-BFGS-B", options={"maxiter": STEPS}).x for each in starting]
    )
    tables = fitted.reshape(RESTARTS, *shape)
    joined = np.hstack([tables[:, :, :1].mean(axis=0), *tables[:, :, 1:]])
    return Network(names, joined[:-1] / spread[:, None], np.append(1, joined[-1, 1:] / RESTARTS))
