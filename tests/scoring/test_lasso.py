"""The Lasso solver against scikit-learn's."""

import numpy as np
import pytest
from sklearn.linear_model import ElasticNet

from scoring.lasso import solve


@pytest.mark.parametrize(("rows", "columns", "l1"), [(200, 30, 0.5), (20, 80, 0.05), (300, 120, 0.02), (2, 5, 0.1)])
def test_it_finds_the_same_minimum(rows, columns, l1):
    rng = np.random.default_rng(rows)
    design = rng.normal(size=(rows, 4)) @ rng.normal(size=(4, columns)) + 0.3 * rng.normal(size=(rows, columns))
    design[:, 1], design[:, 2] = design[:, 0], 7  # a copy and a constant
    target, weights, l2 = design[:, 3] - design[:, 0] + rng.normal(size=rows), rng.uniform(0.01, 1, rows), 0.15
    oracle = ElasticNet(alpha=(l1 + l2) / weights.sum(), l1_ratio=l1 / (l1 + l2), tol=1e-13, max_iter=10**6)
    oracle.fit(design, target, sample_weight=weights)
    intercept, coefficients = solve(design.T, target, weights, np.full(columns, l1), np.full(columns, l2))
    assert np.allclose(coefficients, oracle.coef_, atol=1e-5)
    assert np.isclose(intercept, oracle.intercept_, atol=1e-5)
    assert np.array_equal(coefficients == 0, oracle.coef_ == 0)


def test_each_column_pays_its_own_penalty():
    column = np.arange(10.0)
    _, coefficients = solve(np.array([column, column]), column, np.ones(10), np.array([5.0, 1.0]), np.full(2, 0.01))
    assert coefficients[0] == 0
    assert coefficients[1] == pytest.approx((82.5 - 1) / 82.51)
