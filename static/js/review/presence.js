// Which lead she has open, which is kept for her next, and who else is looking at which.

import { saved } from "./labels.js";
import { candidatesAfter, showLooking } from "./list.js";
import { post } from "./server.js";

const presence = document.getElementById("presence");
const HEARTBEAT = 30000;
// After a missed heartbeat the next lead may have changed, or gone to a colleague.
const FRESH_FOR = 45000;
let current = null;
let ahead = Promise.resolve();

function showPresence() {
  const names = new Map([...presence.querySelectorAll("data")].map((seen) => [seen.value, seen.textContent]));
  const warning = document.getElementById("looking");
  showLooking(names);
  warning.hidden = !names.has(current);
  warning.firstElementChild.textContent = names.get(current) ?? "";
}

async function renew(id) {
  if (id !== current) return; // She has moved on while this waited its turn.
  const [candidates, at] = [await candidatesAfter(id), Date.now()];
  const reply = await post("hold/", [["lead", id], ...candidates.map((next) => ["next", next])]);
  const lead = reply.querySelector(".lead");
  lead?.remove();
  presence.replaceChildren(reply);
  showPresence();
  return lead && { lead, at };
}

// Her labels go first: the server would be slower to save one while it drew a lead.
// A failure only frees the lead for others; anything she does will report a lost connection.
export function hold(id) {
  current = id;
  ahead = ahead.then(saved).then(() => renew(id)).catch(() => {});
}

// The lead that was kept for her, ready to show, if it is one of these.
export async function kept(ids) {
  const { lead, at } = (await ahead) ?? {};
  return lead && Date.now() - at < FRESH_FOR && ids.includes(lead.dataset.lead) ? lead : null;
}

setInterval(() => !document.hidden && current && hold(current), HEARTBEAT);
