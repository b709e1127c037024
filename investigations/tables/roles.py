"""Says what a column is for. An id, a code, a row number or a year must never be taken for an amount."""

import numpy as np
import pyarrow.compute as pc

from investigations.tables.arrays import to_mask
from investigations.tables.distinct import Distinct, Floats

# A category repeats its values, and has few enough of them to be listed.
MAX_CATEGORIES = 200
# An id is all but unique: real files repeat a few.
UNIQUE_SHARE = 0.95
MOSTLY = 0.8
# Whole numbers are ids when amounts as crowded would have repeated this many times by chance, and none does.
EXPECTED_REPEATS = 20
# Fewer numbers than this can count up, look like years or be of one length by chance.
COUNTING_ROWS, TELLING_VALUES = 10, 5
YEARS, RECENT_YEARS = (1600, 2100), (1900, 2050)
# Zeros in front, more digits than a float keeps, or what Excel makes of those.
LABEL = r"^(?:0[0-9]+(?:\.0)?|[0-9]{16,}|[0-9](?:[.,][0-9]{1,5})?E\+(?:1[1-9]|[2-9][0-9]))$"
LONG_DIGITS = 8


def are_labels(hint: str, distinct: Distinct) -> bool:
    """Whether digits name something, so that they must stay text."""
    if hint in ("amount", "coordinate"):
        return False
    if distinct.matching(LABEL).any():
        return True
    if hint or not pc.all(pc.ascii_is_decimal(distinct.values)).as_py():
        return False
    count, numbers = len(distinct.values), np.asarray(distinct.values.cast("int64"))
    if len(str(numbers.min())) == len(str(numbers.max())) >= LONG_DIGITS and count >= TELLING_VALUES:
        return bool(np.mean(numbers % 100 == 0) < 1 - MOSTLY)
    crowded = count**2 / (2 * (np.ptp(numbers) + 1)) > EXPECTED_REPEATS
    return bool(crowded and count == distinct.filled and not _counts_up(numbers) and not _are_years(numbers))


def number_role(hint: str, distinct: Distinct, parsed: Floats) -> str:
    numbers = parsed[~np.isnan(parsed)]
    if hint == "coordinate":
        return hint
    if hint == "amount" or not len(numbers) or (numbers != np.floor(numbers)).any():
        return "amount"
    if hint in ("code", "date", "calendar"):
        return "amount" if distinct.matching("[$€£%,]").any() else "code"
    counting = (hint == "row_number" and not _are_years(numbers)) or (
        len(numbers) >= COUNTING_ROWS and _counts_up(numbers)
    )
    if counting and len(numbers) == len(distinct.codes):
        return "row_number"
    known = numbers[(numbers != 0) & (numbers != 9999)]
    if hint == "year":
        plausible = ((known >= YEARS[0]) & (known <= YEARS[1])) | (known < 100)
        return "year" if plausible.sum() >= MOSTLY * len(known) else "amount"
    return "year" if len(known) >= TELLING_VALUES and _are_years(known) else "amount"


def text_role(hint: str, distinct: Distinct) -> str:
    count, filled = len(distinct.values), distinct.filled
    if not count:
        return "empty"
    sample = distinct.sample().values

    def mostly(pattern: str) -> bool:
        return bool(to_mask(pc.match_substring_regex(sample, pattern)).mean() >= MOSTLY)

    if hint == "zip" and mostly("^.{0,12}$"):
        return "zip"
    if hint in ("id", "row_number") and mostly(r"[0-9]|^\S+$" if hint == "id" else r"^\S*[0-9]\S*$"):
        return "id"
    unique = count >= UNIQUE_SHARE * filled
    if mostly(r"^[0-9][0-9.E+-]*$") or (unique and count > 1 and mostly(r"^[A-Za-z_#/.-]*[0-9][\w#/.-]*$")):
        return "id" if unique and hint != "code" else "code"
    return "category" if count <= MAX_CATEGORIES and 2 * count <= filled else "text"


def _counts_up(numbers: Floats) -> bool:
    """Rows that were filtered out of a numbered file leave gaps, but the order stays."""
    steps = np.diff(numbers)
    return bool(numbers[0] in (0, 1) and (steps > 0).all() and (steps == 1).mean() > 0.5)


def _are_years(numbers: Floats) -> bool:
    return bool(RECENT_YEARS[0] <= numbers.min() and numbers.max() <= RECENT_YEARS[1])
