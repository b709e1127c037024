"""What the invented county's houses are like, what they sell for, and what the appraiser says they are worth."""

import numpy as np
import pyarrow as pa

from investigations.pipeline.example.world import Places
from scoring.measures.categories import Positions

CONDITIONS = pa.array(["Poor", "Fair", "Average", "Good", "Excellent"])
CONDITION_EFFECT = np.array([-0.3, -0.12, 0, 0.08, 0.2])
SHARE_SOLD = 0.25
# Below 1, so that cheap homes are assessed too high and dear ones too low, for a ratio study to find.
ASSESSMENT_SLOPE = 0.88
TYPICAL_PRICE = 320_000


def describe_houses(rng: np.random.Generator, places: Places, where: Positions) -> dict[str, pa.Array]:
    """Prices follow size, age, condition, and nearness to the town centre and to a lake."""
    size, flat = len(where), places.unit[where] > 0
    along = (places.number[where] - 2500) / 100_000
    east, north = places.street_east[places.street[where]] + along, places.street_north[places.street[where]] + along
    area = np.rint(rng.lognormal(np.where(flat, 6.85, 7.5), 0.3))
    lot = np.rint(rng.lognormal(8.9, 0.45, size))
    built = np.clip(2023 - rng.gamma(2.2, 15, size), 1895, 2023).astype(np.int64)
    condition = rng.choice(len(CONDITIONS), size, p=[0.04, 0.14, 0.45, 0.28, 0.09])
    log_worth = (
        0.75 * np.log(area / 1700)
        + np.where(flat, -0.1, 0.12 * np.log(lot / 7000))
        + 0.25 * np.exp((built - 2023) / 12)
        + 0.15 * (built < 1940)
        + CONDITION_EFFECT[condition]
        + 0.6 * np.exp(-np.hypot(east - 0.45, north - 0.55) / 0.18)
        + 0.45 * np.exp(-np.hypot(east - 0.85, north - 0.2) / 0.08)
        - 0.15
    )
    assessed = 0.95 * TYPICAL_PRICE * np.exp(ASSESSMENT_SLOPE * log_worth + rng.normal(0, 0.08, size))
    price = TYPICAL_PRICE * np.exp(log_worth + rng.normal(0, 0.07, size))
    unsold = rng.random(size) >= SHARE_SOLD
    return {
        "property_class": pa.array(["House", "Condo"]).take(flat.astype(np.int8)),
        "living_area": pa.array(area.astype(np.int64)),
        "lot_area": pa.array(lot.astype(np.int64), mask=flat),
        "bedrooms": pa.array(np.clip(np.rint(area / 600 + rng.normal(0, 0.5, size)), 1, 7).astype(np.int64)),
        "year_built": pa.array(built),
        "condition": CONDITIONS.take(condition),
        "longitude": pa.array(np.round(-99.9 + 0.35 * east, 5)),
        "latitude": pa.array(np.round(32.3 + 0.3 * north, 5)),
        "assessed_value": pa.array(np.round(assessed, -2).astype(np.int64)),
        "sale_price": pa.array(np.round(price, -3).astype(np.int64), mask=unsold),
        "sale_date": pa.array(np.datetime64("2022-01-01") + rng.integers(1095, size=size), mask=unsold),
    }
