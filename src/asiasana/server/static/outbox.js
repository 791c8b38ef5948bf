// Changes go to the server one at a time, in order, and stay in the browser until it has them.

import { json, pause } from "./http.js";
import { inBrowser } from "./memory.js";
import { noteTrouble } from "./notices.js";

const PATIENCE = 30000; // milliseconds before a change is sent again

/** Each has an `id`, a `path` and a `body`, and whatever else its sender gave it. */
export const waiting = [];

let box, listeners;
let latest = 0;
let sending = false;
let failing = false;
const watchers = [];

/** Also sends what an earlier visit left unsent. The listeners are `saved` and `refused`. */
export function openOutbox(name, given) {
  [box, listeners] = [`outbox/${name}/`, given];
  waiting.push(...inBrowser.all(box).map((each) => JSON.parse(each)));
  deliver();
}

export function send(path, body, facts = {}) {
  latest = Math.max(latest + 1, Date.now());
  const id = `${latest}-${Math.random().toString(36).slice(2)}`;
  waiting.push({ id, path, body: { ...body, change: id }, ...facts });
  deliver();
  inBrowser.set(box + id, JSON.stringify(waiting.at(-1)));
}

/** Resolves to true when all is saved, or to false when that cannot be had now. */
export function settled() {
  return waiting.length && !failing ? new Promise((tell) => watchers.push(tell)) : Promise.resolve(!waiting.length);
}

async function deliver() {
  noteTrouble({ unsaved: waiting.length });
  if (sending) return;
  for (sending = true; waiting.length; ) {
    const [change] = waiting;
    const { reply, error } = await json(change.path, { body: change.body, signal: AbortSignal.timeout(PATIENCE) })
      .then((reply) => ({ reply }), (error) => ({ error }));
    failing = Boolean(error) && !isFinal(error);
    if (!failing) inBrowser.remove(box + waiting.shift().id);
    noteTrouble({ unsaved: waiting.length, refusal: failing ? error : null });
    if (!failing) listeners[error ? "refused" : "saved"](change, error ?? reply);
    if (failing || !waiting.length) for (const tell of watchers.splice(0)) tell(!failing);
    if (failing) await pause();
  }
  sending = false;
}

/** Whether the server itself has said that it will never take this. */
const isFinal = ({ status, code, foreign }) =>
  !foreign && ([400, 409, 413, 500].includes(status) || code === "no_document");

addEventListener("beforeunload", (event) => waiting.length && event.preventDefault());
