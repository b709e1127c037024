"""The site's addresses."""

from django.db import Error, connection
from django.http import HttpRequest, HttpResponse
from django.urls import include, path
from django.views.decorators.http import require_safe


@require_safe
def health(request: HttpRequest) -> HttpResponse:
    """For supervisors and load balancers: the web process is up and reaches its database."""
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except Error:
        return HttpResponse("The database does not answer.\n", content_type="text/plain", status=503)
    return HttpResponse("ok\n", content_type="text/plain")


handler404 = "investigations.api.replies.nothing_here"

urlpatterns = [
    path("healthz", health, name="health"),
    path("api/v1/", include("investigations.api.urls")),
    path("", include("investigations.pages.urls")),
]
