"""One investigation on a real site, as a user of the REST API sees it."""

import mmap
import threading
import tomllib
import uuid
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.client import HTTPException

from tests.harness.processes import wait_for
from tests.harness.site import Site

NAME = "Rentals"


@dataclass
class Client:
    site: Site
    token: str
    id: str

    @classmethod
    def create(cls, site, token):
        return cls(site, token, site.request("/api/v1/investigations/", token, "POST", {"name": NAME}).json()["id"])

    def request(self, method, path, body=None, headers=None):
        return self.site.request(f"/api/v1/investigations/{self.id}/{path}", self.token, method, body, headers)

    def json(self, method, path, body=None, headers=None):
        reply = self.request(method, path, body, headers)
        assert reply.status < 300, (reply.status, reply.body)
        return reply.json()

    def upload(self, path):
        """The job that reads it."""
        # Mapped, or the copying of a large file would be timed as the site's.
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
            return self.send_file("datasets/", path.name, content)["job"]

    def send_file(self, address, name, content):
        mark = uuid.uuid4().hex
        head = f'--{mark}\r\nContent-Disposition: form-data; name="file"; filename="{name}"\r\n\r\n'
        pieces = (head.encode(), content, f"\r\n--{mark}--\r\n".encode())
        headers = {"Content-Type": f"multipart/form-data; boundary={mark}", "Content-Length": sum(map(len, pieces))}
        return self.json("POST", address, map(memoryview, pieces), headers)

    def load(self, recipe_file):
        """Upload a recipe's files, wait until they are read, and set the recipe."""
        recipe = tomllib.loads(recipe_file.read_text())
        for job in [self.upload(recipe_file.parent / dataset["file"]) for dataset in recipe["datasets"].values()]:
            self.finish(job)
        self.json("PUT", "recipe/", recipe)
        return self

    def retrain(self):
        return self.json("POST", "rankings/", {})["job"]

    def relink(self, seed):
        """A seed that has not been used makes every stage run again."""
        self.json("PUT", "recipe/", {**self.json("GET", "recipe/"), "seed": seed})
        return self.retrain()

    def job(self, job):
        reply = self.request("GET", f"jobs/{job}/")
        return reply.json() if reply.status == 200 else {"state": f"HTTP {reply.status}", "finished_at": None}

    def finish(self, job, state="done", seconds=180):
        wait_for(lambda: self.job(job)["finished_at"], "a job to end", seconds, pause=0.2)
        ended = self.job(job)
        assert ended["state"] == state, f"{ended}\n{self.site.log.read_text()}"
        return ended

    def ranking(self):
        return self.json("GET", "")["ranking"]

    def leads(self):
        return [(lead["id"], lead["score"]) for lead in self.json("GET", "leads/?limit=100")["results"]]

    def labels(self):
        return {lead["id"]: lead["my_label"] for lead in self.json("GET", "leads/?limit=200")["results"]}

    @contextmanager
    def labelling(self):
        """Gives leads one label each while the block runs. Yields those that the server acknowledged."""
        saved, over, leads = {}, threading.Event(), list(self.labels())

        def label():
            for number, lead in enumerate(leads):
                with suppress(OSError, HTTPException):
                    if self.request("PUT", f"leads/{lead}/label/", {"value": number % 11}).status < 300:
                        saved[lead] = number % 11
                if over.wait(0.03):
                    return

        thread = threading.Thread(target=label)
        thread.start()
        try:
            wait_for(lambda: len(saved) >= 5, "some labels")
            yield saved
        finally:
            over.set()
            thread.join()
