"""25 people labelling while link jobs run one after another, on each database.

    python -m benchmarks.reviewers 20000

The size is a number of permits in an invented county, or a folder with recipe.toml. Each person sends what the review
desk sends: her label, and then the request that draws the lead after her next.
"""

import json
import random
import statistics
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from urllib.parse import urlencode

import click

from benchmarks.installation import LONGEST_JOB_SECONDS, county, installation, new_investigation

REVIEWERS = 25
# A quick reviewer reads a lead in this many seconds.
PACE = (2, 6)
LEADS_REVIEWED = 1000
CSRF_SECRET = "benchmark".ljust(32, "0")


@click.command(help=__doc__)
@click.argument("size")
@click.option("--seconds", default=60, help="Link jobs follow each other for this long.")
@click.option("--earlier", default=800, help="How many other leads each person has labelled before.")
def main(size, seconds, earlier):
    with county(size) as folder:
        for name, postgresql in {"SQLite": False, "PostgreSQL": True}.items():
            with installation(postgresql) as site:
                client = new_investigation(site).load(folder / "recipe.toml")
                client.finish(client.retrain(), seconds=LONGEST_JOB_SECONDS)
                labels, panes = label_while_linking(client, sign_in_team(client, earlier), seconds)
            print(f"{name}:\n  labels: {in_words(labels)}\n  next leads: {in_words(panes)}")


def in_words(replies):
    times = [took * 1000 for took, _ in replies]
    return (
        f"{len(replies)}, with {sum(status >= 300 for _, status in replies)} errors;"
        f" median {statistics.median(times):.0f} ms, 95% within {statistics.quantiles(times, n=20)[-1]:.0f} ms,"
        f" slowest {max(times):.0f} ms"
    )


def sign_in_team(client, earlier):
    """Each reviewer's session."""
    emails = [f"reviewer{number}@example.org" for number in range(REVIEWERS)]
    sessions = [client.site.session(email) for email in emails]
    client.site.python(f"""
        import random
        from investigations.models import Membership, User
        from investigations.selectors.leads import Leads
        from investigations.services import decisions
        chance = random.Random(0)
        for user in User.objects.filter(email__in={json.dumps(emails)}):
            leads = Leads(Membership.objects.create(investigation_id={client.id!r}, user=user, role="reporter"))
            others = leads.stored.order[{LEADS_REVIEWED}:].tolist()
            if chosen := chance.sample(others, min({earlier}, len(others))):
                decisions.label(leads, {{position: chance.randrange(11) for position in chosen}})
    """)
    return sessions


def label_while_linking(client, sessions, seconds):
    """The time and the status of each label, and of each next lead."""
    over, ranking, labels, panes = threading.Event(), client.ranking(), [], []
    leads = [lead["id"] for lead in client.json("GET", f"leads/?limit={LEADS_REVIEWED}")["results"]]

    def post(number, replies, path, **fields):
        headers = {
            "Cookie": f"sessionid={sessions[number]}; csrftoken={CSRF_SECRET}",
            "X-CSRFToken": CSRF_SECRET,
            "HX-Request": "true",
            "Content-Type": "application/x-www-form-urlencoded",
        }
        body, began = urlencode({"ranking": ranking, **fields}, doseq=True).encode(), time.perf_counter()
        reply = client.site.request(f"/i/{client.id}/review/{path}", "", "POST", body, headers)
        replies.append((time.perf_counter() - began, reply.status))

    def review(number):
        chance, mine = random.Random(number), leads[number::REVIEWERS]
        for place, lead in enumerate(mine[:-1]):
            if over.wait(chance.uniform(*PACE)):
                return
            post(number, labels, f"leads/{lead}/label/", value=chance.randrange(11))
            post(number, panes, "hold/", lead=mine[place + 1], next=mine[place + 2 :])

    with ThreadPoolExecutor(REVIEWERS) as pool:
        team = pool.map(review, range(REVIEWERS))
        try:
            until, seeds = time.monotonic() + seconds, count(100)
            while time.monotonic() < until:
                client.finish(client.relink(next(seeds)), seconds=LONGEST_JOB_SECONDS)
        finally:
            over.set()
        list(team)  # Raises what any of them met.
    return labels, panes


if __name__ == "__main__":
    main()
