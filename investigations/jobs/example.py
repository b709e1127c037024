"""Filling an investigation with an invented county, and starting its first run."""

import hashlib
from collections.abc import Callable
from typing import Any

from investigations import files
from investigations.jobs.attempt import Attempt
from investigations.models import Dataset, Reading
from investigations.pipeline import read_recipe
from investigations.pipeline.example import write_county
from investigations.pipeline.example.studies import with_studies
from investigations.selectors.datasets import ORIGINAL
from investigations.services import recipes, studies
from investigations.tables import read_table

TITLE = "Making the example"
EXCLUSIVE = True


def work(attempt: Attempt) -> Callable[[], dict[str, Any]]:
    member, readings = attempt.member, []
    with files.scratch() as county:
        attempt.progress(0.1, "Inventing a county")
        write_county(county, **attempt.arguments)
        recipe = with_studies(read_recipe(county / "recipe.toml"))
        for done, (name, settings) in enumerate(recipe.datasets.items(), 1):
            path = county / str(settings.file)
            attempt.progress(done / (len(recipe.datasets) + 1), f"Reading {path.name}")
            content, table = path.read_bytes(), read_table(path, settings.read)
            with attempt.folder("original") as (original, original_folder):
                (original / ORIGINAL).write_bytes(content)
            with attempt.folder("table") as (saved, table_folder):
                table.save(saved)
            dataset = Dataset(
                investigation=member.investigation,
                author=member.user,
                name=name,
                file_name=path.name,
                size=len(content),
                checksum=hashlib.sha256(content).hexdigest(),
                folder=original_folder,
                is_list=name == recipe.primary,
            )
            readings.append(
                Reading(dataset=dataset, options=table.options.to_json(), folder=table_folder, rows=len(table))
            )

    def publish() -> dict[str, Any]:
        for reading in readings:
            reading.dataset.save()
            reading.save()
            Dataset.objects.filter(pk=reading.dataset_id).update(reading=reading)
        recipes.change(member, lambda _: recipe, "set up the example")
        run = recipes.retrain(member)
        for study in recipe.studies:
            studies.start(member, study.name)
        return {"job": str(run.pk)}

    return publish
