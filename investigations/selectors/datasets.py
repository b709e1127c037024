"""Uploaded files: which there are, how reading them went, and their rows."""

import math
from dataclasses import dataclass
from functools import cached_property

import pyarrow as pa
import pyarrow.compute as pc
from django.db.models import QuerySet

from investigations import access
from investigations.errors import Invalid, NotFound
from investigations.models import Dataset, Job, Membership, Role
from investigations.pipeline.spelling import plain_header, spellings
from investigations.selectors.jobs import list_jobs
from investigations.selectors.stored import stored_table
from investigations.tables import ReadOptions, Receipt, RowPage, RowQuery, StoredTable, browse

ORIGINAL = "original"


@dataclass
class Upload:
    """A dataset with all that a page or the API says about it."""

    dataset: Dataset
    job: Job | None  # the latest try at reading it
    siblings: list[Dataset]  # the investigation's other datasets

    @cached_property
    def table(self) -> StoredTable | None:
        return stored_table(self.dataset.reading.folder) if self.dataset.reading else None

    @property
    def receipt(self) -> Receipt | None:
        return None if self.table is None else self.table.receipt

    @property
    def options(self) -> ReadOptions:
        """The corrections in force. Two quick answers must both count, although the first has not been read yet."""
        if self.job and (self.job.is_unfinished or self.dataset.reading is None):
            return ReadOptions.from_json(self.job.arguments["options"])
        return ReadOptions.from_json(self.dataset.reading.options if self.dataset.reading else {})

    @property
    def state(self) -> str:
        if self.job and self.job.is_unfinished:
            return "reading"
        if self.dataset.replaced_at:
            return "replaced"
        return "ready" if self.dataset.reading else "failed"

    @property
    def versions(self) -> list[Dataset]:
        """The other files that have had this name, newest first."""
        return [other for other in reversed(self.siblings) if other.name == self.dataset.name]

    @property
    def twins(self) -> list[Dataset]:
        """Datasets under other names that were read from the same bytes. Two sheets of a workbook are not twins."""
        return [
            other
            for other in self.siblings
            if other.checksum == self.dataset.checksum and other.name != self.dataset.name and not other.replaced_at
            if other.reading and self.receipt
            if stored_table(other.reading.folder).receipt.origin.sheet == self.receipt.origin.sheet
        ]

    @property
    def previous(self) -> StoredTable | None:
        """The table that this one took the place of."""
        earlier = (other.reading for other in self.versions if other.pk < self.dataset.pk)
        return next((stored_table(reading.folder) for reading in earlier if reading), None)

    @property
    def column_changes(self) -> list[str]:
        """What could break the recipe since the previous file, as sentences."""
        if self.table is None or (previous := self.previous) is None:
            return []
        types = {column.name: "empty" if column.role == "empty" else column.type for column in self.table.columns}
        changes, spelled = [], spellings(self.table.names)
        for column in previous.columns:
            now = types.get(column.name) or types.get(spelled.get(plain_header(column.name), ""))
            if now is None:
                changes.append(f"“{column.name}” is gone.")
            elif column.role != "empty" and now != column.type:
                changes.append(f"“{column.name}” was {column.type}, and is now {now}.")
        return changes


def list_datasets(member: Membership) -> QuerySet[Dataset]:
    return access.owned(member, Dataset).select_related("reading", "author").order_by("pk")


def get_dataset(member: Membership, dataset_id: int) -> Dataset:
    return access.one(list_datasets(member), "file", pk=dataset_id)


def uploads(member: Membership) -> list[Upload]:
    """Oldest first, with those that were replaced."""
    datasets = list(list_datasets(member))
    latest = {job.arguments["dataset"]: job for job in list_jobs(member).filter(kind="read").reverse()}
    return [Upload(one, latest.get(one.pk), [other for other in datasets if other != one]) for one in datasets]


def get_upload(member: Membership, dataset_id: int) -> Upload:
    dataset = get_dataset(member, dataset_id)
    job = list_jobs(member).filter(kind="read", arguments__dataset=dataset.pk).first()
    return Upload(dataset, job, list(list_datasets(member).exclude(pk=dataset.pk)))


def table_of(dataset: Dataset) -> StoredTable:
    if dataset.reading is None:
        raise Invalid(f"{dataset.file_name} has not been read yet.")
    return stored_table(dataset.reading.folder)


def rows(
    member: Membership, dataset: Dataset, query: RowQuery, offset: int, limit: int, seconds: float = math.inf
) -> RowPage:
    """Not for viewers: paging through every row is an export."""
    access.require(member, Role.REPORTER)
    table = table_of(dataset)
    if query.remark is not None and not 0 <= query.remark < len(table.receipt.remarks):
        raise NotFound("There is no such remark on this file's receipt.")
    return browse(table, query, offset, limit, seconds)


def set_aside(member: Membership, dataset: Dataset, reason: str = "") -> pa.Table:
    access.require(member, Role.REPORTER)
    aside = table_of(dataset).set_aside
    return aside.filter(pc.equal(aside["reason"], reason)) if reason else aside


def is_stale(member: Membership, dataset: Dataset) -> bool:
    """Whether the current ranking was made from another version or reading of this dataset."""
    ranking = member.investigation.ranking
    if ranking is None or dataset.reading is None or dataset.replaced_at:
        return False
    return ranking.run.readings.filter(dataset__name=dataset.name).exclude(pk=dataset.reading.pk).exists()
