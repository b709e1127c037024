// The lead on the right.

import { highlight, showMarks } from "./list.js";
import { hold, kept } from "./presence.js";
import { desk, post } from "./server.js";

export const pane = document.getElementById("pane");
// Unsent notes, and which folds she has opened, outlast a move to another lead.
const drafts = new Map();
const folds = new Map();
let draftAtFocus = "";

export const lead = () => pane.querySelector(".lead");
export const leadId = () => lead()?.dataset.lead;
const records = () => [...pane.querySelectorAll("[data-record]")].filter((record) => record.checkVisibility());
export const selectedRecord = () => pane.querySelector(".record.selected");

export function selectRecord(record) {
  selectedRecord()?.classList.remove("selected");
  record?.classList.add("selected");
}

export function stepRecord(step) {
  const record = records()[records().indexOf(selectedRecord()) + step];
  record?.focus();
}

// C does not wait its turn, so a lead can arrive while she writes. Without the focus, the rest would act as keys.
function carryOnWriting(old, oldId, note) {
  const before = draftAtFocus;
  note.focus();
  if (oldId === leadId()) return note.setSelectionRange(old.selectionStart, old.selectionEnd);
  if (!old.value.startsWith(before)) return;
  // Like any key, the words belong to the lead that the key before them opened.
  note.value += old.value.slice(before.length);
  drafts.set(oldId, before).set(leadId(), note.value);
}

function show(fresh, { noteSent = false } = {}) {
  const [writing, oldId] = [!noteSent && pane.querySelector("#note:focus"), leadId()];
  const same = fresh.dataset.lead === leadId();
  const top = same ? pane.querySelector(".lead-body").scrollTop : 0;
  const selected = same && selectedRecord()?.dataset.record;
  const hadFocus = pane.contains(document.activeElement);
  pane.replaceChildren(fresh);
  for (const fold of pane.querySelectorAll("[data-remember]")) fold.open = folds.get(fold.dataset.remember) ?? fold.open;
  const note = pane.querySelector("#note");
  if (note) note.value = drafts.get(leadId()) ?? "";
  const again = [...pane.querySelectorAll("[data-record]")].find((record) => record.dataset.record === selected);
  again?.closest("details")?.setAttribute("open", "");
  selectRecord(again ?? records()[0]);
  pane.querySelector(".lead-body").scrollTop = top;
  if (writing && note) carryOnWriting(writing, oldId, note);
  else if (hadFocus) pane.querySelector(".lead-body").focus({ preventScroll: true });
  showMarks(lead().querySelector("template").content.querySelector("li"));
  highlight(leadId());
  history.replaceState(null, "", `?${[desk.dataset.query, `lead=${leadId()}`].filter(Boolean).join("&")}`);
  hold(leadId());
}

// Opens the first of these leads that no colleague has open.
export async function open(ids, options = []) {
  show((await post("open/", [...ids.map((id) => ["lead", id]), ...options])).querySelector(".lead"));
}

export async function openNext(ids) {
  const ready = await kept(ids);
  return ready ? show(ready) : open(ids);
}

export async function act(id, fields) {
  const fragment = await post(`leads/${id}/`, fields);
  const isNote = fields.action === "note";
  if (isNote) drafts.delete(id);
  show(fragment.querySelector(".lead"), { noteSent: isNote });
  if (isNote) pane.querySelector("form:has(#note) ~ .list > li")?.scrollIntoView({ block: "nearest" });
}

pane.addEventListener("input", ({ target }) => target.id === "note" && drafts.set(leadId(), target.value));
pane.addEventListener("focusin", ({ target }) => target.id === "note" && (draftAtFocus = target.value));
pane.addEventListener("focusin", ({ target }) => target.closest("[data-record]") && selectRecord(target.closest("[data-record]")));
pane.addEventListener("click", ({ target }) => {
  const fold = target.closest("summary")?.parentElement;
  if (fold?.dataset.remember) folds.set(fold.dataset.remember, !fold.open);
});
if (leadId()) hold(leadId());
highlight(leadId());
selectRecord(records()[0]);
