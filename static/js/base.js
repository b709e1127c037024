// What every page shares: the toast, slow and failed requests, confirmations, dialogs and forms that send themselves.

import "./typing.js";

let fading;

export function toast(text, kind = "") {
  const box = document.getElementById("toast");
  box.className = `notice toast ${kind}`;
  box.textContent = text;
  box.hidden = false;
  clearTimeout(fading);
  fading = setTimeout(() => (box.hidden = true), kind === "error" ? 10000 : 3500);
}

// Refusals come as plain text; anything else is a failure that has nothing to tell the reader.
export function reason(contentType, body) {
  return contentType?.startsWith("text/plain") ? body : "Something went wrong on the server. Try again.";
}

export const OFFLINE = "Leadline cannot be reached. Check your connection.";

document.addEventListener("htmx:after:request", (event) => {
  const { response, text } = event.detail.ctx;
  if (response.status < 400) return;
  // The noSwap setting is not enough: htmx would still act on out-of-band markup that a refusal quotes.
  event.preventDefault();
  toast(reason(response.headers.get("Content-Type"), text), "error");
});

// Every exception in htmx comes here. The connection is at fault only if no whole reply arrived.
document.addEventListener("htmx:error", ({ detail: { ctx } }) => {
  if (ctx && ctx.text === undefined) toast(OFFLINE, "error");
});

// htmx runs the scripts in what it swaps in, and the content security policy stops only the inline ones.
document.addEventListener("htmx:before:swap", ({ detail: { tasks } }) => {
  for (const { fragment } of tasks) fragment.querySelectorAll("script").forEach((script) => script.remove());
});

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? event.target.getAttribute("data-confirm");
  if (question && !confirm(question)) event.preventDefault();
}, true);

// Draws the waiting line until the next page comes. After a download none does.
document.addEventListener("submit", ({ defaultPrevented, target }) => {
  if (!defaultPrevented && !target.hasAttribute("data-downloads")) document.body.classList.add("leaving");
});
addEventListener("pageshow", () => document.body.classList.remove("leaving"));

document.addEventListener("change", ({ target }) => {
  if (target.matches("[data-submit]")) target.form.requestSubmit();
});

document.addEventListener("click", async ({ target }) => {
  const opener = target.closest("[data-opens]");
  if (opener) document.getElementById(opener.dataset.opens).showModal();
  if (target.closest("[data-closes]")) target.closest("dialog").close();
  const copier = target.closest("[data-copy]");
  if (copier) {
    await navigator.clipboard.writeText(copier.dataset.copy);
    toast("Copied.");
  }
});

function drawCharts() {
  if (document.querySelector(".chart[data-spec]")) import("./charts.js").then((charts) => charts.draw());
}

document.addEventListener("htmx:after:settle", drawCharts);
drawCharts();
