"""The label-free scores, against plain pandas and scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.metrics import pairwise_distances
from sklearn.neural_network import MLPRegressor
from sklearn.preprocessing import scale

from scoring import DETECTORS, Ranker, RankerOptions, ScoringError


def amounts(size=600, width=6, seed=0):
    rng = np.random.default_rng(seed)
    values = np.exp(rng.normal(size=(size, 3)) @ rng.normal(0, 0.4, (3, width)) + rng.normal(0, 0.3, (size, width)))
    return pd.DataFrame(values, columns=[f"Amount {letter}" for letter in "ABCDEFGHIJKL"[:width]])


def scaled_components(table, count):
    return scale(PCA(count, svd_solver="full").fit_transform(scale(table.fillna(table.mean()))))


@pytest.mark.parametrize(("size", "components", "power"), [(600, 8, 2), (600, 3, 1), (5000, 4, 3)])
def test_pca_distance_is_as_published(size, components, power):
    table = amounts(size, 10)
    table.iloc[::17, 2] = np.nan
    ranker = Ranker(table, options=RankerOptions(components, power))
    expected = (np.abs(scaled_components(table, components)) ** power).sum(axis=1) ** (1 / power)
    assert np.allclose(ranker.detectors["pca_distance"], expected, rtol=1e-5)


def test_autoencoder_error_is_that_of_a_trained_8_3_8_network():
    table = amounts(width=10)
    ranker = Ranker(table)
    fitted = ranker.leads.fitted
    assert (fitted["encoder"].shape, fitted["decoder"].shape) == ((8, 3), (3, 8))
    components = scale(table) @ fitted["projection"].T
    assert np.allclose(np.abs(components), np.abs(scaled_components(table, 8)))
    network = MLPRegressor(hidden_layer_sizes=(3,), activation="tanh").partial_fit(components, components)
    network.coefs_ = [fitted["encoder"], fitted["decoder"]]
    network.intercepts_ = [fitted["encoder_bias"], fitted["decoder_bias"]]
    errors = np.linalg.norm(components - network.predict(components), axis=1)
    assert np.allclose(ranker.detectors["autoencoder_error"], errors, rtol=1e-5)
    # Three units can at best rebuild about three of eight unrelated components.
    assert np.mean(errors**2) < 5.5


def test_the_published_blend_is_the_mean_of_two_quantile_ranks():
    ranker = Ranker(amounts(), options=RankerOptions(weights={"pca_autoencoder": 1}))
    scores = ranker.detectors
    expected = ((scores[["pca_distance", "autoencoder_error"]].rank() - 0.5) / len(scores)).mean(axis=1)
    assert np.allclose(scores["pca_autoencoder"], expected)
    assert expected.iloc[ranker.rank(pd.Series([], dtype=float)).order].round(9).is_monotonic_decreasing


def test_the_blend_weighs_the_detectors_as_asked():
    scores = Ranker(amounts(), options=RankerOptions(weights={"tails": 3, "pca_distance": 1})).detectors
    rarities = -np.log(1 - (scores.rank() - 0.5) / len(scores)) / np.log(2 * len(scores))
    expected = np.sqrt(0.75 * rarities["tails"] ** 2 + 0.25 * rarities["pca_distance"] ** 2)
    assert np.allclose(scores["unusualness"], expected, atol=1e-6)


@pytest.mark.parametrize(("size", "tolerance"), [(600, 1e-5), (6000, 0.03)])
def test_tails_add_up_how_far_out_each_value_is(size, tolerance):
    table = amounts(size).assign(Count=lambda t: t["Amount A"].round())
    table.iloc[::9, 1] = np.nan
    percentiles = (table.rank() - 0.5) / table.count()
    expected = -np.log(2 * np.minimum(percentiles, 1 - percentiles)).sum(axis=1)
    assert np.allclose(Ranker(table).detectors["tails"], expected, atol=tolerance)


def test_with_few_leads_the_near_scores_are_the_distance_to_the_nearest_other():
    table = amounts(16)
    low, middle, high = (table.quantile(share, interpolation="lower") for share in (0.1, 0.5, 0.95))
    ranked = np.sort(table.to_numpy(), axis=0)
    assert (low == ranked[1]).all() and (high == ranked[14]).all()
    sizes = np.arcsinh((table - middle) / ((high - low) / 2.563))
    scores = Ranker(table).detectors
    for name, points in (("near_16", sizes), ("near_128", scale(table))):
        assert np.allclose(scores[name], np.sort(pairwise_distances(points))[:, 1], atol=1e-3)


def test_isolation_and_mismatch_find_a_lead_with_no_extreme_value():
    table = amounts(1500)
    table["Tax"] = table["Amount A"] * np.random.default_rng(1).normal(1, 0.02, len(table))
    table.loc[7] = table.median()
    table.loc[7, ["Amount A", "Tax"]] = table["Amount A"].quantile([0.85, 0.15]).to_numpy()
    table.loc[table["Amount A"].idxmax(), "Tax"] = np.nan
    ranks = Ranker(table).detectors.rank(ascending=False)
    assert ranks.loc[7, "mismatch"] == 1
    assert ranks.loc[7, "local_isolation"] <= 5
    assert ranks.loc[7, "tails"] > 500
    assert ranks.loc[table["Amount A"].idxmax(), "mismatch"] > 15  # a blank disagrees with nothing


def test_a_rare_category_is_unusual():
    table = pd.DataFrame({"Use": ["house"] * 150 + ["flat"] * 49 + ["lighthouse"]})
    assert Ranker(table).detectors["unusualness"].idxmax() == 199


def test_equal_leads_get_equal_scores():
    table = amounts(100)
    scores = Ranker(pd.concat([table, table], ignore_index=True)).detectors.to_numpy()
    assert np.allclose(scores[:100], scores[100:], atol=1e-3)


def test_a_measure_that_is_left_out_changes_nothing():
    table = amounts()
    without = Ranker(table.drop(columns="Amount C")).detectors
    assert Ranker(table, options=RankerOptions(left_out=("Amount C",))).detectors.equals(without)


def test_units_change_nothing():
    table = amounts()
    scores, rescaled = Ranker(table).detectors, Ranker(table * 1e6 + 5e9).detectors
    assert np.allclose(scores["unusualness"], rescaled["unusualness"], atol=0.005)
    assert list(scores) == [*DETECTORS, "unusualness"]


def test_progress_rises_and_may_cancel():
    heard = []
    Ranker(amounts(), progress=lambda done, phrase: heard.append(done))
    assert heard == sorted(heard) and heard[-1] == 1

    def cancel(done, phrase):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Ranker(amounts(), progress=cancel)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"components": 0}, "1 or more"),
        ({"power": 0.5}, "from 1 to 16"),
        ({"power": float("nan")}, "from 1 to 16"),
        ({"weights": {"luck": 1}}, "no score called 'luck'"),
        ({"weights": {"tails": -1}}, "0 or more"),
        ({"weights": {"tails": 0}}, "Every weight is 0"),
    ],
)
def test_bad_settings_are_named(settings, cause):
    with pytest.raises(ScoringError, match=cause):
        RankerOptions(**settings)
