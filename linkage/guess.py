"""Guesses which columns are names, addresses, dates and identifiers, and which of two tables' columns go together."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkage.lexicon import given_names, word_list
from linkage.spec import MOST_FIELDS, Field, Kind

SAMPLE_ROWS = 500
SKETCH_VALUES = 20_000  # Larger columns are thinned, by the values' own hashes so that shared values stay shared.
PERMUTATIONS = 128
OVERLAP = 0.3  # The share of one column's values that the other must hold for the two to be the same identifier.

_NAME = re.compile(
    r"\b(name|owners?|operator|applicant|client|vendor|company|employer|business|donor|contributor|payee|recipient"
    r"|grantee|grantor|buyer|seller|landlord|taxpayer|customer|holder|licensee|organi[sz]ation|lobbyist|supplier)\b"
)
_NAME_PART = re.compile(r"\b(first|given|middle|last|family|sur|fore|f|l|m) ?(name|initial)\b|\b(first|last|middle)$")
_NOT_NAME = re.compile(r"\b(id|no|number|type|code|count|street|city|county|state|file|department|status|date)\b")
_ADDRESS = re.compile(r"\b(address|addr|staddr|street|situs|location|house (no|num|number))\b")
_ADDRESS_PART = re.compile(r"\b(unit|apt|apartment|suite|city|town|suburb|state|zip|zipcode|postcode|postal)\b")
_BIRTH = re.compile(r"\b(dob|birth|born|birthdate|birthday)\b")
_IDENTIFIER = re.compile(r"\b(phone|telephone|tel|mobile|email|e mail|ssn|ein|tin|npi|vin|bbl|apn|pin|duns)\b")
_MAILING = re.compile(r"\b(mail|mailing|billing|owner|contact|home|postal address)\b")
_STREET_VALUE = re.compile(r"^(\d+[\w-]* +\w*[^\W\d]|P\.? ?O\.? BOX)")
_DATE_VALUE = re.compile(r"^(\d{4}-\d\d-\d\d|\d\d?[/.-]\d\d?[/.-]\d{2,4})\b")


@dataclass(frozen=True)
class _Group:
    """Columns of one table that make one field."""

    kind: Kind
    columns: tuple[str, ...]


def guess_kinds(table: pa.Table) -> dict[str, Kind]:
    """The kind of each column that looks like something to match on."""
    rows = np.unique(np.linspace(0, len(table) - 1, min(len(table), SAMPLE_ROWS)).astype(np.int64))
    sample = table.take(rows)
    kinds = {}
    for name in table.column_names:
        values = [str(value).upper().strip() for value in sample[name].to_pylist() if value]
        if values and (kind := _kind(_header(name), values)):
            kinds[name] = kind
    return kinds


def guess_fields(left: pa.Table, right: pa.Table | None = None) -> tuple[Field, ...]:
    """The fields to link two tables on, or to find repeats in one."""
    ours = _groups(left)
    theirs = ours if right is None else _groups(right)
    fields = []
    names = [[each for each in groups if each.kind == "name"] for groups in (ours, theirs)]
    if all(names):
        one, other = names[0][0], names[1][0]
        if right is not None and len(names[0]) * len(names[1]) > 1:
            options = [(one, other) for one in names[0] for other in names[1]]
            one, other = max(options, key=lambda pair: _shared_names(left, pair[0], right, pair[1]))
        fields.append(Field("name", one.columns, other.columns))
    for kind, wanted in (("address", _ADDRESS), ("date", _BIRTH)):
        sides = [
            sorted(
                (each for each in groups if each.kind == kind and (kind == "address" or wanted.search(_title(each)))),
                key=lambda each: not _MAILING.search(_title(each)),
            )
            for groups in (ours, theirs)
        ]
        fields += [Field(one.kind, one.columns, other.columns) for one, other in zip(*sides, strict=False)]
    identifiers = [[each.columns[0] for each in groups if each.kind == "identifier"] for groups in (ours, theirs)]
    if right is None:
        pairs = [(name, name) for name in identifiers[0] if _IDENTIFIER.search(_header(name))]
    else:
        pairs = _same_identifiers(left.select(identifiers[0]), right.select(identifiers[1]))
    fields += [Field("identifier", (one,), (other,)) for one, other in pairs]
    return tuple(fields[:MOST_FIELDS])


def _header(name: str) -> str:
    return " ".join(re.findall(r"[a-z]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))


def _title(group: _Group) -> str:
    return _header(group.columns[0])


def _kind(header: str, values: list[str]) -> Kind | None:
    def share(holds: Callable[[str], object]) -> float:
        return sum(bool(holds(value)) for value in values) / len(values)

    wordy = share(lambda value: re.search(r"[^\W\d]{2}", value)) > 0.5
    if (_BIRTH.search(header) and not wordy) or share(_DATE_VALUE.match) > 0.8:
        return "date"
    if _IDENTIFIER.search(header) or share(lambda value: "@" in value) > 0.8:
        return "identifier"
    if _ADDRESS.search(header) or _ADDRESS_PART.search(header) or share(_STREET_VALUE.match) > 0.7:
        return "address"
    if _NAME_PART.search(header) or (_NAME.search(header) and not _NOT_NAME.search(header)):
        return "name" if wordy or "middle" in header else None
    varied = len(set(values)) > len(values) / 2
    telling = given_names() | word_list("company_forms").keys()
    if varied and share(lambda value: len(words := re.findall(r"\w+", value)) < 7 and telling & set(words)) > 0.4:
        return "name"
    if varied and share(lambda value: re.fullmatch(r"(?=.*\d)[\w-]{6,}", value)) > 0.9:
        return "identifier"
    return "text" if wordy and varied else None


def _groups(table: pa.Table) -> list[_Group]:
    """Put a name's or an address's parts together: each joins the field of its kind that was opened last."""
    groups: list[_Group] = []
    for name, kind in guess_kinds(table).items():
        header = _header(name)
        last = next((index for index in reversed(range(len(groups))) if groups[index].kind == kind), None)
        if last is not None and _continues(groups[last], header):
            groups[last] = _Group(kind, (*groups[last].columns, name))
        elif kind != "address" or _ADDRESS.search(header) or not _ADDRESS_PART.search(header):
            groups.append(_Group(kind, (name,)))
    return groups


def _continues(group: _Group, header: str) -> bool:
    previous = _header(group.columns[-1])
    if group.kind == "name":
        part = _NAME_PART.search(header)
        seen = [match[0] for column in group.columns if (match := _NAME_PART.search(_header(column)))]
        return bool(part and seen and part[0] not in seen)
    next_line = re.search(r"\b[23]$", header) or re.search(r"\b(no|num|number|1)$", previous)
    return group.kind == "address" and bool(_ADDRESS_PART.search(header) or next_line)


def _shared_names(left: pa.Table, one: _Group, right: pa.Table, other: _Group) -> int:
    """How many names the two hold in common, ignoring word order, initials and company forms."""
    forms = word_list("company_forms")

    def names(table: pa.Table, group: _Group) -> set[frozenset[str]]:
        rows = table.slice(0, 10 * SKETCH_VALUES).group_by(list(group.columns)).aggregate([]).slice(0, SKETCH_VALUES)
        texts = (" ".join(filter(None, row.values())).upper() for row in rows.to_pylist())
        return {frozenset(word for word in re.findall(r"\w\w+", text) if word not in forms) for text in texts}

    return len(names(left, one) & names(right, other))


def _same_identifiers(left: pa.Table, right: pa.Table) -> list[tuple[str, str]]:
    """Pairs of columns that hold the same identifiers, going by their values or else by their names."""
    overlaps = _overlapping(left.select([name for name in left.column_names if not _counts_up(left[name])]), right)
    pairs = []
    for name in left.column_names:
        known = _IDENTIFIER.search(_header(name))
        named = [other for other in right.column_names if known and known[0] in _header(other)]
        pairs += [(name, other) for other in [*overlaps.get(name, ()), *named][:1]]
    return pairs


def _overlapping(left: pa.Table, right: pa.Table) -> dict[str, list[str]]:
    """The right columns that hold much of each left one, by datasketch's containment search, which takes a second."""
    if not left.num_columns or not right.num_columns:
        return {}
    from datasketch import MinHash, MinHashLSHEnsemble

    # Thinning by the last characters keeps the same values on both sides.
    thinning = "0" * int(np.ceil(np.log10(max(len(left) / SKETCH_VALUES, len(right) / SKETCH_VALUES, 1))))

    def sketch(column: pa.ChunkedArray) -> tuple[set[str], MinHash]:
        values = pc.unique(pc.filter(column, pc.ends_with(column, thinning))).drop_null().to_pylist()
        cleaned = {re.sub(r"\W", "", value).upper() for value in values}
        minhash = MinHash(num_perm=PERMUTATIONS)
        minhash.update_batch([value.encode() for value in cleaned])
        return cleaned, minhash

    ours, theirs = ({name: sketch(table[name]) for name in table.column_names} for table in (left, right))
    entries = [(name, minhash, len(values)) for name, (values, minhash) in theirs.items() if values]
    if not entries:
        return {}
    index = MinHashLSHEnsemble(threshold=OVERLAP, num_perm=PERMUTATIONS, num_part=len(entries))
    index.index(entries)
    return {
        name: [
            other
            for other in sorted(index.query(minhash, len(values)))
            if len(values & theirs[other][0]) >= OVERLAP * len(values)
        ]
        for name, (values, minhash) in ours.items()
        if values
    }


def _counts_up(column: pa.ChunkedArray) -> bool:
    """Two files that each number their own rows overlap without naming the same things."""
    values = pc.unique(column.slice(0, SKETCH_VALUES)).drop_null().to_pylist()
    numbers = [int(match[0]) for value in values if (match := re.search(r"[0-9]{1,18}$", value))]
    return len(numbers) == len(values) and max(numbers, default=0) - min(numbers, default=0) < 2 * len(column)
