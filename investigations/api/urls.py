"""The API's addresses."""

from django.urls import include, path
from drf_spectacular.views import SpectacularJSONAPIView, SpectacularSwaggerSplitView

from investigations.api import (
    albums,
    audits,
    classifiers,
    datasets,
    decisions,
    desk,
    investigations,
    jobs,
    leads,
    matches,
    measures,
    people,
    rankings,
    studies,
)

in_an_investigation = [
    *datasets.routes,
    *investigations.routes,
    *leads.routes,
    *decisions.routes,
    *desk.routes,
    *jobs.routes,
    *matches.routes,
    *measures.routes,
    *people.routes,
    *rankings.routes,
    *studies.routes,
    *audits.routes,
    *classifiers.routes,
    *albums.routes,
]

urlpatterns = [
    path("schema/", SpectacularJSONAPIView.as_view(), name="schema"),
    path("docs/", SpectacularSwaggerSplitView.as_view(url_name="schema", template_name="api.html"), name="api-docs"),
    *investigations.site_routes,
    path("investigations/<uuid:investigation_id>/", include(in_an_investigation)),
]
