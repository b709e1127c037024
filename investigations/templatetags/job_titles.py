"""What pages call a job."""

from django import template

from investigations.jobs.runner import definition
from investigations.models import Job

register = template.Library()


@register.filter
def job_title(job: Job) -> str:
    return str(definition(job.kind).TITLE)
