import math
import statistics

import numpy as np
import pytest

from scoring import ScoringError
from scoring.ratio_study import ratio_study


def sales(tilt, scatter, rows=500):
    random = np.random.default_rng(0)
    price = random.lognormal(12, 0.7, rows)
    return 0.9 * price * (price / np.median(price)) ** tilt * random.lognormal(0, scatter, rows), price


def test_the_statistics_match_their_definitions():
    assessed, price = sales(-0.15, 0.25)
    ratios = [value / paid for value, paid in zip(assessed, price, strict=True)]
    median = statistics.median(ratios)
    sizes = [math.log2((value / median + paid) / 2) for value, paid in zip(assessed, price, strict=True)]
    study = ratio_study(assessed, price, trim=None)
    assert study.cod.value == pytest.approx(100 * statistics.mean(abs(ratio - median) for ratio in ratios) / median)
    assert study.prd.value == pytest.approx(statistics.mean(ratios) / (sum(assessed) / sum(price)))
    assert study.prb.value == pytest.approx(statistics.linear_regression(sizes, ratios).slope / median)
    assert not (study.cod.accepted or study.prd.accepted or study.prb.accepted)
    assert study.prd.meaning == study.prb.meaning
    assert study.prd.meaning.startswith("Cheaper properties")
    assert [tenth.sales for tenth in study.tenths] == [50] * 10
    assert study.tenths[0].median_ratio == pytest.approx(np.median((assessed / price)[np.argsort(price)[:50]]))


def test_a_fair_roll_is_accepted_despite_blanks_and_token_sales():
    assessed, price = sales(0, 0.1)
    price[:5], price[5:8], assessed[8] = 1, [0, np.nan, -4], np.nan
    study = ratio_study(assessed, price)
    assert study.cod.accepted and study.prd.accepted and study.prb.accepted
    assert (study.missing, study.sales + study.trimmed) == (4, 496)
    assert 5 <= study.trimmed <= 15


def test_too_few_sales_are_refused():
    with pytest.raises(ScoringError, match="needs 30 rows with a price and an assessment; 12 do"):
        ratio_study(*sales(0, 0.1, rows=12))
