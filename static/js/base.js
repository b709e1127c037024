// What every page shares: the toast, failed requests, confirmations, dialogs and forms that send themselves.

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

document.addEventListener("htmx:responseError", ({ detail: { xhr } }) =>
  toast(reason(xhr.getResponseHeader("Content-Type"), xhr.responseText), "error"),
);
document.addEventListener("htmx:sendError", () => toast(OFFLINE, "error"));

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? event.target.getAttribute("data-confirm");
  if (question && !confirm(question)) event.preventDefault();
}, true);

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

document.addEventListener("htmx:afterSettle", drawCharts);
drawCharts();
