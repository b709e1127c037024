"""Time the running site as its users call it: upload to queue, every page, the next lead, Retrain and the export.

    python -m benchmarks.desk leads [COUNT]      one generated dataset of 1,000,000 rows, ranked row by row
    python -m benchmarks.desk county [FOLDER]    a generated county, or a folder's permits, parcels and utilities.csv

All of it goes through Chromium, on the embedded default.
"""

import re
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
from playwright.sync_api import sync_playwright

from benchmarks.actions import timed
from benchmarks.installation import EDITOR, installation
from investigations.pipeline.example import write_county
from tests.harness.processes import chromium

PAGES = ["review/", "review/?all", "review/?search=oak", "review/?labelled=nobody&where=score>1", "review/?sort=tails"]
PAGES += ["overview/", "activity/", "files/", "matches/", "measures/", "model/", "model/history/", "people/"]
LABELS = 200
PATIENCE = 180_000


def write_leads(folder, count):
    rng = np.random.default_rng(0)
    words = np.array(["Oak", "Elm", "Ash", "Fir", "Yew", "Bay", "Box", "Fig"])
    amounts = np.exp(rng.normal(size=(count, 4)) @ rng.normal(0, 0.4, (4, 20)) + rng.normal(5, 0.2, (count, 20))).round(
        2
    )
    columns = {
        "account_id": np.char.add("A", rng.permutation(count).astype(str)),
        "owner_name": np.char.add(
            np.char.add(rng.choice(words, count), " Holdings "), rng.integers(99999, size=count).astype(str)
        ),
        "kind": rng.choice(words, count),
    }
    pyarrow.csv.write_csv(
        pa.table(columns | {f"amount {n}": amounts[:, n] for n in range(20)}), folder / "accounts.csv"
    )
    return [folder / "accounts.csv"]


def upload_and_rank(page, files):
    page.get_by_label("Name").fill("Benchmark")
    page.get_by_role("button", name="Start an investigation").click()
    root = page.url.removesuffix("files/")
    page.get_by_label("Drop your list here").set_input_files(files[0])
    page.get_by_label("Drop other files here").set_input_files(files[1:])
    page.get_by_text(re.compile(r"\d rows and")).nth(len(files) - 1).wait_for()
    page.locator("#onward a").click()
    page.wait_for_load_state("networkidle")  # The fields are guessed after the page has loaded.
    page.locator("#matching button.primary").click()
    page.locator(".job").wait_for()
    page.goto(f"{root}review/")
    page.locator("article.lead").wait_for()


# From the key until the frame with the next lead has been drawn, as the browser measures it.
PRESS = """key => new Promise(done => {
    const start = performance.now();
    const watcher = new MutationObserver(() => {
        watcher.disconnect();
        requestAnimationFrame(() => setTimeout(() => done(performance.now() - start)));
    });
    watcher.observe(document.getElementById("pane"), {childList: true});
    document.body.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true}));
})"""


def measure(page, files):
    print(f"upload to ranked queue   {timed(lambda: upload_and_rank(page, files)):8.1f} s")
    root, rng = page.url.partition("review/")[0], np.random.default_rng(0)
    page.wait_for_load_state("networkidle")  # The lead is drawn before the script that hears the keys has loaded.
    waits = []
    for key in rng.choice(list("0012t9"), LABELS):
        waits.append(page.evaluate(PRESS, str(key)))
        page.wait_for_timeout(100)
    print(f"next lead, median and 95th percentile   {np.median(waits):.0f} and {np.percentile(waits, 95):.0f} ms")

    def retrain():
        page.get_by_role("button", name="Retrain").click()
        page.get_by_text("Retrained on").wait_for()

    print(f"Retrain, click to queue  {timed(retrain):8.1f} s")
    for address in PAGES:
        times = [
            1000 * timed(lambda url=root + address: page.request.get(url, fail_on_status_code=True)) for _ in range(6)
        ]
        print(f"{address:40} {np.median(times[1:]):5.0f} ms, the first time {times[0]:.0f} ms")

    def export(button):
        """Until the finished file begins to arrive."""
        page.goto(f"{root}review/")
        page.get_by_role("button", name="Export").click()
        began = time.perf_counter()
        with page.expect_download() as download:
            page.get_by_role("button", name=button).click()
            if "/exports/" in page.url:
                page.get_by_role("link", name="Download").click()
        download.value.cancel()
        return time.perf_counter() - began

    print(f"CSV of every lead        {export('Download CSV'):8.1f} s")
    print(f"The same for Excel       {export('Download Excel'):8.1f} s")


def main(kind, argument=None):
    with tempfile.TemporaryDirectory() as scratch, installation() as site, sync_playwright() as playwright:
        folder = Path(argument if kind == "county" and argument else scratch)
        if kind == "leads":
            files = write_leads(folder, int(argument or 1_000_000))
        else:
            if not argument:
                write_county(folder, permits=20_000)
            files = [folder / f"{name}.csv" for name in ("permits", "parcels", "utilities")]
        page = playwright.chromium.launch(executable_path=chromium()).new_page()
        page.set_default_timeout(PATIENCE)
        site.sign_in(page, EDITOR)
        page.goto(site.url)
        measure(page, files)


if __name__ == "__main__":
    if sys.argv[1:2] not in (["leads"], ["county"]):
        sys.exit(__doc__)
    main(*sys.argv[1:])
