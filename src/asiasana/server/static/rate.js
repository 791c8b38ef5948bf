// The page on which one rater answers a blind test.

import { $, fill, make } from "./dom.js";
import { isFresh, stamp } from "./haste.js";
import { credentials, json, patiently } from "./http.js";
import { say, speak, whenSpoken } from "./language.js";
import { announce, causeOf, warn } from "./notices.js";
import { openOutbox, send, waiting } from "./outbox.js";
import { showText } from "./reader.js";

let sheet, items;
let place = 0;
let selected = null; // the item that a number key rates; none once the page is answered
let answered = null; // the item that was rated last, until the person moves by themselves

const here = () => sheet.pages[place].items;
const unsent = (item) => waiting.findLast(({ body }) => body.item === item.number)?.body;
const ratingOf = (item) => (unsent(item) ?? item).rating;

async function start() {
  speak();
  credentials.token = location.hash.slice(1);
  const given = await patiently(() => json("rating"));
  speak(given.language);
  sheet = given;
  items = sheet.pages.flatMap((page, at) => page.items.map((item) => Object.assign(item, { page: at })));
  openOutbox(sheet.id, { saved, refused });
  $("#work").hidden = false;
  turnTo(items.find((item) => !ratingOf(item))?.page ?? 0);
}

function saved({ body }) {
  items.find((item) => item.number === body.item).rating = body.rating;
  update();
}

function refused({ body }, error) {
  const { subject, page } = items.find((item) => item.number === body.item);
  warn(make("p", {}, say("notStored", page + 1, subject, causeOf(error))));
  update();
}

function turnTo(number) {
  place = number;
  showText(sheet.pages[place].text);
  draw();
  $("#items").scrollTop = 0;
  select(here().find((item) => !ratingOf(item)));
}

function draw() {
  fill($("#rater"), say("rater", sheet.rater));
  fill($("#statement"), say("statement"));
  fill($("#title"), sheet.pages[place].title);
  fill($("#about"), say("documentOf", place + 1, sheet.pages.length));
  fill($("#items"), here().map(makeItem));
  [$("#previous").disabled, $("#next").disabled] = [place === 0, place === sheet.pages.length - 1];
}

/** Buttons, as arrows would choose among radio buttons and so store answers. */
function makeItem(item) {
  const button = (label, at) =>
    make("button", { onclick: () => rate(item, at + 1) }, `${at + 1} ${sheet.likert ? say(`likert${at + 1}`) : label}`);
  item.buttons = sheet.scale.map(button);
  item.node = make("fieldset", { tabIndex: -1 },
    make("legend", {},
      make("span.subject", {}, item.subject),
      make("span.missed", {}, say("notRated")),
      make("span.pending", {}, say("notSaved"))),
    item.buttons);
  item.node.addEventListener("focusin", () => item === selected || mark(item));
  item.node.addEventListener("mousedown", (event) => event.detail > 1 && event.preventDefault());
  return item.node;
}

/** Unrated items that the rater has gone past. */
function skipped() {
  const furthest = Math.max(items.findLastIndex(ratingOf), items.indexOf(here()[0]));
  return items.slice(0, furthest).filter((item) => !ratingOf(item));
}

function update() {
  const missed = skipped();
  for (const item of here()) {
    item.buttons.forEach((button, at) => (button.ariaPressed = ratingOf(item) === at + 1));
    const classes = { current: item === selected, skipped: missed.includes(item), unsaved: Boolean(unsent(item)) };
    for (const [name, on] of Object.entries(classes)) item.node.classList.toggle(name, on);
  }
  const value = items.filter(ratingOf).length;
  Object.assign($("#progress"), { max: items.length, value });
  fill($("#count"), value === items.length && !waiting.length ? say("allRated") : say("rated", value, items.length));
  fill($("#skipped"), say("toSkipped", missed.length)).hidden = !missed.length;
}

function mark(item = null) {
  [selected, answered] = [item, null];
  update();
}

function select(item) {
  mark(item);
  const onward = [$("#next"), $("#skipped"), $("#items")].find((node) => !node.disabled && !node.hidden);
  (item?.node ?? onward).focus({ preventScroll: true });
  item?.node.scrollIntoView({ block: "nearest" });
}

/** Go on to the next unrated item, so that no later key overwrites an answer. */
function rate(item, rating) {
  send("rating", { item: item.number, rating });
  select(here().slice(here().indexOf(item)).find((each) => !ratingOf(each)));
  answered = item;
  announce(items.every(ratingOf) ? say("allRated") : `${item.subject}: ${rating}`);
}

function takeBack() {
  const item = answered ?? selected;
  if (!item || !ratingOf(item)) return;
  send("rating", { item: item.number, rating: null });
  select(item);
  announce(say("clearDone", item.subject));
}

function move(by) {
  const next = here()[(selected ? here().indexOf(selected) : here().length) + by];
  if (next) select(next);
}

function turn(by) {
  if (isFresh("turned")) return;
  stamp("turned");
  turnTo(place + by);
}

addEventListener("keydown", (event) => {
  const { key, target, repeat } = event;
  if (!sheet || event.ctrlKey || event.metaKey || event.altKey || target.matches("select")) return;
  const by = target !== $("#text") && { ArrowUp: -1, ArrowDown: 1 }[key];
  if (!by && !(/^\d$/.test(key) && key <= sheet.scale.length)) return;
  event.preventDefault();
  if (by) move(by);
  else if (repeat) return;
  else if (key === "0") takeBack();
  else if (selected) rate(selected, Number(key));
  else announce(say("pageAnswered"));
});

$("#previous").onclick = () => turn(-1);
$("#next").onclick = () => turn(1);
$("#skipped").onclick = () => {
  const [item] = skipped();
  turnTo(item.page);
  select(item);
};
whenSpoken(() => {
  if (sheet) for (const redraw of [draw, update]) redraw();
});
addEventListener("hashchange", () => location.reload()); // another rater's link

start();
