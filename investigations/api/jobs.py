"""Jobs in the API."""

from uuid import UUID

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from investigations.api.base import PAGE_SIZE, InvestigationView, page_of
from investigations.models import Job, Role
from investigations.selectors.jobs import get_job, list_jobs
from investigations.services import jobs


class JobSerializer(serializers.ModelSerializer[Job]):
    class Meta:
        model = Job
        fields = ["id", "kind", "state", "progress", "message", "result", "created_at", "finished_at"]


class JobsView(InvestigationView):
    roles = {"GET": Role.VIEWER}

    @extend_schema(summary=f"The latest {PAGE_SIZE} jobs, newest first", responses=page_of(JobSerializer))
    def get(self, request: Request) -> Response:
        return self.page(JobSerializer(list_jobs(self.member)[:PAGE_SIZE], many=True).data, None)


class JobView(InvestigationView):
    roles = {"GET": Role.VIEWER, "DELETE": Role.REPORTER}

    @extend_schema(summary="A job's state and progress", responses=JobSerializer)
    def get(self, request: Request, job_id: UUID) -> Response:
        return Response(JobSerializer(get_job(self.member, job_id)).data)

    @extend_schema(summary="Cancel a job", responses={200: JobSerializer})
    def delete(self, request: Request, job_id: UUID) -> Response:
        jobs.cancel(self.member, job_id)
        return self.get(request, job_id)


routes = [path("jobs/", JobsView.as_view()), path("jobs/<uuid:job_id>/", JobView.as_view())]
