from investigations import files
from investigations.models import Job, LinkSet
from investigations.services import jobs
from linkage import Links
from tests.harness.processes import wait_for


def stored_links():
    return {each.name: Links.load(files.local(each.folder)).pairs for each in LinkSet.objects.order_by("pk")}


def test_a_link_cut_into_slices_gives_the_same_links_and_leaves_no_work_behind(
    example, work, settings, django_capture_on_commit_callbacks
):
    whole = stored_links()
    LinkSet.objects.update(signature="out of date")
    settings.SLICE_ROWS = 3000
    job = jobs.start(example.editor.member, "run")
    with django_capture_on_commit_callbacks(execute=True):
        work()

    job.refresh_from_db()
    assert job.state == "done"
    assert Job.objects.filter(kind="link_slice", parent__parent=job).count() > 10
    assert LinkSet.objects.count() == 2 * len(whole) == 6
    assert stored_links() == whole
    kept, links = set(LinkSet.objects.values_list("folder", flat=True)), f"{example.id}/links-"
    wait_for(lambda: {each for each in files.stored_folders() if each.startswith(links)} == kept, "the clearing", 10)
    for folder in kept:  # Only the work in progress goes without checksums.
        assert "pairs.parquet" in (files.local(folder) / files.MANIFEST).read_text()
