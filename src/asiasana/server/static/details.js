// Where the selected concept stands in the vocabulary, with its neighbours to swap it for.

import { $, fill, make } from "./dom.js";
import { json } from "./http.js";
import { say } from "./language.js";
import { announce } from "./notices.js";
import { nameOf, publicPath, state } from "./state.js";

const known = new Map();
let shownFor;
let drawn = Promise.resolve();

export function showDetails(row, swap, leave) {
  if (row === shownFor) return;
  shownFor = row;
  // At once, so that no button of the previous concept can be pressed for this one.
  fill($("#details"), row && make("h3", { lang: state.labels }, nameOf(row)));
  drawn = lookUp(row).then(
    (concept) => row && row === shownFor && draw(row, concept, swap, leave),
    () => row === shownFor && (shownFor = undefined), // the page says elsewhere what is wrong
  );
}

/** Swap at once if there is one such neighbour, or else move to them for a choice. */
export async function chooseNeighbour(kind) {
  const meant = shownFor;
  await drawn;
  if (!meant || meant !== shownFor) return;
  const buttons = $("#details").querySelectorAll(`.${kind} button`);
  if (!buttons.length) return announce(say("noLinks"));
  if (buttons.length === 1) return buttons[0].click();
  $("#toggle-details").ariaExpanded = true;
  buttons[0].focus();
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
  const [details, lang] = [$("#details"), state.labels];
  if (!concept) return details.append(make("p.muted", {}, say("notInVocabulary")));
  const button = (other) =>
    make("button", { title: say("swapFor", other.label), onclick: () => swap(row, other) },
      make("span", { lang }, nameOf(other)));
  const group = (kind) =>
    concept[kind].length && make(`div.${kind}`, { role: "group", ariaLabel: say(kind) },
      make("span.muted", {}, say(kind)),
      make("div", {}, concept[kind].map(button)));
  fill(details,
    make("p.muted", { lang }, concept.path.map((step) => `${step.label} › `)),
    make("h3", { title: concept.uri, lang }, nameOf(concept),
      make("span.muted", {}, concept.alternative_labels.slice(0, 5).join(", "))),
    ["broader", "narrower", "related"].map(group)).scrollTop = 0;
  const buttons = [...details.querySelectorAll("button")];
  details.onkeydown = (event) => {
    const by = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
    if (by) buttons[buttons.indexOf(event.target) + by]?.focus();
    else if (event.key === "Escape") leave();
    else return;
    event.preventDefault();
  };
}
