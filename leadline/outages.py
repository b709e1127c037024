"""Saying so plainly when a request fails because the database, the file store or the disk has failed."""

import logging

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.deprecation import MiddlewareMixin

from investigations.jobs.failures import is_disk_full, store_fault

logger = logging.getLogger(__name__)


class OutageMiddleware(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if is_disk_full(error):
            text = "The server's disk is full, so this was not done. Tell whoever runs this site."
        elif isinstance(error, OperationalError | InterfaceError):
            text = "The database is not answering, so this may not have been done. Try again in a moment."
        elif fault := store_fault(error):
            text = fault
        else:
            return None
        logger.error(text, exc_info=error)
        if request.path.startswith("/api/"):
            return JsonResponse({"error": {"code": "unavailable", "message": text}}, status=503)
        return HttpResponse(text, content_type="text/plain; charset=utf-8", status=503)
