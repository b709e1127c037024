"""Makes the columns' names from the header's cells."""

from collections import Counter

from investigations.tables.shapes import kind_of

MAX_NAME_LENGTH = 200


def unique_names(names: list[str], numbers: list[int]) -> list[str]:
    """Each on one line and unlike the others. A column without a name goes by its number in the file."""
    wanted = [" ".join(name.replace("\0", "").split())[:MAX_NAME_LENGTH].strip() for name in names]
    reserved, repeats = set(wanted), Counter[str]()
    unique: dict[str, None] = {}
    for name, number in zip(wanted, numbers, strict=True):
        candidate = base = name or f"Column {number}"
        while candidate in unique or (candidate != name and candidate in reserved):
            repeats[base] += 1
            candidate = f"{base} ({repeats[base] + 1})"
        unique[candidate] = None
    return list(unique)


def joined_names(upper: list[str], lower: list[str]) -> list[str]:
    """Names of groups are left off where the lower row tells the columns apart without them."""
    named = [below for above, below in zip(upper, lower, strict=True) if above or below]
    grouped = len(set(filter(None, upper))) < len(named) and not _is_wrapped(upper, lower)
    if grouped and all(kind_of(name) == "text" for name in named) and len(set(named)) == len(named):
        return lower
    names, group = [], ""
    for above, below in zip(upper, lower, strict=True):
        name = above or (group if below else "")
        names.append(below if name == below else f"{name} {below}".strip())
        group = name if below else ""
    return names


def _is_wrapped(upper: list[str], lower: list[str]) -> bool:
    """Whether the upper row has the first words of names, as in "Zip" over "Code". A group's name spans columns."""
    above = [word for word, below in zip(upper, lower, strict=True) if below]
    words = list(filter(None, above))
    return len(words) > 1 and all(above[-len(words) :]) and 2 * len(set(words)) > len(words)
