// The review desk: what each key, click and form does.

import { toast } from "./base.js";
import { saveLabel, saved } from "./review/labels.js";
import { candidatesAfter, list, loadMore, rowOf, rows, rowsAfter } from "./review/list.js";
import { act, lead, leadId, open, openNext, pane, selectedRecord, stepRecord } from "./review/pane.js";
import { desk } from "./review/server.js";

const undos = [];
const keysOn = document.getElementById("keys-on");
let busy = Promise.resolve();
// The lead that stayed on the screen after her label, because the next one could not be fetched.
let stranded = null;

// One thing at a time and in order, so that a quick second key acts on the lead that the first one opened.
function inTurn(work) {
  busy = busy.then(work).catch((error) => toast(error.message, "error"));
}

async function show(id) {
  await saved(); // Or the lead would open without the label that she has just given it.
  await open([id]);
}

async function moveOn() {
  const candidates = await candidatesAfter(leadId());
  if (candidates.length) return openNext(candidates);
  await show(leadId());
  toast("That was the last lead of this list.");
}

async function step(forward) {
  const row = forward ? (await rowsAfter(leadId()))[0] : rows()[rows().indexOf(rowOf(leadId())) - 1];
  if (row) await (forward ? openNext([row.dataset.lead]) : show(row.dataset.lead));
}

async function label(value) {
  if (!pane.querySelector(".scale")) return;
  const [id, before, name] = [leadId(), lead().dataset.label, pane.querySelector("h2").textContent];
  lead().dataset.label = value;
  saveLabel(id, name, value);
  undos.push(async () => {
    stranded = null;
    saveLabel(id, name, before);
    await show(id);
  });
  stranded = value === "" ? null : lead();
  await (value === "" ? show(id) : moveOn());
}

// A key that was meant for the next lead must not overwrite the label of a stranded one.
async function labelByKey(value) {
  if (lead() !== stranded) return label(value);
  await moveOn();
  toast("Leadline is back. That key gave no label, because this lead was not showing yet.");
}

async function send(form, submitter) {
  const [id, fields] = [leadId(), Object.fromEntries(new FormData(form, submitter))];
  const before = {
    verdict: () => ({ same: form.getAttribute("data-verdict") }), // A field named "dataset" hides form.dataset.
    assign: () => ({ assignee: form.querySelector("option[selected]")?.value ?? "" }),
  }[fields.action]?.();
  await act(id, fields);
  if (before) undos.push(() => act(id, { ...fields, ...before }));
}

async function undo() {
  if (!undos.length) return toast("There is nothing to undo.");
  await undos.pop()();
  toast("Undone.");
}

async function answer(key) {
  const button = selectedRecord()?.querySelector(`[data-answer="${key}"]`);
  if (button?.ariaPressed === "false") await send(button.form, button);
}

async function take() {
  const form = pane.querySelector("#assign");
  if (!form) return;
  form.assignee.value = form.dataset.me;
  await send(form);
}

const IN_TURN = {
  ...Object.fromEntries([..."0123456789"].map((digit) => [digit, () => labelByKey(digit)])),
  t: () => labelByKey("10"),
  j: () => step(true),
  k: () => step(false),
  s: moveOn,
  z: undo,
  y: () => answer("y"),
  n: () => answer("n"),
  a: take,
  x: () => rowOf(leadId())?.querySelector("input")?.click(),
  "]": () => stepRecord(1),
  "[": () => stepRecord(-1),
};
// These move the focus, so they cannot wait: the next key is already text.
const AT_ONCE = {
  c: () => pane.querySelector("#note")?.focus(),
  f: () => document.getElementById("filters").showModal(),
  "/": () => document.getElementById("search").select(),
  "?": () => document.getElementById("help").showModal(),
};

document.addEventListener("keydown", (event) => {
  const [key, { target }] = [event.key.toLowerCase(), event];
  if (document.querySelector("dialog[open]")) return;
  if (target.matches("input:not([type=checkbox]), textarea, select")) {
    if (key === "escape") target.blur();
    if (key === "enter" && (event.ctrlKey || event.metaKey)) target.form.requestSubmit();
    return;
  }
  // A key that is held down must not label a run of leads that she has never seen.
  const held = event.repeat && !"jk[]".includes(key);
  const chord = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
  if (!keysOn.checked || held || chord) return;
  if (key in AT_ONCE) AT_ONCE[key]();
  else if (key in IN_TURN && leadId()) inTurn(IN_TURN[key]);
  else return;
  event.preventDefault();
});

list.addEventListener("click", (event) => {
  if (event.target.closest("[data-more]")) return inTurn(loadMore);
  if (!event.target.closest("a") || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  inTurn(async () => {
    await show(event.target.closest("li").dataset.lead);
    desk.dataset.reading = "";
  });
});

pane.addEventListener("click", ({ target }) => {
  const pressed = target.closest("button")?.dataset ?? {};
  if ("label" in pressed) inTurn(() => label(pressed.label));
  if ("key" in pressed) inTurn(IN_TURN[pressed.key]);
  if ("allRows" in pressed) inTurn(() => open([leadId()], [["all_rows", ""]]));
  if ("toList" in pressed) delete desk.dataset.reading;
});

pane.addEventListener("submit", (event) => {
  event.preventDefault();
  // A second click finds its form already replaced.
  inTurn(() => event.target.isConnected && send(event.target, event.submitter));
});

document.getElementById("retrain")?.addEventListener("submit", (event) => {
  event.preventDefault();
  inTurn(async () => ((await saved()) ? event.target.submit() : toast("Save your labels before you retrain.", "error")));
});

keysOn.checked = localStorage.getItem("keys") !== "off";
keysOn.addEventListener("change", () => localStorage.setItem("keys", keysOn.checked ? "on" : "off"));
