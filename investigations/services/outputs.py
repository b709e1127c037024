"""Taking work out of Leadline, which the log records."""

import zipfile
from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any, BinaryIO, Literal
from uuid import UUID

from django.http import FileResponse, HttpRequest, QueryDict
from django.urls import reverse

from investigations import access
from investigations.downloads import attachment, download
from investigations.errors import NotFound
from investigations.models import Job, Membership, Role
from investigations.selectors import exports, matches, packet
from investigations.selectors.jobs import kept_folder, list_jobs
from investigations.selectors.leads import Leads, Positions
from investigations.selectors.stored import stored_table
from investigations.selectors.views import View
from investigations.services import activity, jobs
from investigations.tables import write_table

What = Literal["leads", "packet", "unmatched"]
Kind = Literal["csv", "xlsx", "zip"]
Advance = Callable[[float], object]

# About a second's work, by the kind of file. Nobody should wait longer without a progress bar.
QUICK_CELLS = {"csv": 5_000_000, "xlsx": 1_000_000, "zip": 2_000_000}
# In a job's folder. The name that the browser sees may hold a dataset's name, which is no safe path.
FILE = "export"


@dataclass(frozen=True)
class Order(exports.Layout):
    """A file that someone has asked for, in terms that a job can keep."""

    what: What
    kind: Kind
    query: str  # the view and its ranking, as in the list's address
    site: str  # where links back begin
    dataset: str = ""

    @classmethod
    def of(cls, request: HttpRequest, what: What, kind: Kind, **choices: Any) -> Order:
        return cls(what, kind, request.GET.urlencode(), request.build_absolute_uri("/").removesuffix("/"), **choices)

    @property
    def name(self) -> str:
        stem = f"not-in-{self.dataset}" if self.dataset else "records" if self.records else self.what
        return f"{stem}.{self.kind}"

    @property
    def role(self) -> Role:
        return Role.EDITOR if self.what == "packet" else Role.REPORTER


@dataclass(frozen=True)
class Output:
    """An order that has been checked and sized, but not yet made."""

    rows: int
    cells: int
    write: Callable[[BinaryIO, Advance], None]
    entry: str  # for the log


def send(member: Membership, order: Order) -> FileResponse:
    """The finished file, however long it takes."""
    return _send(member, order, prepare(member, order))


def send_or_start(member: Membership, order: Order) -> FileResponse | Job:
    """The finished file if it is quick to make, or else the job that makes it."""
    output = prepare(member, order)
    if output.cells <= QUICK_CELLS[order.kind]:
        return _send(member, order, output)
    return jobs.start(member, "export", asdict(order))


def ordered(member: Membership, job_id: UUID) -> tuple[Job, Order]:
    """Only for whoever asked, since the file holds the labels that she may see."""
    job = access.one(list_jobs(member).filter(kind="export", author=member.user), "export of yours", pk=job_id)
    order = Order(**job.arguments)
    access.require(member, order.role)
    return job, order


def start_again(member: Membership, job_id: UUID) -> Job:
    _, order = ordered(member, job_id)
    return jobs.start(member, "export", asdict(order))


def collect(member: Membership, job_id: UUID) -> FileResponse:
    job, order = ordered(member, job_id)
    if (folder := kept_folder(job)) is None:
        raise NotFound("This file is not ready, or was made more than a day ago. Export it again.")
    return attachment(order.name, (folder / FILE).open("rb"))


def prepare(member: Membership, order: Order) -> Output:
    access.require(member, order.role)
    query = QueryDict(order.query)
    if order.what == "unmatched":
        return _unmatched(matches.outcome(member, order.dataset), query.get("search", ""), order.kind)
    leads = Leads(member, query.get("ranking"))
    positions = leads.select(View.parse(query))
    link_prefix = order.site + reverse("review", args=[member.investigation_id]) + "?lead="
    if order.what == "packet":
        return _packet(leads, positions, link_prefix)
    rows, columns = exports.shape(leads, positions, order)

    def write(file: BinaryIO, advance: Advance) -> None:
        write_table(exports.export(leads, positions, order, link_prefix, order.kind), file, order.kind, advance)

    return Output(rows, rows * columns, write, f"exported a list of {len(positions):,}")


def _send(member: Membership, order: Order, output: Output) -> FileResponse:
    response = download(order.name, lambda file: output.write(file, lambda rows: None))
    activity.record(member, "export", output.entry)
    return response


def _packet(leads: Leads, positions: Positions, link_prefix: str) -> Output:
    def write(file: BinaryIO, advance: Advance) -> None:
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for name, content in packet.contents(leads, positions, link_prefix):
                if isinstance(content, str | bytes):
                    archive.writestr(name, content)
                else:
                    with archive.open(name, "w", force_zip64=True) as entry:
                        write_table(content, entry, "csv", advance)

    shapes = [exports.shape(leads, positions, layout) for layout in packet.EXPORTS.values()]
    rows, cells = sum(rows for rows, _ in shapes), sum(rows * columns for rows, columns in shapes)
    return Output(rows, cells, write, f"downloaded a fact-check packet on a list of {len(positions):,}")


def _unmatched(outcome: matches.Outcome, search: str, kind: str) -> Output:
    def write(file: BinaryIO, advance: Advance) -> None:
        write_table(outcome.unmatched_table(rows, kind), file, kind, advance)

    rows = outcome.unmatched_rows(search)
    cells = len(rows) * len(stored_table(outcome.primary.folder).names)
    return Output(len(rows), cells, write, f"exported {len(rows):,} of the rows with no match in {outcome.dataset}")
