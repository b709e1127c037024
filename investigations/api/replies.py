"""What every reply of the API shares: JSON, and one shape for errors."""

from collections.abc import Iterable, Iterator
from typing import Any

from django.core.exceptions import RequestDataTooBig, SuspiciousOperation
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from rest_framework import exceptions, serializers
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request
from rest_framework.response import Response

from investigations.errors import EXPLAINED

CODES = {400: "invalid", 401: "no_token", 403: "forbidden", 404: "not_found", 429: "too_many_requests"}


class Problem(serializers.Serializer[Any]):
    code = serializers.CharField(help_text=", ".join(CODES.values()))
    message = serializers.CharField()


class Refusal(serializers.Serializer[Any]):
    error = Problem()


class AlwaysJSON(DefaultContentNegotiation):
    """A client that asks `leads.csv` for text/csv must get its file, not a 406."""

    def select_renderer(
        self, request: Request, renderers: Iterable[BaseRenderer], format_suffix: str | None = None
    ) -> tuple[BaseRenderer, str]:
        renderer = next(iter(renderers))
        return renderer, renderer.media_type


def refusal(error: Exception, context: dict[str, Any]) -> Response | None:
    from rest_framework.views import exception_handler  # That module imports this one, through the settings.

    if isinstance(error, RequestDataTooBig):
        error = exceptions.ValidationError("The request is too large.")
    elif isinstance(error, (*EXPLAINED, SuspiciousOperation)):
        error = exceptions.ValidationError(str(error))
    response = exception_handler(error, context)
    if response is not None:
        code = CODES.get(response.status_code, "invalid")
        response.data = {"error": {"code": code, "message": " ".join(_sentences(response.data))}}
    return response


def nothing_here(request: HttpRequest, exception: Exception) -> HttpResponse:
    """Django's answer for an address that matches no route."""
    if not request.path.startswith("/api/"):
        return render(request, "404.html", status=404)
    return JsonResponse({"error": {"code": CODES[404], "message": "The API has no such address."}}, status=404)


def _sentences(detail: object, place: str = "") -> Iterator[str]:
    if isinstance(detail, dict):
        for field, inner in detail.items():
            yield from _sentences(inner, place if field in ("detail", "non_field_errors") else f"{place}{field}: ")
    elif isinstance(detail, list):
        for inner in detail:
            yield from _sentences(inner, place)
    else:
        yield f"{place}{detail}"
