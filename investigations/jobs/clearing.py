"""Clearing away what machines made and nothing refers to any more. Uploads and decisions are never touched."""

import time
from datetime import timedelta
from uuid import UUID

from django.apps import apps
from django.contrib.sessions.backends.db import SessionStore
from django.db import transaction
from django.db.models import Exists, ManyToOneRel, Model, OuterRef, QuerySet
from django.utils import timezone

from investigations import files
from investigations.models import Audit, Investigation, Job, LinkGroup, LinkSet, Ranking, Reading, Run
from investigations.selectors import stored

EVERY_SECONDS = 600
# How many retrains one can go back.
KEPT_RANKINGS = 20
# Time for a client to finish paging through a ranking, and for an upload's folder to get its row.
GRACE = timedelta(hours=1)
# Time to fetch a file that a job made, such as an export.
JOB_FILES_KEPT = timedelta(days=1)
# On SQLite a label waits for whoever is writing, so link groups go in small batches with a gap between.
BATCH, PAUSE = 2000, 0.01


def clear_away() -> None:
    """Folders of investigations that the database does not know are left: it may be the wrong database."""
    SessionStore.clear_expired()
    old = [folder for folder in files.stored_folders() if files.age_in_seconds(folder) >= GRACE.total_seconds()]
    idle = {str(pk) for pk in Investigation.objects.values_list("pk", flat=True) if _clear_rows(pk)}
    wanted = folders_in_use() | _folders_of_recent_jobs()
    for folder in old:
        if folder.partition("/")[0] in idle and folder not in wanted:
            files.delete(folder)
    clear_this_machine()


def clear_this_machine() -> None:
    """What crashes left in scratch, cached copies that have left the bucket, and deleted files held open."""
    files.clear_scratch()
    if cached := set(files.cached_folders()):
        for folder in cached - set(files.stored_folders()):
            files.forget(folder)
    stored.close_deleted()


def folders_in_use() -> set[str]:
    """A model keeps a folder by naming it in a field called `folder` or `..._folder`."""
    return {
        name
        for model in apps.get_app_config("investigations").get_models()
        for field in model._meta.fields
        if field.name.rpartition("_")[2] == "folder"
        for name in model._default_manager.values_list(field.name, flat=True)
        if name
    }


def _folders_of_recent_jobs() -> set[str]:
    results = Job.objects.filter(finished_at__gt=timezone.now() - JOB_FILES_KEPT).values_list("result", flat=True)
    return {value for result in results for value in result.values() if isinstance(value, str)}


def _clear_rows(investigation_id: UUID) -> bool:
    """False while a job is under way there, since it may be using or making any of this."""
    mine = {"investigation_id": investigation_id}
    with transaction.atomic():
        locked = Investigation.objects.select_for_update(no_key=True).filter(pk=investigation_id).first()
        if locked is None or Job.objects.filter(state__in=Job.UNFINISHED, **mine).exists():
            return False
        Job.objects.filter(parent__isnull=False, **mine).delete()
        rankings = Ranking.objects.filter(**mine)
        newest = list(rankings.order_by("-pk").values_list("pk", flat=True)[:KEPT_RANKINGS])
        _unreferenced(rankings.exclude(pk__in=newest).filter(created_at__lt=timezone.now() - GRACE), Audit).delete()
        parts = (LinkGroup, Run.readings.through, Run.link_sets.through)
        runs = list(_unreferenced(Run.objects.filter(**mine), *parts))
        for run in runs:
            run.readings.clear()
            run.link_sets.clear()
        _unreferenced(LinkSet.objects.filter(**mine)).delete()
        _unreferenced(Reading.objects.filter(dataset__investigation_id=investigation_id)).delete()
    for run in runs:
        while batch := list(run.link_groups.values_list("pk", flat=True)[:BATCH]):
            LinkGroup.objects.filter(pk__in=batch).delete()
            time.sleep(PAUSE)
        run.delete()
    return True


def _unreferenced[Row: Model](rows: QuerySet[Row], *ignored: type[Model]) -> QuerySet[Row]:
    """Goes by the schema, so that a model added later protects what it points to without a change here."""
    for relation in rows.model._meta.get_fields(include_hidden=True):
        if isinstance(relation, ManyToOneRel) and relation.related_model not in ignored:
            pointing = relation.field.model._default_manager.filter(**{relation.field.name: OuterRef("pk")})
            rows = rows.filter(~Exists(pointing))
    return rows
