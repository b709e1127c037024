"""The pages' addresses."""

from django.urls import include, path

from investigations.pages import (
    home,
    jobs,
)

in_an_investigation = [
    *home.routes,
    *jobs.routes,
]

urlpatterns = [
    *home.site_routes,
    path("i/<uuid:investigation_id>/", include(in_an_investigation)),
]
