from contextlib import closing
from http.client import HTTPConnection

from tests.harness.client import Client
from tests.harness.site import Site


def test_a_real_site_serves_a_styled_accessible_page(site, page, accessible):
    site.sign_in(page, "newcomer@example.org")
    assert page.goto(site.url).ok
    assert page.url == f"{site.url}/"
    assert page.evaluate("document.styleSheets[0].cssRules.length") > 0
    accessible(page)


def test_the_demo_is_built_with_no_server_running(tmp_path):
    with Site(tmp_path) as site:
        investigation = site.run("demo", "--owner=edith@example.org")
        client = Client(site.start("--no-workers"), site.run("token", "edith@example.org"), investigation)
        assert len(client.leads()) == 100
        assert {job["state"] for job in client.json("GET", "jobs/")["results"]} == {"done"}


def test_behind_a_tls_proxy_plain_requests_are_sent_on_and_cookies_are_secure(tmp_path):
    with Site(tmp_path, LEADLINE_URL="https://leads.example.org") as site:
        site.start("--no-workers")

        def get(path, **headers):
            with closing(HTTPConnection("127.0.0.1", site.port)) as connection:
                connection.request("GET", path, headers={"Host": "leads.example.org", **headers})
                return connection.getresponse()

        proxied = {"X-Forwarded-Proto": "https", "X-Forwarded-For": "127.0.0.2"}
        assert get("/").headers["Location"] == "https://leads.example.org/"
        sign_in = get(get("/", **proxied).headers["Location"], **proxied)
        assert sign_in.status == 200
        assert "max-age" in sign_in.headers["Strict-Transport-Security"]
        assert get("/", Host="other.example.org", **proxied).status == 400
        link = site.log.read_text().partition("first account here: https://leads.example.org")[2].split()[0]
        assert "Secure" in get(link, **proxied).headers["Set-Cookie"]
