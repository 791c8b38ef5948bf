// The text, with a mark on each mention.

import { $, fill, make } from "./dom.js";
import { say } from "./language.js";
import { announce } from "./notices.js";

const BLOCK = 3000; // characters that the browser lays out at a time

let places = new Map(); // for each concept, its mentions: {start, marks}
let length = 1;
let lit = null;
let visited = -1;

/** `suggestions` have mentions as [start, end] in code points. */
export function showText(text, suggestions = [], onPick = null) {
  const unit = unitsOf(text);
  const edges = blockEnds(text).map((at) => ({ at }));
  places = new Map();
  for (const { uri, mentions } of suggestions) {
    places.set(uri, []);
    for (const [start, end] of mentions) {
      const place = { uri, start: unit(start), marks: [] };
      places.get(uri).push(place);
      edges.push({ at: place.start, opens: place }, { at: unit(end), closes: place });
    }
  }
  const blocks = [make("div")];
  const open = new Set();
  let done = 0;
  for (const { at, opens, closes } of edges.sort((a, b) => a.at - b.at)) {
    if (at > done) blocks.at(-1).append(marked(text.slice(done, at), [...open], onPick));
    done = at;
    if (opens) open.add(opens);
    else if (closes) open.delete(closes);
    else if (at < text.length) blocks.push(make("div"));
  }
  fill($("#text"), blocks).scrollTop = 0;
  [length, lit] = [text.length, null];
  scrollTo(0, 0);
}

/** Underline the listed concepts and colour the accepted ones. */
export function markSubjects(listed, accepted) {
  for (const [name, uris] of Object.entries({ listed, accepted })) {
    const wanted = new Set(uris.flatMap(marksOf));
    for (const mark of $("#text").querySelectorAll("mark")) mark.classList.toggle(name, wanted.has(mark));
  }
}

export function light(uri) {
  if (uri === lit) return;
  for (const mark of marksOf(lit)) mark.classList.remove("lit", "here");
  for (const mark of marksOf(uri)) mark.classList.add("lit");
  [lit, visited] = [uri, -1];
  const long = $("#text").scrollHeight > $("#text").clientHeight;
  const heights = new Set((places.get(uri) ?? []).map(({ start }) => Math.round((200 * start) / length)));
  const ticks = [...(long ? heights : [])].map((height) => {
    const tick = make("i");
    tick.style.top = `${height / 2.01}%`;
    return tick;
  });
  fill($("#map"), ticks);
}

/** Bring the first lit mention into view, unless one is there. */
export function reveal() {
  const view = $("#text").getBoundingClientRect();
  const inView = (node) => {
    const box = node.getBoundingClientRect();
    return box.bottom > view.top && box.top < view.bottom;
  };
  // The block first: measuring a mark would lay out a block that is out of sight.
  const marks = marksOf(lit);
  if (marks.length && !marks.some((mark) => inView(mark.parentNode) && inView(mark))) centre(marks[0]);
}

export function visitNextMention() {
  const mentions = places.get(lit) ?? [];
  if (!mentions.length) return;
  for (const mark of marksOf(lit)) mark.classList.remove("here");
  visited = (visited + 1) % mentions.length;
  const { marks } = mentions[visited];
  for (const mark of marks) mark.classList.add("here");
  centre(marks[0]);
  announce(say("mentionAt", visited + 1, mentions.length, marks.map((mark) => mark.textContent).join("")));
}

const marksOf = (uri) => (places.get(uri) ?? []).flatMap((place) => place.marks);

/** Only the text scrolls, and not the page around it. */
function centre(mark) {
  const text = $("#text");
  text.scrollTop += mark.getBoundingClientRect().top - text.getBoundingClientRect().top - text.clientHeight / 2;
}

function marked(piece, open, onPick) {
  if (!open.length) return piece;
  const mark = make("mark", { onclick: () => onPick(open.map((place) => place.uri)) }, piece);
  for (const place of open) place.marks.push(mark);
  return mark;
}

/** Blocks end at a line break where there is one, else at a space. */
function blockEnds(text) {
  const ends = [];
  for (let at = 0; at < text.length; ends.push(at)) {
    const ahead = text.slice(at + BLOCK, at + 4 * BLOCK);
    const last = at + 4 * BLOCK >= text.length;
    const cut = ahead.indexOf("\n") + 1 || (last ? 0 : ahead.lastIndexOf(" ") + 1) || ahead.length;
    at = Math.min(at + BLOCK + cut, text.length);
  }
  return ends;
}

/** From code points to JavaScript's offsets, in which an emoji counts as two. */
function unitsOf(text) {
  const wide = [...text.matchAll(/[\u{10000}-\u{10ffff}]/gu)].map((found, before) => found.index - before);
  return (point) => point + wide.findLastIndex((place) => place < point) + 1;
}
