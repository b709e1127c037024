// Uploads files as they are dropped or chosen, each with its own bar, and scrolls to the sorted column or linked row.

import { OFFLINE, reason } from "./base.js";

let sending = 0;

const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

function send(form, file) {
  const bar = element("progress", { max: 1, value: 0, ariaLabel: `Uploading ${file.name}` });
  const stop = element("button", { type: "button", className: "quiet small", textContent: "Stop" });
  const heading = element("div", { className: "spread" });
  const item = element("li", { className: "stack tight" });
  const doing = element("span", { textContent: `Uploading ${file.name}` });
  heading.append(doing, stop);
  item.append(heading, bar);
  form.querySelector("ul").append(item);
  const fail = (text) => item.replaceChildren(element("p", { className: "notice error", role: "alert", textContent: text }));
  if (file.size > Number(form.dataset.limit)) {
    fail(`${file.name} is larger than the limit of ${Math.round(form.dataset.limit / 2 ** 20).toLocaleString("en")} MB. Zip it, or split it.`);
    return;
  }

  const body = new FormData(form);
  body.set("file", file);
  const request = new XMLHttpRequest();
  request.open("POST", form.action);
  request.setRequestHeader("HX-Request", "true");
  request.upload.onprogress = ({ loaded, total }) => (bar.value = loaded / total);
  // Once it has all been sent, stopping would only hide an upload that goes through.
  request.upload.onload = () => {
    stop.remove();
    doing.textContent = `Storing ${file.name}…`;
  };
  stop.onclick = () => request.abort();
  request.onabort = () => item.remove();
  request.onerror = () => fail(`${file.name} was not uploaded. ${OFFLINE}`);
  request.onload = () => {
    if (request.status === 413) return fail(`${file.name} is larger than this server accepts. Zip it, or split it.`);
    if (request.status !== 200) return fail(reason(request.getResponseHeader("Content-Type"), request.responseText));
    item.remove();
    const { next } = JSON.parse(request.responseText);
    if (next === location.pathname) document.body.dispatchEvent(new Event("uploaded"));
    else setTimeout(() => location.assign(next));
  };
  sending += 1;
  request.onloadend = () => (sending -= 1);
  request.send(body);
}

for (const form of document.querySelectorAll("form.upload")) {
  const input = form.elements.file;
  const zone = input.closest(".drop");
  const take = (files) => {
    for (const failure of form.querySelectorAll("li:has(.error)")) failure.remove();
    // There is one list, so files that come with it are what to check it against.
    const overflow = input.multiple ? form : document.querySelector("form.upload[data-purpose=other]");
    files.forEach((file, place) => (place ? overflow && send(overflow, file) : send(form, file)));
    input.value = "";
  };
  input.addEventListener("change", () => take([...input.files]));
  zone.addEventListener("dragenter", () => zone.classList.add("over"));
  zone.addEventListener("dragleave", () => zone.classList.remove("over"));
  zone.addEventListener("drop", (event) => {
    zone.classList.remove("over");
    take([...event.dataTransfer.files]);
  });
}

// A file dropped beside a zone would otherwise open in place of the page.
for (const name of ["dragover", "drop"]) addEventListener(name, (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
addEventListener("beforeunload", (event) => sending && event.preventDefault());

// After a long sort the table comes later than the page.
function showSorted() {
  const heading = document.querySelector("th[aria-sort]");
  if (heading) heading.scrollIntoView({ block: "nearest", inline: "center" });
  else document.addEventListener("htmx:after:settle", showSorted, { once: true });
}

showSorted();
document.querySelector("tr[aria-current] th")?.scrollIntoView({ block: "center" });
