"""Gives each ranking a number within its investigation."""

from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def keep_the_numbers_shown(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    """Until now a ranking was called by its id, and the activity log and fact-check packets quote that."""
    rankings = apps.get_model("investigations", "Ranking").objects
    rankings.update(number=models.F("pk"))
    for latest in rankings.values("investigation").annotate(highest=models.Max("pk")):
        investigation = apps.get_model("investigations", "Investigation").objects.filter(pk=latest["investigation"])
        investigation.update(last_ranking_number=latest["highest"])


class Migration(migrations.Migration):
    dependencies = [("investigations", "0001_initial")]

    operations = [
        migrations.AddField("investigation", "last_ranking_number", models.PositiveIntegerField(default=0)),
        migrations.AddField("ranking", "number", models.PositiveIntegerField(default=0), preserve_default=False),
        migrations.RunPython(keep_the_numbers_shown, migrations.RunPython.noop),
    ]
