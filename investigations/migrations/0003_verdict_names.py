"""Keeps with each verdict the names that it was given on. Earlier verdicts have none, and go by their keys alone."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("investigations", "0002_ranking_number")]

    operations = [
        migrations.AddField("verdict", "left_name", models.TextField(default="")),
        migrations.AddField("verdict", "right_name", models.TextField(default="")),
    ]
