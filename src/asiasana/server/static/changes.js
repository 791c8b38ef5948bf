// A review as the server has it, with the changes that are still on their way there.

import { json } from "./http.js";
import { openOutbox, send, settled, waiting } from "./outbox.js";
import { keyOf, reviewPath, state, who } from "./state.js";

const acknowledged = new Map(); // the server's latest word on each review

const reviewKey = (document) => `${document.path} ${state.reviewer}`;

export function startChanges(store, { saved, refused }) {
  const isOpen = (change) => state.document && change.review === reviewKey(state.document);
  openOutbox(store, {
    saved(change, review) {
      acknowledged.set(change.review, review);
      saved(change, isOpen(change));
    },
    refused: (change, error) => refused(change, error, isOpen(change)),
  });
}

export async function fetchDocument(number) {
  const [path, query] = [reviewPath(`documents/${Number(number)}`), who()];
  const key = reviewKey({ path });
  await settled();
  const before = acknowledged.get(key);
  const document = { ...(await json(path, { query })), path };
  if (acknowledged.get(key) === before) acknowledged.set(key, document.review); // or that is newer
  return document;
}

/** `decisions` are those in force, and `unsaved` the subjects that the server has not heard of. */
export function reviewOf(document = state.document) {
  const stored = acknowledged.get(reviewKey(document));
  const [history, unsaved] = [[...stored.history], new Set()];
  let finished = stored.finished_at;
  for (const { call, step, body, at } of waiting.filter(({ review }) => review === reviewKey(document))) {
    if (call === "finish") finished = body.finished && at;
    else if (call === "decisions") history.push(step);
    for (const subject of (call === "undo" ? history.pop() : step) ?? []) unsaved.add(keyOf(subject));
  }
  const latest = new Map(history.flat().map((subject) => [keyOf(subject), subject]));
  const decisions = new Map([...latest].filter(([, { verdict }]) => verdict !== "clear"));
  return { history, decisions, finished, unsaved };
}

/** A step is subjects with verdicts. One that changes nothing is none, here as on the server. */
export function sendStep(subjects) {
  const { decisions } = reviewOf();
  if (subjects.every((each) => (decisions.get(keyOf(each))?.verdict ?? "clear") === each.verdict)) return;
  const step = subjects.map(({ uri, label, notation, verdict }) => ({ uri, label, notation, verdict }));
  const choices = step.map(({ uri, label, verdict }) => (uri ? { uri, verdict } : { keyword: label, verdict }));
  change(state.document, "decisions", { decisions: choices }, step);
}

export const sendUndo = () => change(state.document, "undo");
export const sendFinished = (document, finished) => change(document, "finish", { finished });

function change(document, call, fields = {}, step = null) {
  const facts = { review: reviewKey(document), number: document.id, call, step, at: new Date().toISOString() };
  send(`${document.path}/${call}`, { ...who(), digest: document.digest, ...fields }, facts);
}
