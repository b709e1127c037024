// Saving labels behind her back, in order, and saying so plainly when one could not be saved.

import { rowOf, showLabel, showMarks } from "./list.js";
import { Outage, post } from "./server.js";

const banner = document.getElementById("unsaved");
const unsaved = new Map();
const RETRY_EVERY = 5000;
let saving = Promise.resolve();
let waiting = 0;

function report() {
  const labels = [...unsaved.values()];
  const names = labels.map(({ name }) => name).join(", ");
  const causes = [...new Set(labels.map(({ error }) => error.message))].join(" ");
  banner.hidden = !unsaved.size;
  if (unsaved.size) banner.firstElementChild.textContent = `Your label was not saved for ${names}. ${causes}`;
}

export function saveLabel(id, name, value) {
  showLabel(id, value);
  waiting += 1;
  saving = saving.then(async () => {
    try {
      const changed = rowOf(id)?.querySelector("[data-changed]");
      const reply = await post(`leads/${id}/label/`, changed ? { value, row: "" } : { value });
      if (changed) showMarks(reply.querySelector("li"));
      unsaved.delete(id);
      document.querySelector("#retrain .minor")?.replaceChildren("There are new labels to learn from.");
    } catch (error) {
      unsaved.set(id, { name, value, error });
    }
    waiting -= 1;
    rowOf(id)?.classList.toggle("unsaved", unsaved.has(id));
    report();
  });
}

// Resolves, once every label given so far has been tried, to whether all of them were saved.
export const saved = () => saving.then(() => !unsaved.size);

function retry(wanted) {
  if (waiting) return; // A newer label for the same lead may be on its way.
  for (const [id, { name, value, error }] of unsaved) if (wanted(error)) saveLabel(id, name, value);
}

banner.querySelector("button").addEventListener("click", () => retry(() => true));
setInterval(() => retry((error) => error instanceof Outage), RETRY_EVERY);
addEventListener("beforeunload", (event) => (waiting || unsaved.size) && event.preventDefault());
