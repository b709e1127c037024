"""Taking work out of Leadline, which the log records."""

import zipfile
from collections.abc import Callable
from typing import BinaryIO, cast

import pyarrow as pa
from django.urls import reverse

from investigations import access
from investigations.models import Role
from investigations.selectors import exports
from investigations.selectors.leads import Leads
from investigations.selectors.packet import contents
from investigations.selectors.views import View
from investigations.services import activity
from investigations.tables import write_table

AbsoluteUrl = Callable[[str], str]


def export(leads: Leads, view: View, layout: exports.Layout, absolute_url: AbsoluteUrl) -> pa.Table:
    access.require(leads.member, Role.REPORTER)
    positions = leads.select(view)
    table = exports.export(leads, positions, layout, _link_prefix(leads, absolute_url))
    activity.record(leads.member, "export", f"exported a list of {len(positions):,}")
    return table


def packet(leads: Leads, view: View, file: BinaryIO, absolute_url: AbsoluteUrl) -> None:
    access.require(leads.member, Role.EDITOR)
    positions = leads.select(view)
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in contents(leads, positions, _link_prefix(leads, absolute_url)):
            if isinstance(content, str | bytes):
                archive.writestr(name, content)
            else:
                with archive.open(name, "w", force_zip64=True) as entry:
                    write_table(content, cast(BinaryIO, entry), "csv")
    activity.record(leads.member, "export", f"downloaded a fact-check packet on a list of {len(positions):,}")


def _link_prefix(leads: Leads, absolute_url: AbsoluteUrl) -> str:
    return absolute_url(reverse("review", args=[leads.member.investigation_id])) + "?lead="
