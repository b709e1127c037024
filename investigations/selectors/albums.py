"""Photos: which albums there are, which rows they are tied to, and the boxes drawn on them."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models import QuerySet

from investigations import access, files
from investigations.errors import Invalid, NotFound
from investigations.models import Album, Dataset, Drawing, Membership, Reading
from investigations.pipeline.scope import find_column
from investigations.pipeline.text import cells
from investigations.selectors.stored import stored_table
from investigations.tables.kept import kept
from scoring.photos import album as stored
from scoring.photos.boxes import Box

PHOTOS = "photos.arrow"
NAMED = 5


@dataclass(frozen=True)
class Ties:
    """How an album and today's rows fit together. `missing` and `ambiguous` are the first few such cells."""

    rows_with_photo: int
    rows_without_photo: int
    photos_without_row: int
    missing: list[str]
    ambiguous: list[str]


def list_albums(member: Membership) -> QuerySet[Album]:
    return access.owned(member, Album).order_by("dataset")


def get_album(member: Membership, album_id: int) -> Album:
    return access.one(list_albums(member), "album", pk=album_id)


def album_of(member: Membership, dataset: str) -> Album:
    if (album := list_albums(member).filter(dataset=dataset).first()) is None:
        raise Invalid(f"{dataset} has no photos. Upload a zip of them first.")
    return album


def readings(member: Membership) -> dict[str, Reading]:
    """Today's reading of every dataset, whether or not the recipe uses it."""
    datasets = access.owned(member, Dataset).filter(replaced_at=None).select_related("reading").order_by("pk")
    return {dataset.name: dataset.reading for dataset in datasets if dataset.reading}


def reading_with(member: Membership, dataset: str, columns: Iterable[str | None]) -> Reading:
    if (reading := readings(member).get(dataset)) is None:
        raise Invalid(f"There is no file called “{dataset}”. See Files.")
    for column in filter(None, columns):
        find_column(dataset, stored_table(reading.folder), column)
    return reading


@kept(8)
def stored_album(folder: str) -> stored.Album:
    return stored.Album(files.local(folder) / PHOTOS)


def photo(album: Album, number: int) -> stored.Photo:
    if not 0 <= number < album.count:
        raise NotFound("There is no such photo.")
    return stored_album(album.folder)[number]


def ties(member: Membership, album: Album) -> Ties | None:
    """None when the dataset or its column has gone."""
    reading = readings(member).get(album.dataset)
    if reading is None or album.column not in stored_table(reading.folder).names:
        return None
    return tie(album.folder, reading.folder, album.column)


@kept(32)
def tie(album_folder: str, table_folder: str, column: str) -> Ties:
    photos, counts = stored_album(album_folder), cells(stored_table(table_folder), column).drop_null().value_counts()
    rows = dict(zip(counts.field("values").to_pylist(), counts.field("counts").to_pylist(), strict=True))
    found = {cell: photos.index.find(cell) for cell in rows}
    lost = [cell for cell in rows if not found[cell]]
    return Ties(
        sum(rows[cell] for cell in rows if found[cell]),
        sum(rows[cell] for cell in lost),
        len(photos) - len({number for numbers in found.values() for number in numbers}),
        lost[:NAMED],
        [cell for cell in lost if photos.index.is_ambiguous(cell)][:NAMED],
    )


def drawings(member: Membership, digest: str | None = None) -> dict[str, list[Box]]:
    """The drawn boxes of every photo, or of one, by its digest."""
    rows = access.owned(member, Drawing).filter(**({"digest": digest} if digest else {})).order_by("digest")
    return {row.digest: [Box(**box) for box in row.boxes] for row in rows}
