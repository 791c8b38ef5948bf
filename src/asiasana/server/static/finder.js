// The search box that adds a concept or a free keyword.

import { showWhy } from "./dialogs.js";
import { $, fill, make } from "./dom.js";
import { isFresh, stamp } from "./haste.js";
import { json } from "./http.js";
import { say } from "./language.js";
import { announce, warn } from "./notices.js";
import { nameOf, publicPath, state } from "./state.js";
import { add, current, select } from "./subjects.js";

const NOTHING = { query: "", options: [] };

const input = $("#finder");
const list = $("#found");
let shown = NOTHING;
let active = 0;
let steered = false; // whether the person has moved among the options shown
let latest = null; // the promise of the options for all that is typed

const typed = () => input.value.trim().replace(/\s+/g, " ");

export function clearFinder() {
  [input.value, latest] = ["", null];
  show(NOTHING);
}

/** The server sorts the labels at the first search, which should not be the person's. */
export const prepareFinder = () => lookUp("a").catch(() => {});

async function lookUp(query) {
  if (!query) return NOTHING;
  const { results } = await json(publicPath("search"), { query: { query, language: state.labels } });
  return { query, options: [...results, { uri: null, label: query }] };
}

function search() {
  const own = (latest = lookUp(typed()));
  list.ariaBusy = true;
  own.then((found) => own === latest && show(found), () => own === latest && (latest = null));
  return own;
}

function show(found) {
  [shown, steered, list.ariaBusy] = [found, false, false];
  stamp("options");
  fill(list, found.options.map(drawOption));
  expand(document.activeElement === input);
  activate(0);
}

function expand(wanted) {
  list.hidden = !(wanted && shown.options.length);
  input.ariaExpanded = !list.hidden;
}

function activate(place) {
  active = (place + shown.options.length) % shown.options.length;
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
  const listed = state.document?.suggestions.some(({ uri }) => uri === option.uri);
  return make("li", { id: `found-${place}`, role: "option", onclick: () => choose(option) },
    make("div", {}, nameOf(option), make("span.muted", {}, about.filter(Boolean).join(" · "))),
    option.uri && make("span.why-not", { ariaHidden: true, onclick: whyNot }, say(listed ? "why" : "whyNot")));
}

function choose(option) {
  clearFinder();
  add(option);
}

/** Enter came before the options could be seen, so only a match with no rival is taken. */
async function chooseUnseen() {
  const [query, meant, coming] = [typed(), state.document, latest ?? search()];
  clearFinder(); // what is typed next is another word
  const found = await coming.catch(() => null);
  if (meant === state.document && found?.options[0].certain) return add(found.options[0]);
  if (meant !== state.document || typed()) return warn(make("p", {}, say("notAdded", query)));
  input.value = query;
  if (!found) return announce(say("notAdded", query));
  show(found);
  announce(say("chooseOne"));
}

input.oninput = search;
input.onfocus = () => expand(true);
input.onblur = () => expand(false);
list.onmousedown = (event) => event.preventDefault(); // keeps the focus in the box
input.onkeydown = async (event) => {
  const { key, shiftKey } = event;
  if (event.isComposing || !["ArrowDown", "ArrowUp", "Enter", "Escape"].includes(key)) return;
  event.preventDefault();
  if (key === "Escape" || (key === "ArrowDown" && !input.value)) {
    clearFinder();
    return select(current());
  }
  const query = typed();
  if (!query) return;
  if (key === "Enter" && !shiftKey) {
    const seen = shown.query === query && (steered || !isFresh("options"));
    return seen ? choose(shown.options[active]) : chooseUnseen();
  }
  const seen = shown.query === query;
  if (!seen) await (latest ?? search());
  if (shown.query !== query) return; // the typing has gone on
  if (key === "Enter") return showWhy(shown.options[active]);
  activate(active + (key === "ArrowDown" ? 1 : -1));
  steered = true;
};
