"""Fixtures for running jobs, a real site and a real browser."""

from contextlib import ExitStack

import pytest

from tests.harness.processes import chromium
from tests.harness.servers import PostgreSQL, Redis
from tests.harness.site import Site, new_database

DJANGO_FIXTURES = {"db", "transactional_db", "running_site"}


def pytest_addoption(parser):
    parser.addoption("--postgresql", action="store_true", help="Run the tests that use Django on PostgreSQL and Redis.")


def pytest_collection_modifyitems(config, items):
    if config.getoption("--postgresql"):
        items[:] = filter(uses_database, items)


def uses_database(test):
    """The pages' own tests already meet both databases, so few of the slow ones in a browser need to."""
    if "browser" in test.fixturenames:
        return test.get_closest_marker("both_databases")
    return DJANGO_FIXTURES & {*test.fixturenames} or test.get_closest_marker("django_db")


@pytest.fixture(scope="session")
def postgresql():
    with PostgreSQL() as server:
        yield server


@pytest.fixture
def work(db):
    """Call it to run every queued job in this process, and those that they start. Returns them as they ended."""
    from investigations.jobs import runner, sweeper
    from investigations.models import Job

    def run_queued():
        ran = []
        while True:
            ready = list(sweeper.ready_jobs().order_by("created_at").values_list("pk", flat=True))
            if not (turn := [job_id for job_id in ready if runner.execute(job_id)]):
                return list(Job.objects.filter(pk__in=ran, parent=None).order_by("created_at"))
            ran += turn

    return run_queued


@pytest.fixture(scope="session")
def county(tmp_path_factory):
    from investigations.pipeline.example import write_county

    folder = tmp_path_factory.mktemp("county")
    write_county(folder, permits=150)
    return folder


@pytest.fixture(scope="session")
def running_site(request, tmp_path_factory):
    with ExitStack() as stack:
        variables = {}
        if request.config.getoption("--postgresql"):
            variables = {"DATABASE_URL": stack.enter_context(new_database(request.getfixturevalue("postgresql").url))}
            variables |= stack.enter_context(Redis()).variables
        yield stack.enter_context(Site(tmp_path_factory.mktemp("site"), **variables)).start()


@pytest.fixture
def site(running_site):
    """One site serves the whole session, so use accounts of your own. A failing test shows what it logged."""
    logged = running_site.log.stat().st_size
    yield running_site
    print(running_site.log.read_bytes()[logged:].decode())


@pytest.fixture(scope="module")
def browser():
    """For one module only: Playwright keeps an event loop running, under which Django opens other connections."""
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium(), args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def new_page(browser):
    """Call it for a page with cookies of its own. What is left in `page.errors` at the end fails the test."""
    contexts, errors = [], []

    def open_page(**options):
        contexts.append(browser.new_context(**{"viewport": {"width": 1360, "height": 900}, **options}))
        page = contexts[-1].new_page()
        page.errors = errors
        # Chromium reports what the content security policy blocks, and files that fail to load, as console errors.
        page.on("console", lambda line: line.type == "error" and errors.append(f"{line.text} {line.location['url']}"))
        page.on("pageerror", lambda error: errors.append(str(error)))
        return page

    yield open_page
    seen = list(errors)
    for context in contexts:
        context.close()
    assert not seen


@pytest.fixture
def page(new_page):
    return new_page()


@pytest.fixture
def accessible():
    """Call it with a page to fail on any serious finding of axe-core."""
    from axe_playwright_python.sync_playwright import Axe

    def check(page):
        findings = Axe().run(page, options={"resultTypes": ["violations"], "preload": False}).response["violations"]
        serious = [
            f"{finding['id']} at {node['target']}: {node['failureSummary']}"
            for finding in findings
            if finding["impact"] in ("serious", "critical")
            for node in finding["nodes"]
        ]
        assert not serious, f"{page.url}\n" + "\n".join(serious)

    return check
