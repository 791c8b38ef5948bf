// The list of documents.

import { $, fill, gauge, make } from "./dom.js";
import { json } from "./http.js";
import { percent, say } from "./language.js";
import { inBrowser } from "./memory.js";
import { reviewPath, state } from "./state.js";

const PAGE = 100;
const LONGEST = 10000;

let stage = "open";
let limit = PAGE;
let listing = { documents: [], counts: {} };
let latest = 0;
let open;

export function startQueue(onOpen) {
  open = onOpen;
  $("#uncertain").checked = inBrowser.get("uncertain") === "true";
}

export async function loadQueue() {
  const order = $("#uncertain").checked ? "uncertain" : "added";
  const turn = ++latest;
  const found = await json(reviewPath("documents"), { query: { reviewer: state.reviewer, stage, order, limit } });
  if (turn >= (listing.turn ?? 0)) listing = { ...found, turn };
  drawQueue();
}

/** Load the stage that has work for this person, starting from the one in view or the first. */
export async function findWork({ anew = false } = {}) {
  if (anew || stage === "done") [stage, limit] = ["open", PAGE];
  await loadQueue();
  const { counts, begun } = listing;
  const wanted = (anew && begun?.stage) || [stage, "open", "others"].find((name) => counts[name]) || "open";
  if (wanted === stage) return;
  stage = wanted;
  await loadQueue();
}

/** The document that this person left unfinished, or else the first. */
export const firstToDo = () => listing.begun?.id ?? listing.documents[0]?.id;

export const queued = () => listing.documents.map((each) => each.id);

/** The number of the document so many places from the open one; from outside, the first. */
export function neighbour(by) {
  const place = queued().indexOf(state.document?.id);
  return queued()[place < 0 ? 0 : place + by];
}

export function drawQueue() {
  const { documents, counts } = listing;
  const stages = Object.keys(counts).filter((name) => name !== "others" || counts.others || stage === name);
  const drawStage = (name) =>
    make("button", { name, ariaPressed: name === stage, onclick: () => showStage(name) },
      make("b", {}, String(counts[name])), say(name));
  const drawDocument = ({ id, title, name, certainty }) =>
    make("li", {},
      make("button", {
          ariaCurrent: id === state.document?.id,
          title: `${name}, ${say("certainty", percent(certainty))}`,
          onclick: () => open(id),
        },
        make("span", {}, title || name), gauge(certainty)));
  fill($("#stages"), stages.map(drawStage));
  fill($("#documents"), documents.length ? documents.map(drawDocument) : make("li.muted", {}, say("noDocuments")));
  $("#more-documents").hidden = documents.length >= Math.min(counts[stage] ?? 0, LONGEST);
}

async function showStage(name) {
  [stage, limit] = [name, PAGE];
  await loadQueue();
  $(`#stages [name=${name}]`)?.focus();
}

$("#uncertain").onchange = ({ target }) => {
  inBrowser.set("uncertain", target.checked);
  loadQueue();
};
$("#more-documents").onclick = () => {
  limit = Math.min(2 * limit, LONGEST);
  loadQueue();
};
