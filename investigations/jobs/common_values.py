"""Finding the placeholders and hubs of some match fields. It is a job because it reads every row with compiled code."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

import linkage
from investigations import access
from investigations.jobs.attempt import Attempt
from investigations.models import Reading
from investigations.selectors.stored import stored_table

TITLE = "Looking for values that appear a lot"


def work(attempt: Attempt) -> Callable[[], dict[str, Any]]:
    readings = Reading.objects.filter(dataset__investigation=attempt.member.investigation)
    left, right = (stored_table(access.one(readings, "file", pk=pk).folder) for pk in attempt.arguments["readings"])
    fields = [
        linkage.Field(each["kind"], tuple(each["left"]), tuple(each["right"])) for each in attempt.arguments["fields"]
    ]
    other = None if right.folder == left.folder else right.cells
    values = linkage.common_values(left.cells, other, linkage.LinkSpec(tuple(fields)))
    return lambda: {"values": [asdict(value) for value in values]}
