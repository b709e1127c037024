"""Taking a member's labels from a spreadsheet."""

import shutil
from dataclasses import dataclass

from django.core.files.uploadedfile import UploadedFile
from django.template.defaultfilters import pluralize

from investigations import access, files
from investigations.errors import Invalid
from investigations.models import Role
from investigations.pipeline import read_labels
from investigations.selectors.leads import Leads
from investigations.services import decisions
from investigations.tables import read_table
from investigations.tables.limits import size_in_words

# The file is read while the browser waits. An export of 50,000 leads fits.
LARGEST_FILE = 64 * 2**20
LINES_NAMED = 10


@dataclass(frozen=True)
class Imported:
    saved: int
    unchanged: int
    lost_lines: list[int]

    @property
    def sentence(self) -> str:
        words = f"Saved {self.saved:,} label{pluralize(self.saved)}."
        if self.unchanged:
            words += f" Left {self.unchanged:,} that you had given already."
        if lost := self.lost_lines:
            lines = ", ".join(map(str, lost[:LINES_NAMED])) + (", …" if len(lost) > LINES_NAMED else "")
            words += f" {len(lost):,} found no lead in this ranking (line{pluralize(len(lost))} {lines})."
        return words


def import_labels(leads: Leads, upload: UploadedFile[bytes]) -> Imported:
    """All of the file's labels become the member's own, or, if one of them is wrong, none does."""
    access.require(leads.member, Role.REPORTER)
    if (upload.size or 0) > LARGEST_FILE:
        raise Invalid(f"A file of labels may have at most {size_in_words(LARGEST_FILE)}. Keep only its labelled rows.")
    with files.scratch() as folder:
        with (folder / "labels").open("wb") as copy:
            shutil.copyfileobj(upload, copy)
        found, lost_lines = read_labels(read_table(folder / "labels", name=upload.name), leads.run)
    labels = {}
    for position, value in zip(found.index.tolist(), found.tolist(), strict=True):
        if not value.is_integer():
            raise Invalid(f"Give {leads.run.titles[position]} one whole number as its label, not {value:g}.")
        if value != leads.decisions.my_label(leads.decisions.of(position)):
            labels[position] = int(value)
    if labels:
        decisions.label(leads, labels)
    return Imported(len(labels), len(found) - len(labels), lost_lines)
