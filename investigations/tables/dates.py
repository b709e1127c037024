"""Parses dates in any common order, with or without a time after them."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from investigations.tables.arrays import Integers, Mask, to_mask

# For each reading, which of a date's three parts is the year, the month and the day.
ORDERS = {"month_first": (2, 0, 1), "day_first": (2, 1, 0), "year_first": (0, 1, 2)}
MONTH_NAMES = [
    "january jan enero ene janvier janv januar januari janeiro gennaio gen",
    "february feb febrero février févr februar februari fevereiro fev febbraio",
    "march mar marzo mars märz mär mrz maart mrt março",
    "april apr abril abr avril avr aprile",
    "may mayo mai mei maio maggio mag",
    "june jun junio juin juni junho giugno giu",
    "july jul julio juillet juil juli julho luglio lug",
    "august aug agosto ago août augustus",
    "september sep sept septiembre septembre setiembre setembro set settembre",
    "october oct octubre octobre oktober okt outubro out ottobre ott",
    "november nov noviembre novembre novembro",
    "december dec diciembre dic décembre déc dezember dez dezembro dicembre",
]
MONTHS = {name: number for number, names in enumerate(MONTH_NAMES, 1) for name in names.split()}
WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +)?"
HALF_DAY, ZONE = r"[ap]\.? ?m\.?", r"(?:z|utc|gmt|bst|ces?t|[ecmp][sd]?t)? ?(?:[-+][0-9:]{2,5})?"
CLOCK = rf"[0-9]{{1,2}}(?:[:.][0-9]{{2}}[0-9:.]*\s?(?:{HALF_DAY})?| ?{HALF_DAY})"
# After the day; or as DB2 joins it on.
TIME = rf"(?:(?:t|,? +|:| at | - ){CLOCK} ?{ZONE}|-[0-9]{{2}}(?:\.[0-9]{{2}}){{2}}\.[0-9]{{6}})"
NAME, ORDINAL, GAP = "[a-zäçéû]{3,10}", "(?:st|nd|rd|th|er)?", "(?:[-/. ]|[,.] |  | del? )"
SHAPES = [
    rf"(?P<a>[0-9]{{1,4}}|{NAME}){ORDINAL}{GAP}(?P<b>[0-9]{{1,2}}|{NAME}){ORDINAL}{GAP}(?P<c>[0-9]{{1,4}})",
    r"(?P<a>[0-9]{1,2})(?P<b>[a-z]{3})(?P<c>[0-9]{4}|[0-9]{2})",
    r"(?P<a>(?:1[89]|2[01])[0-9]{2})(?P<b>0[1-9]|1[0-2])(?P<c>[0-3][0-9])(?:\.0)?",
    r"(?P<a>[0-3]?[0-9])(?P<b>[0-3][0-9])(?P<c>(?:19|20)[0-9]{2})(?:\.0)?",
    rf"(?P<a>{NAME}) +(?P<b>[0-9]{{1,2}}) [0-9:]{{8}} (?:[a-z]{{3,4}} )?(?P<c>[0-9]{{4}})",
]
# Numbers of five and six digits are dates only in a column that is known to hold them.
SIX_DIGITS = r"(?P<a>[0-9]{1,2})(?P<b>[0-9]{2})(?P<c>[0-9]{2})"
# Records speak of the past and of the next decades, so 49 is 2049 and 50 is 1950.
LAST_SHORT_YEAR = 2049
# The first and last days that databases and spreadsheets can hold.
STAND_INS = ["1753-01-01", "1899-12-30", "1899-12-31", "1900-01-01", "9999-12-31"]
NEARBY_DAYS = 2 * 365
EXCEL_EPOCH = -25_569
# Excel's day numbers from 1927 to 2064; a smaller or larger number in a date column is something else.
SERIALS = (10_000, 60_000)


class DateParts:
    """Trimmed text split into three numbers each, so that every order can be tried cheaply."""

    def __init__(self, cells: pa.Array, last_short_year: int, six_digits: bool) -> None:
        self._last_short_year = last_short_year
        self._numbers = np.zeros((3, len(cells)), np.int64)
        self._digits = np.zeros((3, len(cells)), np.int8)  # 0 for a month's name
        # A column of moments has few days, and taking a cell apart costs far more than finding its time.
        days = pc.replace_substring_regex(pc.utf8_lower(cells), f"{TIME}$", "", max_replacements=1)
        encoded = days.dictionary_encode()
        rest = np.arange(len(encoded.dictionary))
        for shape in [*SHAPES, SIX_DIGITS] if six_digits else SHAPES:
            parts = pc.extract_regex(encoded.dictionary.take(rest), f"^{WEEKDAY}{shape}$")
            found = to_mask(parts.is_valid())
            for place, part in enumerate(parts.filter(found).flatten()):
                self._numbers[place, rest[found]], self._digits[place, rest[found]] = _number_and_digits(part)
            rest = rest[~found]
        codes = np.asarray(encoded.indices)
        self._numbers, self._digits = self._numbers[:, codes], self._digits[:, codes]

    @property
    def short_years(self) -> NDArray[np.bool_]:
        return np.asarray((self._digits.max(axis=0) < 4) & (self._digits[2] > 0))

    def days(self, reading: str) -> NDArray[np.float64]:
        """Days since 1970, or NaN. A four-digit year in front or a month's name overrules the reading."""
        order = np.tile(np.array(ORDERS[reading])[:, None], self._numbers.shape[1])
        for where, forced in (
            (self._digits[0] == 0, "month_first"),
            ((self._digits[1] == 0) & (reading != "year_first"), "day_first"),
            (self._digits[0] == 4, "year_first"),
        ):
            order[:, where] = np.array(ORDERS[forced])[:, None]
        year, month, day = np.take_along_axis(self._numbers, order, axis=0)
        year_digits, _, day_digits = np.take_along_axis(self._digits, order, axis=0)
        year = np.where(year_digits == 2, self._last_short_year - (self._last_short_year - year) % 100, year)
        first = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
        date = first.astype("datetime64[D]") + (day - 1)
        valid = (year >= 1000) & (month >= 1) & (month <= 12) & (date.astype("datetime64[M]") == first)
        return np.where(valid & (day_digits > 0) & (day_digits < 3), date.astype(np.int64), np.nan)


def serial_days(numbers: NDArray[np.float64]) -> NDArray[np.float64]:
    """Excel's day numbers as days since 1970."""
    return np.where((numbers >= SERIALS[0]) & (numbers <= SERIALS[1]), np.floor(numbers) + EXCEL_EPOCH, np.nan)


def stand_ins(days: NDArray[np.float64]) -> Mask:
    """The days that stand for no date. Among others of its time, 1 January 1900 is a day like any other."""
    marks = np.array(STAND_INS, "datetime64[D]").astype(np.int64)
    found = np.isin(days, marks)
    others = days[~found]
    return np.isin(days, [day for day in np.unique(days[found]) if not (abs(others - day) < NEARBY_DAYS).any()])


def date_in_words(days: float) -> str:
    date = np.datetime64(int(days), "D").item()
    return f"{date.day} {date:%B %Y}"


def _number_and_digits(part: pa.Array) -> tuple[Integers, Integers]:
    numeric = pc.ascii_is_decimal(part)
    months = pa.array(list(MONTHS.values())).take(pc.index_in(part, pa.array(list(MONTHS)))).fill_null(0)
    numbers = pc.if_else(numeric, pc.if_else(numeric, part, "0").cast(pa.int64()), months)
    return np.asarray(numbers), np.asarray(pc.if_else(numeric, pc.binary_length(part), 0))
