"""The pages' addresses."""

from django.urls import include, path

from investigations.pages import (
    account,
    audit,
    dataset_rows,
    datasets,
    desk,
    exports,
    home,
    jobs,
    joining,
    lead,
    lists,
    match_setup,
    matches,
    measures,
    model,
    people,
    photos,
    review,
    sign_in,
    single_sign_on,
    studies,
    text,
)

in_an_investigation = [
    *datasets.routes,
    *dataset_rows.routes,
    *home.routes,
    *review.routes,
    *lead.routes,
    *lists.routes,
    *exports.routes,
    *desk.routes,
    *jobs.routes,
    *match_setup.routes,
    *matches.routes,
    *text.routes,
    *photos.routes,
    *measures.routes,
    *model.routes,
    *people.routes,
    *studies.routes,
    *audit.routes,
]

urlpatterns = [
    *home.site_routes,
    *account.site_routes,
    *joining.site_routes,
    *sign_in.site_routes,
    *single_sign_on.site_routes,
    path("i/<uuid:investigation_id>/", include(in_an_investigation)),
]
