"""The pages' addresses."""

from django.urls import include, path

from investigations.pages import (
    account,
    home,
    jobs,
    joining,
    people,
    sign_in,
    single_sign_on,
)

in_an_investigation = [
    *home.routes,
    *jobs.routes,
    *people.routes,
]

urlpatterns = [
    *home.site_routes,
    *account.site_routes,
    *joining.site_routes,
    *sign_in.site_routes,
    *single_sign_on.site_routes,
    path("i/<uuid:investigation_id>/", include(in_an_investigation)),
]
