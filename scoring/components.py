"""PCA distance and autoencoder error, as published for New York City's property roll."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPRegressor

from scoring.columns import Column, Floats
from scoring.options import RankerOptions
from scoring.threads import blocks, in_threads

# A component with less of the variance is rounding noise, which z-scaling would blow up.
NOISE_SHARE = 1e-10
BOTTLENECK = 3 / 8  # the published network is 8-3-8
TRAINING_LEADS = 10_000  # ample for a network of about sixty weights
TRAINING_STEPS = 60


@dataclass(frozen=True)
class ComponentScores:
    distance: Floats
    error: Floats
    variance: tuple[float, ...]  # every component's share, largest first


def component_scores(
    numbers: Sequence[Column], size: int, options: RankerOptions, seed: int, report: Callable[[float], None]
) -> ComponentScores:
    numbers = [column for column in numbers if len(column.levels) > 2]
    if not numbers:
        return ComponentScores(np.zeros(size), np.zeros(size), ())

    def scaled(rows: slice) -> Floats:
        return np.stack([column.z_scores(rows) for column in numbers])

    def products(rows: slice) -> Floats:
        block = scaled(rows)
        return block @ block.T

    covariance = np.sum(in_threads(products, blocks(size), lambda done: report(0.4 * done)), axis=0) / size
    variances, axes = (part[..., ::-1] for part in np.linalg.eigh(covariance))
    shares = variances.clip(0) / variances.sum()
    kept = min(options.components, int((shares > NOISE_SHARE).sum()))
    axes = axes[:, :kept] * np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(len(axes))][:kept])
    projection = (axes / np.sqrt(variances[:kept])).T
    parts = in_threads(lambda rows: projection @ scaled(rows), blocks(size), lambda done: report(0.4 + 0.4 * done))
    components = np.concatenate(parts, axis=1)
    network = _train_autoencoder(components.T, seed)
    errors = in_threads(lambda part: _minkowski(part - network.predict(part.T).T, options.power), parts)
    distances = in_threads(lambda part: _minkowski(part, options.power), parts)
    return ComponentScores(np.concatenate(distances), np.concatenate(errors), tuple(shares.tolist()))


def _minkowski(components: Floats, power: float) -> Floats:
    return np.asarray(np.linalg.norm(components, ord=power, axis=0))


def _train_autoencoder(components: Floats, seed: int) -> MLPRegressor:
    size, width = components.shape
    rng = np.random.default_rng(seed)
    sample = components[rng.choice(size, min(size, TRAINING_LEADS), replace=False)]
    network = MLPRegressor(
        hidden_layer_sizes=(max(1, round(width * BOTTLENECK)),),
        activation="tanh",
        solver="lbfgs",
        max_iter=TRAINING_STEPS,
        random_state=int(rng.integers(2**32)),
    )
    with warnings.catch_warnings():
        # Training stops early on purpose: a network that went on would learn to rebuild the odd leads too.
        warnings.simplefilter("ignore", ConvergenceWarning)
        return network.fit(sample, sample if width > 1 else sample.ravel())
