// The list of documents.

import { $, fill, gauge, make } from "./dom.js";
import { json } from "./http.js";
import { remember, remembered, reviewPath, state } from "./state.js";
import { percent, say } from "./strings.js";

const PAGE = 100;
const LONGEST = 10000;

let stage = "open";
let limit = PAGE;
let listing = { documents: [], counts: {} };
let latest = 0;
let open;

export function startQueue(onOpen) {
  open = onOpen;
  $("#uncertain").checked = remembered("uncertain") === "true";
}

export async function loadQueue() {
  const order = $("#uncertain").checked ? "uncertain" : "added";
  const turn = ++latest;
  const found = await json(reviewPath("documents"), { query: { reviewer: state.reviewer, stage, order, limit } });
  if (turn === latest) listing = found;
  drawQueue();
}

/** The number of the document so many places from the open one; from outside, the first. */
export function neighbour(by) {
  const numbers = listing.documents.map((each) => each.id);
  const place = numbers.indexOf(state.document?.id);
  return numbers[place < 0 ? 0 : place + by];
}

export const isQueued = (number) => listing.documents.some((each) => each.id === number);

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
  $(`#stages [name=${name}]`).focus();
}

$("#uncertain").onchange = ({ target }) => {
  remember("uncertain", target.checked);
  loadQueue();
};
$("#more-documents").onclick = () => {
  limit = Math.min(2 * limit, LONGEST);
  loadQueue();
};
