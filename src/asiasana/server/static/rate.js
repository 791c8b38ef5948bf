// The page on which one rater answers a blind test.

import { $, announce, fill, make } from "./dom.js";
import { credentials, inTurn, json, request } from "./http.js";
import { showText } from "./reader.js";
import { say, speak } from "./strings.js";

let sheet;
let place = 0;

async function start() {
  speak(navigator.language.startsWith("fi") ? "fi" : "en");
  credentials.token = location.hash.slice(1);
  sheet = await json("rating");
  speak(sheet.language);
  fill($("#rater"), say("rater", sheet.rater));
  fill($("#statement"), sheet.statement);
  $("#work").hidden = false;
  count();
  turnTo(Math.max(0, sheet.pages.findIndex((page) => page.items.some((item) => !item.rating))));
}

function turnTo(number) {
  const { title, text, items } = sheet.pages[(place = number)];
  fill($("#title"), title);
  fill($("#about"), say("documentOf", place + 1, sheet.pages.length));
  showText(text);
  fill($("#items"), items.map(drawItem)).scrollTop = 0;
  [$("#previous").disabled, $("#next").disabled] = [place === 0, place === sheet.pages.length - 1];
  focusOn($("fieldset:not(:has(:checked))") ?? $("fieldset"));
}

const focusOn = (group) => (group?.querySelector(":checked") ?? group?.querySelector("input") ?? $("#next")).focus();

function drawItem(item) {
  const buttons = sheet.scale.map((_, at) =>
    make("input", { type: "radio", name: `item-${item.number}`, onchange: () => rate(at + 1) }));
  const show = (rating) => buttons.forEach((button, at) => (button.checked = rating === at + 1));
  const rate = (rating) =>
    inTurn(async () => {
      try {
        await request("rating", { body: { item: item.number, rating } });
        item.rating = rating;
        count();
      } finally {
        show(item.rating); // an answer that was not saved must not look saved
      }
    });
  const onkeydown = (event) => {
    if (!/^\d$/.test(event.key) || event.key > buttons.length || event.ctrlKey || event.metaKey || event.altKey) return;
    rate(Number(event.key) || null);
    if (event.key !== "0") focusOn(group.nextElementSibling);
  };
  const group = make("fieldset", { onkeydown }, make("legend", {}, item.subject),
    sheet.scale.map((label, at) => make("label", {}, buttons[at], `${at + 1} ${label}`)));
  show(item.rating);
  return group;
}

function count() {
  const items = sheet.pages.flatMap((page) => page.items);
  const value = items.filter((item) => item.rating).length;
  Object.assign($("#progress"), { max: items.length, value });
  fill($("#count"), value === items.length ? say("allRated") : say("rated", value, items.length));
  if (value === items.length) announce(say("allRated"));
}

$("#previous").onclick = () => turnTo(place - 1);
$("#next").onclick = () => turnTo(place + 1);
addEventListener("hashchange", () => location.reload()); // another rater's link

start();
