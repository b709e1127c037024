"""How figures appear in pages."""

import pytest

from investigations.templatetags.display import likelihood


@pytest.mark.parametrize(
    ("probability", "decimals", "words"),
    [
        (0.996, 0, "over 99%"),
        (0.99, 0, "99%"),
        (0.004, 0, "under 1%"),
        (0.996, 1, "99.6%"),
        (0.9999, 1, "over 99.9%"),
        (0.0001, 1, "under 0.1%"),
    ],
)
def test_a_chance_is_never_rounded_to_a_certainty(probability, decimals, words):
    assert likelihood(probability, decimals) == words
