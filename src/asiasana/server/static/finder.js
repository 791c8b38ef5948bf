// The search box that adds a concept or a free keyword.

import { showWhy } from "./dialogs.js";
import { $, fill, make } from "./dom.js";
import { json } from "./http.js";
import { nameOf, publicPath, state } from "./state.js";
import { say } from "./strings.js";
import { add, current, select } from "./subjects.js";

const input = $("#finder");
const list = $("#found");
let options = [];
let active = 0;
let searching = Promise.resolve();

export function clearFinder() {
  input.value = "";
  show([]);
}

/** The server sorts the labels at the first search, which should not be the person's. */
export function prepareFinder() {
  json(publicPath("search"), { query: { query: "a", language: state.labels } });
}

async function search() {
  const query = input.value.trim();
  const asked = { query, language: state.labels };
  const { results = [] } = query ? await json(publicPath("search"), { query: asked }) : {};
  if (query !== input.value.trim()) return; // the typing has gone on
  show(query ? [...results, { uri: null, label: query }] : []);
}

function show(found) {
  options = found;
  fill(list, found.map(drawOption));
  expand(true);
  activate(0);
}

function expand(wanted) {
  list.hidden = !(wanted && options.length);
  input.ariaExpanded = !list.hidden;
}

function activate(place) {
  active = (place + options.length) % options.length;
  [...list.children].forEach((node, at) => (node.ariaSelected = at === active));
  input.setAttribute("aria-activedescendant", list.children[active]?.id ?? "");
  list.children[active]?.scrollIntoView({ block: "nearest" });
}

function drawOption(option, place) {
  const synonym = ![null, option.label, option.notation].includes(option.matched_label);
  const about = option.uri ? [synonym && `← ${option.matched_label}`, option.context] : [say("addKeyword")];
  const whyNot = (event) => {
    event.stopPropagation();
    showWhy(option);
  };
  return make("li", { id: `found-${place}`, role: "option", onclick: () => choose(option) },
    make("div", {}, nameOf(option), make("span.muted", {}, about.filter(Boolean).join(" · "))),
    option.uri && make("span.why-not", { ariaHidden: true, onclick: whyNot }, say("whyNot")));
}

function choose(option) {
  clearFinder();
  add(option);
}

input.oninput = () => (searching = search());
input.onfocus = () => expand(true);
input.onblur = () => expand(false);
list.onmousedown = (event) => event.preventDefault(); // keeps the focus in the box
input.onkeydown = async (event) => {
  if (event.isComposing || !["ArrowDown", "ArrowUp", "Enter", "Escape"].includes(event.key)) return;
  event.preventDefault();
  if (event.key === "Escape" || (event.key === "ArrowDown" && !input.value)) {
    clearFinder();
    input.blur();
    select(current()?.key);
    return;
  }
  await searching; // a quick typist means the options for all that was typed
  if (event.key !== "Enter") activate(active + (event.key === "ArrowDown" ? 1 : -1));
  else if (event.shiftKey && options[active]?.uri) showWhy(options[active]);
  else if (options.length) choose(options[active]);
};
