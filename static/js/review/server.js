// The desk's requests. Each names the ranking that the page began with, so that the queue never reshuffles.

import { OFFLINE, reason } from "../base.js";

export const desk = document.getElementById("desk");
const PATIENCE = 15000;
// What a proxy answers while the server is away, and the server while its database is.
const AWAY = [502, 503, 504];

// A failure that may pass by itself, unlike a refusal.
export class Outage extends Error {}

function offline() {
  throw new Outage(OFFLINE);
}

async function request(url, options) {
  const headers = { "HX-Request": "true", "X-CSRFToken": desk.dataset.csrf };
  const reply = await fetch(url, { ...options, headers, signal: AbortSignal.timeout(PATIENCE) }).catch(offline);
  const body = await reply.text().catch(offline);
  const Failure = AWAY.includes(reply.status) ? Outage : Error;
  if (!reply.ok) throw new Failure(reason(reply.headers.get("Content-Type"), body));
  const holder = document.createElement("template");
  holder.innerHTML = body;
  return holder.content;
}

export const get = (url) => request(url);

export function post(url, fields) {
  const body = new URLSearchParams(fields);
  body.append("ranking", desk.dataset.ranking);
  if ("unlabelled" in desk.dataset) body.append("unlabelled", "");
  return request(url, { method: "POST", body });
}
