// Where a concept stands in the vocabulary, with its neighbours to swap it for.

import { $, announce, fill, make } from "./dom.js";
import { json } from "./http.js";
import { nameOf, publicPath, state } from "./state.js";
import { say } from "./strings.js";

const known = new Map();
let shownFor;
let drawn = Promise.resolve();

export function showDetails(row, swap, leave) {
  if (row === shownFor) return;
  shownFor = row;
  drawn = lookUp(row).then((concept) => row === shownFor && draw(row, concept, swap, leave));
}

/** Swap at once if there is one such neighbour, or else move to them for a choice. */
export async function chooseNeighbour(kind) {
  await drawn;
  const buttons = $("#details").querySelectorAll(`.${kind} button`);
  if (!buttons.length) announce(say("noLinks"));
  else if (buttons.length === 1) buttons[0].click();
  else buttons[0].focus();
}

async function lookUp(row) {
  if (!row?.uri) return null;
  const [path, query] = [publicPath("concept"), { uri: row.uri, language: state.labels }];
  const key = JSON.stringify([path, query]);
  if (!known.has(key)) known.set(key, json(path, { query }));
  return known.get(key).catch((error) => {
    known.delete(key);
    if (error.status !== 404) throw error;
  });
}

function draw(row, concept, swap, leave) {
  const details = $("#details");
  if (!concept) {
    fill(details, row && [make("h3", {}, row.label), make("p.muted", {}, say("notInVocabulary"))]);
    return;
  }
  const button = (other) =>
    make("button", { title: say("swapFor", other.label), onclick: () => swap(row, other) }, nameOf(other));
  const group = (kind) =>
    concept[kind].length && make(`div.${kind}`, { role: "group", ariaLabel: say(kind) },
      make("span.muted", {}, say(kind)),
      make("div", {}, concept[kind].map(button)));
  // A redraw after a decision must not take the focus from someone who is choosing.
  const focused = [...details.querySelectorAll("button")].indexOf(document.activeElement);
  fill(details,
    make("p.muted", {}, concept.path.map((step) => `${step.label} › `)),
    make("h3", { title: concept.uri }, nameOf(concept),
      make("span.muted", {}, concept.alternative_labels.slice(0, 5).join(", "))),
    ["broader", "narrower", "related"].map(group));
  const buttons = [...details.querySelectorAll("button")];
  buttons[focused]?.focus();
  details.onkeydown = (event) => {
    const by = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
    if (by) buttons[buttons.indexOf(event.target) + by]?.focus();
    else if (event.key === "Escape") leave();
    else return;
    event.preventDefault();
  };
}
