"""The tabs of an investigation."""

from dataclasses import dataclass

from django.http import HttpRequest
from django.urls import reverse

from investigations.models import Membership, Role

# Each section's pages: label, address under the investigation, weakest role. Its tab opens the first.
SECTIONS: dict[str, list[tuple[str, str, Role]]] = {
    "Review": [("Review", "review/", Role.VIEWER)],
    "Desk": [
        ("Overview", "overview/", Role.VIEWER),
        ("Disagreements", "disagreements/", Role.EDITOR),
        ("Records requests", "requests/", Role.REPORTER),
        ("Earlier work", "earlier-work/", Role.REPORTER),
        ("Activity", "activity/", Role.REPORTER),
    ],
    "Files": [("Files", "files/", Role.VIEWER)],
    "Matches": [("Matches", "matches/", Role.VIEWER)],
    "Measures": [
        ("Measures", "measures/", Role.VIEWER),
        ("Text", "measures/text/", Role.VIEWER),
        ("Photos", "measures/photos/", Role.VIEWER),
    ],
    "Model": [
        ("Weights", "model/", Role.VIEWER),
        ("Plots", "model/plots/", Role.VIEWER),
        ("History", "model/history/", Role.VIEWER),
        ("Formula", "model/formula/", Role.VIEWER),
        ("Ratio study", "model/ratios/", Role.VIEWER),
        ("Audit", "model/audit/", Role.VIEWER),
        ("Settings", "model/settings/", Role.VIEWER),
    ],
    "People": [("People", "people/", Role.VIEWER)],
    "Settings": [("Settings", "settings/", Role.EDITOR)],
}


@dataclass(frozen=True)
class Tab:
    label: str
    url: str
    current: bool


@dataclass(frozen=True)
class Navigation:
    sections: list[Tab]
    pages: list[Tab]


def navigation(request: HttpRequest, member: Membership) -> Navigation:
    root = reverse("investigation", args=[member.investigation_id])
    here = request.path.removeprefix(root)
    addresses = [address for pages in SECTIONS.values() for _, address, _ in pages]
    current = max((address for address in addresses if here.startswith(address)), key=len, default=None)
    sections: list[Tab] = []
    open_pages: list[Tab] = []
    for section, pages in SECTIONS.items():
        tabs = [Tab(label, root + address, address == current) for label, address, role in pages if member.has(role)]
        if tabs:
            sections.append(Tab(section, tabs[0].url, any(tab.current for tab in tabs)))
            open_pages = tabs if sections[-1].current else open_pages
    return Navigation(sections, open_pages)
