"""Jobs in the API."""

from uuid import UUID

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from investigations.api.base import InvestigationView
from investigations.models import Job, Role
from investigations.selectors.jobs import get_job
from investigations.services import jobs


class JobSerializer(serializers.ModelSerializer[Job]):
    class Meta:
        model = Job
        fields = ["id", "kind", "state", "progress", "message", "result", "created_at", "finished_at"]


class JobView(InvestigationView):
    roles = {"GET": Role.VIEWER, "DELETE": Role.REPORTER}

    @extend_schema(summary="A job's state and progress", responses=JobSerializer)
    def get(self, request: Request, job_id: UUID) -> Response:
        return Response(JobSerializer(get_job(self.member, job_id)).data)

    @extend_schema(summary="Cancel a job", responses={200: JobSerializer})
    def delete(self, request: Request, job_id: UUID) -> Response:
        jobs.cancel(self.member, job_id)
        return self.get(request, job_id)


routes = [path("jobs/<uuid:job_id>/", JobView.as_view())]
