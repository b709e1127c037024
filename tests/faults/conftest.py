import shutil

import pytest

from tests.harness.client import Client
from tests.harness.site import Site


@pytest.fixture(scope="session")
def ranked_once(tmp_path_factory, county):
    with Site(tmp_path_factory.mktemp("ranked")) as site:
        client = Client.create(site.start(), site.token("edith@example.org")).load(county / "recipe.toml")
        client.finish(client.retrain())
    return client


@pytest.fixture
def ranked(ranked_once, tmp_path):
    """A client of an embedded site, not yet started, that holds a ranked investigation."""
    with Site(tmp_path) as site:
        shutil.copytree(ranked_once.site.data, site.data)
        yield Client(site, ranked_once.token, ranked_once.id)
