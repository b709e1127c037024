// The rows on the left.

import { desk, get } from "./server.js";

export const list = document.getElementById("rows");
// The next rows are fetched this far before they are needed.
const AHEAD = 15;
const MOST_CANDIDATES = 30;
let loading = null;

export const rows = () => [...list.querySelectorAll("li[data-lead]")];
export const rowOf = (id) => list.querySelector(`li[data-lead="${id}"]`);

export function loadMore() {
  const button = list.querySelector("[data-more]");
  if (!button) return Promise.resolve();
  loading ??= get(button.dataset.more)
    .then((more) => button.parentElement.replaceWith(more))
    .finally(() => (loading = null));
  return loading;
}

export async function rowsAfter(id) {
  const following = () => rows().slice(rows().indexOf(rowOf(id)) + 1);
  if (!following().length) await loadMore();
  else if (following().length < AHEAD) loadMore().catch(() => {}); // Tried again when a row is really missing.
  return following();
}

// The leads that she may be handed after this one, best first.
export async function candidatesAfter(id) {
  const following = await rowsAfter(id);
  // A lead that is back in the queue because it changed still has her old label.
  const fresh = following.filter((row) => !row.classList.contains("done"));
  const isShared = "queue" in desk.dataset || "unlabelled" in desk.dataset;
  const some = isShared && fresh.length ? fresh.slice(0, MOST_CANDIDATES) : following.slice(0, 1);
  return some.map((row) => row.dataset.lead);
}

export function highlight(id) {
  list.querySelector("[aria-current]")?.removeAttribute("aria-current");
  rowOf(id)?.setAttribute("aria-current", "true");
  rowOf(id)?.scrollIntoView({ block: "nearest" });
}

export function showLabel(id, value) {
  const row = rowOf(id);
  if (!row) return;
  row.dataset.label = row.querySelector(".mine").textContent = value;
  row.classList.toggle("done", value !== "");
  if (!("queue" in desk.dataset)) return;
  const total = document.getElementById("total");
  total.textContent = (total.dataset.total - list.querySelectorAll(".done").length).toLocaleString("en");
}

export function showMarks(fresh) {
  rowOf(fresh.dataset.lead)?.querySelector(".marks").replaceWith(fresh.querySelector(".marks"));
}

export function showLooking(names) {
  for (const row of rows()) {
    const name = names.get(row.dataset.lead);
    Object.assign(row.querySelector(".looking"), { hidden: !name, textContent: name ? `${name} is looking` : "" });
  }
}

function showTicked() {
  const count = list.querySelectorAll("input:checked").length;
  Object.assign(document.getElementById("many-button"), { hidden: !count, textContent: `Act on ${count}…` });
}

list.addEventListener("change", showTicked);
document.getElementById("tick-all")?.addEventListener("change", ({ target }) => {
  for (const box of list.querySelectorAll("input")) box.checked = target.checked;
  showTicked();
});
