"""PCA distance and autoencoder error, as published for New York City's property roll."""

import warnings
from collections.abc import Sequence

import numpy as np

from scoring.columns import Column, Fitted, Floats, Report, Rows
from scoring.threads import blocks, in_threads

# A component with less of the variance is rounding noise, which z-scaling would blow up.
NOISE_SHARE = 1e-10
BOTTLENECK = 3 / 8  # the published network is 8-3-8
TRAINING_LEADS = 10_000  # ample for a network of about sixty weights
TRAINING_STEPS = 60


def fit(numbers: Sequence[Column], components: int, rng: np.random.Generator, report: Report) -> Fitted:
    size = len(numbers[0].codes)

    def products(rows: slice) -> Floats:
        block = _z_scores(numbers, rows)
        return block @ block.T

    covariance = np.sum(in_threads(products, blocks(size), report), axis=0) / size
    # Blanks are filled with the mean before the z-scaling, so a measure with blanks is scaled up once more.
    deviations = np.sqrt(covariance.diagonal().clip(NOISE_SHARE))[:, None]
    variances, axes = (part[..., ::-1] for part in np.linalg.eigh(covariance / deviations / deviations.T))
    shares = variances.clip(0) / variances.clip(0).sum()
    kept = min(components, int((shares > NOISE_SHARE).sum()))
    # An axis may come out pointing either way; the network's training should not depend on which.
    axes = axes[:, :kept] * np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(len(axes))][:kept])
    projection = (axes / deviations / np.sqrt(variances[:kept])).T.copy()
    sample = projection @ _z_scores(numbers, rng.choice(size, min(size, TRAINING_LEADS), replace=False))
    return {"variance": shares, "projection": projection} | _train_autoencoder(sample.T, rng)


def score(fitted: Fitted, numbers: Sequence[Column], power: float, report: Report) -> Floats:
    """Two rows: the distance from the origin, and that of the network's error."""

    def work(rows: slice) -> Floats:
        components = fitted["projection"] @ _z_scores(numbers, rows)
        hidden = np.tanh(fitted["encoder"].T @ components + fitted["encoder_bias"][:, None])
        rebuilt = fitted["decoder"].T @ hidden + fitted["decoder_bias"][:, None]
        return np.array([np.linalg.norm(part, ord=power, axis=0) for part in (components, components - rebuilt)])

    return np.concatenate(in_threads(work, blocks(len(numbers[0].codes)), report), axis=1)


def _z_scores(numbers: Sequence[Column], rows: Rows) -> Floats:
    return np.stack([column.z_scores(rows) for column in numbers])


def _train_autoencoder(components: Floats, rng: np.random.Generator) -> Fitted:
    # Imported here because it takes a second, and scoring with a saved network does without it.
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPRegressor

    width = components.shape[1]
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
        network.fit(components, components if width > 1 else components.ravel())
    (encoder, decoder), (encoder_bias, decoder_bias) = network.coefs_, network.intercepts_
    return {"encoder": encoder, "encoder_bias": encoder_bias, "decoder": decoder, "decoder_bias": decoder_bias}
